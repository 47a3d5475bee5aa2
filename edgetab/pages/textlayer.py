"""A PDF page's text layer, as words in points from the top left of the page as it is shown."""

import ctypes
import re
import unicodedata
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.arrays import Array
from edgetab.text.joining import RIGHT_TO_LEFT
from edgetab.text.words import Words
from edgetab.view import bounds, corners

_LEADER = re.compile(r"(?:[.·] ?){4,}|(?:… ?){2,}|_{4,}")
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures, and Arabic's joined shapes
_PRECISION = 64


def read_words(page: Any, text: Any) -> Words:
    handle, count = text.raw, text.count_chars()
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    # PDFium marks a hyphen that ends a line with a 2.
    letters = "".join(
        "-" if code in (2, 0xAD, 0xFFFE) else chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes
    )
    letters = _LEADER.sub(lambda dots: " " * len(dots[0]), letters)
    edges = left, right, bottom, top = [ctypes.c_double() for _ in range(4)]
    places = [index for index, letter in enumerate(letters) if not letter.isspace()]
    if not places:
        return Words(np.empty((0, 4, 2)), [])
    found = []
    for index in places:
        raw.FPDFText_GetCharBox(handle, index, *edges)
        found.append((left.value, bottom.value, right.value, top.value))
    boxes = bounds(_as_shown(page, np.reshape(found, (-1, 2, 2))))
    starts = _word_starts(np.array(places), boxes)
    word_boxes = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    words: dict[str, list[list[float]]] = {}
    kept, texts, turns = [], [], []
    for n, ((start, end), box) in enumerate(zip(pairwise([*starts, len(places)]), word_boxes.tolist(), strict=True)):
        word = _spell(letters[places[start] : places[end - 1] + 1], boxes[start:end])
        # Some programs make bold type by printing a word twice, a hair apart.
        if not any(abs(box[0] - other[0]) + abs(box[1] - other[1]) < 1.2 for other in words.setdefault(word, [])[-8:]):
            words[word].append(box)
            kept.append(n)
            texts.append(word)
            turns.append(raw.FPDFText_GetCharAngle(handle, places[start]))
    first_corner = np.round(np.array(turns) / (np.pi / 2) + page.get_rotation() / 90).astype(int)
    return Words(
        corners(word_boxes[kept])[np.arange(len(kept))[:, None], (first_corner[:, None] + np.arange(4)) % 4], texts
    )


def _as_shown(page: Any, points: Array) -> Array:
    """Through the page's crop box and rotation."""
    width, height = (round(side * _PRECISION) for side in page.get_size())
    x, y, shown = ctypes.c_int(), ctypes.c_int(), []
    for probe in ((0, 0), (1000, 0), (0, 1000)):
        raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, *probe, x, y)
        shown.append((x.value / _PRECISION, y.value / _PRECISION))
    origin, along_x, along_y = np.array(shown)
    return np.asarray(origin + (points[..., :1] * (along_x - origin) + points[..., 1:] * (along_y - origin)) / 1000)


def _word_starts(places: Array, boxes: Array) -> list[int]:
    """Words end at white space, and where the next letter is set far off without any."""
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    reach = np.maximum(np.maximum(sizes[1:], sizes[:-1]), np.median(sizes))
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(1)
    return [0, *(np.flatnonzero((np.diff(places) > 1) | (gaps > 0.8 * reach)) + 1).tolist()]


def _spell(word: str, boxes: Array) -> str:
    """A PDF may store right-to-left text in either order, so that goes by where each letter stands."""
    if word.isascii():
        return word
    if RIGHT_TO_LEFT.search(word):
        # The letters of a ligature share a box. They come backwards if PDFium has reversed the word.
        middles = boxes[:, 0] + boxes[:, 2]
        shown = [
            word[n] for n in np.lexsort((np.arange(len(word)) * (1 if middles[0] < middles[-1] else -1), -middles))
        ]
        parts = groupby(shown, lambda letter: unicodedata.bidirectional(letter) in ("L", "EN", "AN", "CS", "ET"))
        word = "".join("".join(part)[:: -1 if runs_rightwards else 1] for runs_rightwards, part in parts)
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium may give a letter as two halves
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), word)
