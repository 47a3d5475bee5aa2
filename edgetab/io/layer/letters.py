"""A page's letters, with their places."""

import ctypes
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array
from edgetab.io.layer.calls import address, outputs, results
from edgetab.io.layer.contents import Contents

TOUCHING_EMS = 0.22  # a narrower gap is no space
_WORD_GAP_LETTERS = 0.8  # in sizes of a letter
_FLAT_EMS, _CAPITAL_EMS = 0.005, 0.7  # heights
_SPACES = [code for code in range(0x3001) if chr(code).isspace()]
_WINGDINGS = {0x6F: "☐", 0x70: "☐", 0x71: "☐", 0x72: "☐", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
_SYMBOL_AREA = 0xF000  # where a symbol font's codes are put, for want of Unicode
_FONT_NAME_BYTES = 128


@dataclass(frozen=True)
class Letters:
    """Each array has a row for each letter. White space is left out. Lengths are as in `Contents`."""

    codes: Array
    boxes: Array  # tight around the glyph
    loose_boxes: Array  # as wide as its advance
    objects: Array  # the index of its text object
    is_joined: Array  # to the letter before it, in one word
    ems: Array
    turns: Array  # quarter turns anticlockwise that would set it upright
    origins: Array  # a point on its baseline

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def text(self) -> str:
        return self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def upright_boxes(self) -> Array:
        """Each letter's box on a page that is turned so that the letter runs to the right."""
        return upright(self.boxes, self.turns)

    @property
    def baselines(self) -> Array:
        """On the same turned page."""
        return upright(np.tile(self.origins, 2), self.turns)[:, 1]

    @property
    def word_starts(self) -> Array:
        return np.flatnonzero(~self.is_joined)

    @property
    def is_run_start(self) -> Array:
        """A run is the part of a word that one text object draws."""
        return np.asarray(~self.is_joined | (self.objects != np.roll(self.objects, 1)))

    def take(self, chosen: Array) -> Self:
        """By a mask or by indices. A word ends where letters are left out."""
        indices = np.arange(len(self))[chosen]
        taken = type(self)(*(getattr(self, field.name)[indices] for field in fields(self)))
        return replace(taken, is_joined=taken.is_joined & (np.diff(indices, prepend=-2) == 1))

    def reordered(self, places: Array, is_joined: Array) -> Self:
        """Sorted by `places`. Each letter's `is_joined` is to whichever then comes before it."""
        order = places.argsort(kind="stable")
        return replace(self.take(order), is_joined=is_joined[order] & (np.arange(len(order)) > 0))

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def read_letters(page: Any, contents: Contents) -> Letters:
    with closing(page.get_textpage()) as text:
        handle = repeat(address(text.raw))
        codes = results("FPDFText_GetUnicode", handle, range(text.count_chars()))
        places = np.flatnonzero(~np.isin(codes, _SPACES))
        owners = results("FPDFText_GetTextObject", handle, places.tolist())
        places, objects = places[owners > 0], contents.indices_of(owners[owners > 0])
        codes = _in_unicode(codes[places], places, text)
        sides = outputs("FPDFText_GetCharBox", np.float64, (len(places), 4), handle, places.tolist())
        loose = outputs("FPDFText_GetLooseCharBox", np.float32, (len(places), 4), handle, places.tolist())
    boxes, loose = contents.as_shown(sides[:, [0, 2, 1, 3]]), contents.as_shown(loose)
    turns = (contents.degrees / 90).round().astype(int) % 4
    # A Type 3 font's size says nothing of its glyphs'.
    ems = contents.ems.copy()
    heights = np.where(turns[objects] % 2, boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    np.maximum.at(ems, objects, heights)
    # Where a font gives a glyph no height, it is taken to stand on the baseline.
    flat = np.flatnonzero(heights < _FLAT_EMS * ems[objects])
    sides = (turns[objects[flat]] + 1) % 4
    boxes[flat, sides] += np.where(sides < 2, -_CAPITAL_EMS, _CAPITAL_EMS) * ems[objects[flat]]
    is_joined = (np.diff(places, prepend=-2) == 1) & _is_close(boxes)
    return Letters(codes, boxes, loose, objects, is_joined, ems[objects], turns[objects], contents.origins[objects])


def upright(boxes: Array, turns: Array) -> Array:
    """Boxes, each turned about the page's corner by its own quarter turns anticlockwise."""
    for turn in range(turns.max(initial=0)):
        boxes = np.where((turns > turn)[:, None], boxes[:, [1, 2, 3, 0]] * (1, -1, 1, -1), boxes)
    return boxes


def group_boxes(boxes: Array, starts: Array) -> Array:
    """The box around each group of consecutive boxes."""
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])


def touching_pairs(boxes: Array, others: Array) -> tuple[Array, Array]:
    """Indices into each, for every two boxes that touch."""
    import shapely

    first, second = shapely.STRtree(shapely.box(*others.T)).query(shapely.box(*boxes.T))
    return first, second


def _in_unicode(codes: Array, places: Array, text: Any) -> Array:
    codes[(codes == 0) | (codes > 0x10FFFF)] = 0xFFFD
    codes[(codes == 2) | (codes == 0xAD) | (codes == 0xFFFE)] = ord("-")  # 2 is a hyphen that ends a line
    own_codes, name = codes - _SYMBOL_AREA * (codes >= _SYMBOL_AREA), ctypes.create_string_buffer(_FONT_NAME_BYTES)
    for n in np.flatnonzero(np.isin(own_codes, list(_WINGDINGS)) & (codes > 0x7F)).tolist():
        raw.FPDFText_GetFontInfo(text.raw, int(places[n]), name, len(name), None)
        if name.value.removesuffix(b"-Regular").endswith(b"Wingdings"):
            codes[n] = ord(_WINGDINGS[own_codes[n]])
    return codes


def _is_close(boxes: Array) -> Array:
    """False where a letter is set far from the one before, even with no space between them."""
    if not len(boxes):
        return np.zeros(0, bool)
    sizes, before = np.maximum(*(boxes[:, 2:] - boxes[:, :2]).T), np.roll(boxes, 1, 0)
    reach = np.maximum(np.maximum(sizes, np.roll(sizes, 1)), np.median(sizes))
    gaps = np.maximum(*np.maximum(boxes[:, :2] - before[:, 2:], before[:, :2] - boxes[:, 2:]).T)
    return np.asarray(gaps <= _WORD_GAP_LETTERS * reach)
