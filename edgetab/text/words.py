"""Places words that the caller brings, from their own OCR or a PDF's text layer, into cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np

from edgetab.arrays import Array
from edgetab.errors import EdgetabError
from edgetab.layout import Layout
from edgetab.survey import Survey
from edgetab.table import Word
from edgetab.text.joining import RIGHT_TO_LEFT, join_lines, join_words
from edgetab.view import corners

WordSource: TypeAlias = Iterable[Sequence[Any]]  # (box or quadrilateral, text, anything else)
REACH_EMS = 1.0  # a word that touches no cell joins the nearest, if that is this close


class Words(NamedTuple):
    quads: Array  # N x 4 x 2
    texts: list[str]

    def take(self, indices: Iterable[int]) -> "Words":
        chosen = list(indices)
        return Words(self.quads[chosen], [self.texts[n] for n in chosen])


def parse_words(words: WordSource) -> Words:
    """Blank words, which Tesseract lists for its blocks and lines, are left out."""
    quads, texts = [], []
    if not isinstance(words, Iterable):
        raise EdgetabError(f"words must be a list of (box, text) pairs, not {type(words).__name__}.")
    for word in words:
        try:
            box, text = np.asarray(word[0], float), word[1]
            if box.size not in (4, 8) or not np.isfinite(box).all() or not isinstance(text, str):
                raise ValueError
        except (ValueError, TypeError, LookupError) as error:
            raise EdgetabError(
                f"Cannot use the word {word!r:.80}. Give each as (box, text): (x0, y0, x1, y1) or four (x, y) corners, "
                "then a string."
            ) from error
        if text.strip():
            quads.append(box.reshape(4, 2) if box.size == 8 else corners(box.reshape(1, 4))[0])
            texts.append(text.strip())
    return Words(np.reshape(quads, (-1, 4, 2)), texts)


def match_words(words: Words, picture: Survey, layout: Layout) -> tuple[dict[int, str], list[int]]:
    """Each cell's text, and the indices of the words outside the table. `words` are in the survey's pixels."""
    import shapely

    boxes = np.concatenate([words.quads.min(1), words.quads.max(1)], 1)
    sources, pieces = [], []
    for index, split in enumerate(_split_all(boxes, words.texts, picture, layout)):
        sources += [index] * len(split)
        pieces += split
    if not pieces:
        return {}, []
    cells = shapely.box(*layout.boxes().T)
    shapes = shapely.box(*np.array([piece.bbox for piece in pieces]).T)
    tree, owners = shapely.STRtree(cells), np.full(len(pieces), -1)
    found, cell = tree.query(shapely.centroid(shapes), "intersects")
    owners[found] = cell
    rest = np.flatnonzero(owners < 0)
    found, cell = tree.query(shapes[rest], "intersects")
    order = shapely.area(shapely.intersection(shapes[rest[found]], cells[cell])).argsort()
    owners[rest[found[order]]] = cell[order]  # the largest overlap is written last
    # Above and below a table are its caption and notes, so only words level with it can join from a distance.
    middles = np.array([piece.bbox[1] + piece.bbox[3] for piece in pieces]) / 2
    is_level = np.abs(middles - middles.clip(layout.ys[0], layout.ys[-1])) < 0.25 * picture.font_px
    rest = np.flatnonzero(owners < 0)
    found, cell = tree.query_nearest(shapes[rest], REACH_EMS * picture.font_px, all_matches=False)
    owners[rest[found]] = cell
    owners[~is_level] = -1
    by_cell = defaultdict(list)
    for owner, piece in zip(owners.tolist(), pieces, strict=True):
        by_cell[owner].append(piece)
    outside = [source for source, owner in zip(sources, owners.tolist(), strict=True) if owner < 0]
    return {owner: _in_reading_order(found) for owner, found in by_cell.items() if owner >= 0}, outside


def _split_all(boxes: Array, texts: list[str], picture: Survey, layout: Layout) -> Iterator[list[Word]]:
    """Each word's pieces. A line is cut where it crosses from cell to cell, and so is a stack of single digits."""
    owners, em, ys, xs = layout.owners(), picture.font_px, layout.ys, layout.xs
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    rows, cols = ys[1:-1].searchsorted(centres[:, 1]), xs[1:-1].searchsorted(centres[:, 0])
    first_cols, last_cols = xs[1:-1].searchsorted(boxes[:, 0] + 0.4 * em), xs[1:-1].searchsorted(boxes[:, 2] - 0.4 * em)
    first_rows, last_rows = ys[1:-1].searchsorted(boxes[:, 1] + 0.6 * em), ys[1:-1].searchsorted(boxes[:, 3] - 0.6 * em)
    is_inside = ((centres > (xs[0], ys[0])) & (centres < (xs[-1], ys[-1]))).all(1)
    crosses = (is_inside & ((first_cols < last_cols) | (first_rows < last_rows))).tolist()
    for n, word in enumerate(map(Word, map(tuple, boxes.tolist()), texts)):
        if not crosses[n]:
            yield [word]
        elif word.bbox[2] - word.bbox[0] >= word.bbox[3] - word.bbox[1]:
            yield _split(word, _cuts(xs, owners[rows[n]], first_cols[n], last_cols[n]), 0, picture)
        else:
            yield _split(word, _cuts(ys, owners[:, cols[n]], first_rows[n], last_rows[n]), 1, picture)


