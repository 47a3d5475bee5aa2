"""A PDF page's text layer, as words in points from the top left of the page as it is shown."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise, repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.core.leaders import blank_leaders
from edgetab.core.symbols import RIGHT_TO_LEFT
from edgetab.core.types import Array
from edgetab.core.view import corners
from edgetab.core.words import Words

_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures, and Arabic's joined shapes
_STEPS_PER_PT = 64
_OVERPRINT_PT = 1.0
_OVERPRINT_WORDS = 8  # how many earlier printings of a word are compared
_WORD_GAP_LETTERS = 0.8  # in sizes of a letter


def read_words(page: Any, text: Any) -> Words:
    letters = _letters(text)
    if not (places := [index for index, letter in enumerate(letters) if not letter.isspace()]):
        return Words(np.empty((0, 4, 2)), [])
    boxes = _as_shown(page, _letter_boxes(text, places))
    starts = _word_starts(np.array(places), boxes)
    word_boxes = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    texts = [
        word
        if (word := letters[places[start] : places[end - 1] + 1]).isascii()
        else _logical_order(word, boxes[start:end])
        for start, end in pairwise([*starts, len(places)])
    ]
    turns = np.array([raw.FPDFText_GetCharAngle(text.raw, places[start]) for start in starts])
    first_corner = np.round(turns / (np.pi / 2) + page.get_rotation() / 90).astype(int)
    quads = corners(word_boxes)[np.arange(len(texts))[:, None], (first_corner[:, None] + np.arange(4)) % 4]
    return Words(quads, texts).take(_printed_once(texts, word_boxes))


def _letters(text: Any) -> str:
    """One for each of PDFium's indices, with leaders blanked out."""
    codes = np.fromiter(map(raw.FPDFText_GetUnicode, repeat(text.raw), range(text.count_chars())), "<u4")
    codes[(codes == 0) | (codes > 0x10FFFF)] = 0xFFFD
    codes[(codes == 2) | (codes == 0xAD) | (codes == 0xFFFE)] = ord("-")  # 2 is a hyphen that ends a line
    return blank_leaders(codes.tobytes().decode("utf-32-le", "surrogatepass"))


def _letter_boxes(text: Any, places: list[int]) -> Array:
    """Two corners for each place, in the PDF's own coordinates."""
    box, found, handle = (ctypes.c_double * 4)(), bytearray(), text.raw
    left, bottom, right, top = (ctypes.pointer(ctypes.c_double.from_buffer(box, 8 * n)) for n in range(4))
    for index in places:
        raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
        found += box
    return np.frombuffer(found).reshape(-1, 2, 2)


def _printed_once(texts: list[str], boxes: Array) -> Iterator[int]:
    """The words' indices, less the second printing by which some programs make bold type."""
    seen: dict[str, list[list[float]]] = defaultdict(list)
    for index, (word, corner) in enumerate(zip(texts, boxes[:, :2].tolist(), strict=True)):
        if min(map(math.dist, seen[word][-_OVERPRINT_WORDS:], repeat(corner)), default=math.inf) > _OVERPRINT_PT:
            seen[word].append(corner)
            yield index


def _as_shown(page: Any, points: Array) -> Array:
    """Pairs of corners as boxes, through the page's crop box and rotation."""
    width, height = (round(side * _STEPS_PER_PT) for side in page.get_size())
    x, y, shown = ctypes.c_int(), ctypes.c_int(), []
    for probe in ((0, 0), (1000, 0), (0, 1000)):
        raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, *probe, x, y)
        shown.append((x.value / _STEPS_PER_PT, y.value / _STEPS_PER_PT))
    origin, *axes = np.array(shown)
    first, second = np.swapaxes(points, 0, 1) @ ((axes - origin) / 1000) + origin
    return np.hstack([np.minimum(first, second), np.maximum(first, second)])


def _word_starts(places: Array, boxes: Array) -> list[int]:
    """Words end at white space, and where the next letter is set far off without any."""
    sizes = np.maximum(*(boxes[:, 2:] - boxes[:, :2]).T)
    reach = np.maximum(np.maximum(sizes[1:], sizes[:-1]), np.median(sizes))
    gaps = np.maximum(*np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).T)
    return [0, *(np.flatnonzero((np.diff(places) > 1) | (gaps > _WORD_GAP_LETTERS * reach)) + 1).tolist()]


def _logical_order(word: str, boxes: Array) -> str:
    """A PDF may store right-to-left text in either order, so that goes by where each letter stands."""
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
