"""Cuts a caller's line of text where it runs from one cell into the next."""

import re
from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.imaging import runs
from edgetab.core.results import Word
from edgetab.core.structure import TableStructure
from edgetab.core.symbols import RIGHT_TO_LEFT
from edgetab.core.types import Array

_COLUMN_OVERHANG_EMS = 0.4  # a word that reaches further into the next cell crosses into it
_ROW_OVERHANG_EMS = 0.6
_LETTER_GAP_EMS = 0.3
_INK_SHARE = 0.3  # of the word's strongest contrast
_NARROW_LETTERS = 0.5  # widths, in ordinary letters
_WIDE_LETTERS = 1.8
_SPACE_SLACK_SHARE = 0.08  # of the line's length


def split_all(boxes: Array, texts: list[str], crop: Crop, structure: TableStructure) -> Iterator[list[Word]]:
    """Each word's pieces. A line is cut where it crosses from cell to cell, and so is a stack of single digits."""
    cell_map, em, ys, xs = structure.cell_map(), crop.font_px, structure.ys, structure.xs
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    rows, cols = ys[1:-1].searchsorted(centres[:, 1]), xs[1:-1].searchsorted(centres[:, 0])
    first_cols, last_cols = (
        xs[1:-1].searchsorted(boxes[:, 0] + _COLUMN_OVERHANG_EMS * em),
        xs[1:-1].searchsorted(boxes[:, 2] - _COLUMN_OVERHANG_EMS * em),
    )
    first_rows, last_rows = (
        ys[1:-1].searchsorted(boxes[:, 1] + _ROW_OVERHANG_EMS * em),
        ys[1:-1].searchsorted(boxes[:, 3] - _ROW_OVERHANG_EMS * em),
    )
    is_inside = ((centres > (xs[0], ys[0])) & (centres < (xs[-1], ys[-1]))).all(1)
    crosses = (is_inside & ((first_cols < last_cols) | (first_rows < last_rows))).tolist()
    for n, word in enumerate(map(Word, map(tuple, boxes.tolist()), texts)):
        if not crosses[n]:
            yield [word]
        elif word.bbox[2] - word.bbox[0] >= word.bbox[3] - word.bbox[1]:
            yield _split(word, _cuts(xs, cell_map[rows[n]], first_cols[n], last_cols[n]), 0, crop)
        else:
            yield _split(word, _cuts(ys, cell_map[:, cols[n]], first_rows[n], last_rows[n]), 1, crop)


def _cuts(bounds: Array, cell_map: Array, first: int, last: int) -> list[float]:
    return [bounds[line] for line in range(first + 1, last + 1) if cell_map[line] != cell_map[line - 1]]


def _split(word: Word, cuts: list[float], axis: int, crop: Crop) -> list[Word]:
    """Cut at the space nearest to each boundary, going by the share of the word's ink that lies before it."""
    x0, y0, x1, y1 = np.add(word.bbox, (-2, -2, 2, 2)).round().clip(0).astype(int).tolist()
    pixels, em, text = crop.grey[y0:y1, x0:x1], crop.font_px, word.text
    if not cuts or min(pixels.shape) < 3:
        return [word]
    # A rule is even along its length, whichever way it runs, while letters vary both ways.
    along = pixels if axis == 0 else pixels.T
    contrast = np.ptp(along - np.median(along, 1, keepdims=True), 0)
    closing = np.ones((1, int(_LETTER_GAP_EMS * em) | 1), np.uint8)
    inked = cv2.morphologyEx((contrast > _INK_SHARE * contrast.max()).view(np.uint8)[None], cv2.MORPH_CLOSE, closing)[0]
    ink_before = inked.cumsum() / max(inked.sum(), 1)
    widths = [
        0 if c.isspace() else _NARROW_LETTERS if c in ".,:;'|!()ijlt-" else _WIDE_LETTERS if c > "\u2e80" else 1
        for c in text
    ]
    text_before = np.cumsum(widths)[:-1] / sum(widths)
    glyphs = runs(contrast > _INK_SHARE * contrast.max())
    if len(glyphs) == len(text.replace(" ", "")):  # the letters stand apart, so they can simply be counted
        widths = [float(char != " ") for char in text]
        text_before = np.cumsum(widths)[:-1] / sum(widths)
        ink_before = glyphs.mean(1).searchsorted(np.arange(len(inked))) / len(glyphs)
    spaces = np.array([match.start() - 1 for match in re.finditer(r"\s+", text)], int)
    is_reversed = axis == 0 and bool(RIGHT_TO_LEFT.search(text))
    places, edges = [0], [word.bbox[axis]]
    for cut in cuts[::-1] if is_reversed else cuts:
        at = int(np.clip(cut - (x0, y0)[axis], 0, len(inked) - 1))
        errors = np.abs(text_before - (1 - ink_before[at] if is_reversed else ink_before[at])) * sum(widths)
        if len(spaces) and errors[spaces].min() < 1 + _SPACE_SLACK_SHARE * sum(widths):
            place = int(spaces[errors[spaces].argmin()]) + 1
        elif len(errors) and not inked[at] and 0 < ink_before[at] < 1:  # the OCR dropped the space
            place = int(errors.argmin()) + 1
        else:
            continue
        if text[places[-1] : place].strip() and text[place:].strip():
            places.append(place)
            edges.append(cut)
    texts = [text[start:end].strip() for start, end in pairwise([*places, len(text)])]
    pieces = []
    for piece, (low, high) in zip(
        texts[::-1] if is_reversed else texts, pairwise(sorted([*edges, word.bbox[axis + 2]])), strict=True
    ):
        left, top, right, bottom = word.bbox
        pieces.append(Word((low, top, high, bottom) if axis == 0 else (left, low, right, high), piece))
    return pieces