def _cuts(bounds: Array, owners: Array, first: int, last: int) -> list[float]:
    return [bounds[line] for line in range(first + 1, last + 1) if owners[line] != owners[line - 1]]


def _split(word: Word, cuts: list[float], axis: int, picture: Survey) -> list[Word]:
    """Cut at the space nearest to each boundary, going by the share of the word's ink that lies before it."""
    x0, y0, x1, y1 = (max(round(edge), 0) for edge in word.bbox)
    crop, em, text = picture.grey[y0:y1, x0:x1], picture.font_px, word.text
    if not cuts or min(crop.shape) < 3:
        return [word]
    # Measured across the line, a rule is even, while letters vary.
    middle = (crop if axis == 0 else crop.T)[len(crop if axis == 0 else crop.T) // 6 :][: max(2, crop.shape[axis] * 2 // 3)]
    contrast = np.ptp(middle, 0)
    closing = np.ones((1, int(0.3 * em) | 1), np.uint8)
    inked = cv2.morphologyEx((contrast > 0.3 * contrast.max()).view(np.uint8)[None], cv2.MORPH_CLOSE, closing)[0]
    ink_before = inked.cumsum() / max(inked.sum(), 1)
    widths = [0 if c.isspace() else 0.5 if c in ".,:;'|!()ijlt-" else 1.8 if c > "\u2e80" else 1 for c in text]
    text_before = np.cumsum(widths)[:-1] / sum(widths)
    spaces = np.array([match.start() - 1 for match in re.finditer(r"\s+", text)], int)
    is_reversed = axis == 0 and bool(RIGHT_TO_LEFT.search(text))
    places, edges = [0], [word.bbox[axis]]
    for cut in cuts[::-1] if is_reversed else cuts:
        at = int(np.clip(cut - (x0, y0)[axis], 0, len(inked) - 1))
        errors = np.abs(text_before - (1 - ink_before[at] if is_reversed else ink_before[at])) * sum(widths)
        if len(spaces) and errors[spaces].min() < 1 + 0.08 * sum(widths):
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
    for piece, (low, high) in zip(texts[::-1] if is_reversed else texts, pairwise(sorted([*edges, word.bbox[axis + 2]])), strict=True):
        left, top, right, bottom = word.bbox
        pieces.append(Word((low, top, high, bottom) if axis == 0 else (left, low, right, high), piece))
    return pieces


def _in_reading_order(words: list[Word]) -> str:
    if len(words) == 1:
        return words[0].text
    if all(y1 - y0 > 1.3 * (x1 - x0) for (x0, y0, x1, y1), text in words if len(text) > 2) and any(len(w.text) > 2 for w in words):
        return join_words(word.text for word in words)  # turned text, whose order only its source knows
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.bbox[1] + word.bbox[3]):
        if lines and any(_share_a_line(word, other) for other in lines[-1]):
            lines[-1].append(word)
        else:
            lines.append([word])
    return join_lines(join_words(_line_order(line)) for line in lines)


def _share_a_line(word: Word, other: Word) -> bool:
    (_, top, _, bottom), (_, other_top, _, other_bottom) = word.bbox, other.bbox
    overlap = min(bottom, other_bottom) - max(top, other_top)
    return overlap >= 0.45 * min(bottom - top, other_bottom - other_top)


def _line_order(line: list[Word]) -> list[str]:
    """Left to right. A line of Arabic or Hebrew runs the other way, except for Latin phrases within it."""
    texts = [word.text for word in sorted(line, key=lambda word: word.bbox[0] + word.bbox[2])]
    if not any(map(RIGHT_TO_LEFT.search, texts)):
        return texts
    phrases: list[list[str]] = []
    for previous, text in pairwise(["", *texts]):
        if re.search("[A-Za-z]", previous) and re.search("[A-Za-z]", text):
            phrases[-1].append(text)
        else:
            phrases.append([text])
    return [text for phrase in reversed(phrases) for text in phrase]
