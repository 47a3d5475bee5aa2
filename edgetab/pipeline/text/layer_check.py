"""Checks a text layer against the picture: for wrong codes, for print that it lacks, and for words over no print."""

import logging
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import Enum, auto

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.imaging import kernel
from edgetab.core.line_crops import LineCrop, crop_line
from edgetab.core.paper import DARKEST_PAPER
from edgetab.core.structure import TableStructure
from edgetab.core.symbols import UNKNOWN
from edgetab.core.view import bounds
from edgetab.core.words import Words
from edgetab.networks.readers import ReadLines

_MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SPOT_CHECKS, _LEAST_CHECKS = 6, 3  # words
_MOST_GARBLED_SHARE = 0.3
SURE_CONFIDENCE = 0.9  # of a reading that outweighs the layer
_LEAST_CONFIDENCE = 0.5  # of a reading that is to be compared
_LEAST_SIMILARITY, _GARBLED_SIMILARITY = 0.6, 0.3  # from 0 to 1
_TALLEST_WORD_EMS = 2
_WORD_PADDING = [-3, -2, 4, 3]  # in the line mask's pixels
_LEAST_UNCOVERED_PIXELS = 4  # of the line mask
_STROKE_EMS = 0.5  # anything thicker is a fill
_STROKE_CONTRAST = 40  # grey levels
_INKED_SHARE = 0.3  # of a word's width and of its height
_log = logging.getLogger(__name__)


class Trust(Enum):
    """How much of a table's text layer has the right codes. A font with no Unicode map gives wrong ones."""

    NONE = auto()
    PART = auto()
    ALL = auto()


def is_meaningless(text: str) -> bool:
    return bool(_MEANINGLESS.search(text))


def cells_left_out(words: Words, crop: Crop, structure: TableStructure) -> set[int]:
    """The cells in which FastTab sees a line of text that no word covers, such as a pasted picture."""
    mask = structure.line_mask
    line_mask = mask.pixels().copy()
    boxes = bounds((words.quads - mask.covers[:2]) / mask.step) + np.array(_WORD_PADDING)
    for x0, y0, x1, y1 in boxes.clip(0).astype(int).tolist():
        line_mask[y0:y1, x0:x1] = 0
    x, y = mask.to_crop(np.argwhere(line_mask)[:, ::-1] + 0.5).T
    ys, xs = structure.ys, structure.xs
    is_in_grid = (y > ys[0]) & (y < ys[-1]) & (x > xs[0]) & (x < xs[-1])
    cells = structure.cell_map()[ys[1:-1].searchsorted(y[is_in_grid]), xs[1:-1].searchsorted(x[is_in_grid])]
    return set(
        np.flatnonzero(
            (np.bincount(cells, minlength=len(structure.spans)) >= _LEAST_UNCOVERED_PIXELS) & structure.has_text
        ).tolist()
    )


def over_print(hidden: Words, shown: Words, crop: Crop) -> list[int]:
    """The indices of the hidden words that lie on strokes of ink, not on a patch, a blot or other words."""
    grey, kept = crop.grey.copy(), []
    for x0, y0, x1, y1 in bounds(shown.quads).round().astype(int).clip(0).tolist():
        grey[y0:y1, x0:x1] = 255
    size = kernel(_STROKE_EMS * crop.font_px, _STROKE_EMS * crop.font_px)
    strokes = cv2.max(*(cv2.morphologyEx(grey, way, size) for way in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT)))
    for n, (x0, y0, x1, y1) in enumerate(bounds(hidden.quads).round().astype(int).clip(0).tolist()):
        inked = strokes[y0 : y1 + 1, x0 : x1 + 1] > _STROKE_CONTRAST
        # A rule inks whole rows or columns of the box, and letters ink most of each in part.
        if inked.size and all((inked.any(axis) & ~inked.all(axis)).mean() > _INKED_SHARE for axis in (0, 1)):
            kept.append(n)
    return kept


def spot_check(words: Words, crop: Crop, read: ReadLines) -> Trust:
    """Reads a few of the words from the picture. `words` are in the crop's pixels."""
    garbled = sum(map(is_meaningless, words.texts))
    if not words.texts or garbled > _MOST_GARBLED_SHARE * len(words.texts):
        _log.debug("the text layer has %d words in this table, %d of them garbled", len(words.texts), garbled)
        return Trust.NONE
    samples = dict(_sample_words(words, crop))
    checks = [
        (SequenceMatcher(None, words.texts[n].casefold(), reading.text.casefold()).ratio(), reading.confidence)
        for n, reading in zip(samples, read(list(samples.values())), strict=True)
        if reading.confidence > _LEAST_CONFIDENCE or reading.text.count(UNKNOWN) > len(reading.text) / 2
    ]
    matches = sum(similarity > _LEAST_SIMILARITY for similarity, _ in checks)
    is_refuted = any(similarity < _GARBLED_SIMILARITY and sure > SURE_CONFIDENCE for similarity, sure in checks)
    if len(checks) < _LEAST_CHECKS or (matches and not is_refuted):
        return Trust.ALL
    _log.debug("%d of %d words in the text layer match the picture", matches, len(checks))
    return Trust.PART if matches else Trust.NONE


def _sample_words(words: Words, crop: Crop) -> Iterator[tuple[int, LineCrop]]:
    """Level Latin words on light paper, with their indices."""
    boxes = (bounds(words.quads) + np.array([-1, -1, 2, 2])).astype(int).clip(0)
    latin = [n for n, text in enumerate(words.texts) if len(text) > 2 and max(text) < "\u0250"]
    for n in latin[:: len(latin) // _SPOT_CHECKS + 1]:
        x0, y0, x1, y1 = box = boxes[n].tolist()
        # So tight a box may be mostly ink, so its lightest pixel is the paper.
        line = crop_line(crop, box, paper=np.max)
        is_level = line and len(line.ink) < min(_TALLEST_WORD_EMS * crop.font_px, line.ink.shape[1])
        if line and is_level and np.median(crop.grey[y0:y1, x0:x1]) > DARKEST_PAPER:
            yield n, line
