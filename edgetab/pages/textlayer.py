"""A PDF page's text layer, as words in points from the top left of the page as it is shown."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.arrays import Array
from edgetab.text.joining import RIGHT_TO_LEFT
from edgetab.text.words import Words
from edgetab.view import corners

_LEADER = re.compile(r"(?:[.·] ?){4,}|(?:… ?){2,}|_{4,}")
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures, and Arabic's joined shapes
_PRECISION = 64


def read_words(page: Any, text: Any) -> Words:
    handle, count = text.raw, text.count_chars()
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    # PDFium marks a hyphen that ends a line with a 2.
    letters = "".join("-" if code in (2, 0xAD, 0xFFFE) else chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
    letters = _LEADER.sub(lambda dots: " " * len(dots[0]), letters)
    edges = left, right, bottom, top = [ctypes.c_double() for _ in range(4)]
    places = [index for index, letter in enumerate(letters) if not letter.isspace()]
    found = []
    for index in places:
        raw.FPDFText_GetCharBox(handle, index, *edges)
        found.append((left.value, bottom.value, right.value, top.value))
    points = _as_shown(page, np.reshape(found, (-1, 2, 2)))
    boxes = np.concatenate([points.min(1), points.max(1)], 1)
    words: dict[tuple[str, int, int], Array] = {}
    for start, end in _word_ranges(np.array(places), boxes):
        word = _spell([letters[index] for index in places[start:end]], boxes[start:end])
        box = np.concatenate([boxes[start:end, :2].min(0), boxes[start:end, 2:].max(0)])
        x, y = int(box[0]), int(box[1])
        # Some programs make bold type by printing a word twice, a hair apart.
        if not any((word, x + dx, y + dy) in words for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
            words[word, x, y] = box
    return Words(corners(np.reshape(list(words.values()), (-1, 4))), [word for word, _, _ in words])


def _as_shown(page: Any, points: Array) -> Array:
    """Through the page's crop box and rotation."""
    width, height = (round(side * _PRECISION) for side in page.get_size())
    x, y, shown = ctypes.c_int(), ctypes.c_int(), []
    for probe in ((0, 0), (1000, 0), (0, 1000)):
        raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, *probe, x, y)
        shown.append((x.value / _PRECISION, y.value / _PRECISION))
    origin, along_x, along_y = np.array(shown)
    return np.asarray(origin + (points[..., :1] * (along_x - origin) + points[..., 1:] * (along_y - origin)) / 1000)


def _word_ranges(places: Array, boxes: Array) -> Iterator[tuple[int, int]]:
    """Words end at white space, and where the next letter is set far off without any."""
    if not len(places):
        return iter(())
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    reach = np.maximum(np.maximum(sizes[1:], sizes[:-1]), np.median(sizes))
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(1)
    return pairwise([0, *(np.flatnonzero((np.diff(places) > 1) | (gaps > 0.8 * reach)) + 1).tolist(), len(places)])


def _spell(letters: list[str], boxes: Array) -> str:
    """A PDF may store right-to-left text in either order, so that goes by where each letter stands."""
    word = "".join(letters)
    if word.isascii():
        return word
    if RIGHT_TO_LEFT.search(word):
        shown = [letters[n] for n in np.argsort(-(boxes[:, 0] + boxes[:, 2]), kind="stable")]
        parts = groupby(shown, lambda letter: unicodedata.bidirectional(letter) in ("L", "EN", "AN", "CS", "ET"))
        word = "".join("".join(part)[:: -1 if runs_rightwards else 1] for runs_rightwards, part in parts)
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium may give a letter as two halves
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), word)
