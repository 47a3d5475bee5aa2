"""A page's characters, as arrays."""

import ctypes
import sys
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array
from training.harvest.boxes import transformed

UNKNOWN = 0xFFFD
_LINE_END_HYPHENS = (2, 0xAD, 0xFFFE)
_SYMBOL_FONT_BULLET = 0xF0B7
_SPACES = (9, 10, 13, 0x20, 0xA0, *range(0x2000, 0x2010), 0x202F, 0x3000, 0xFEFF)
_UNPAINTED_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_UPRIGHT_SLOPE = 0.02


@dataclass(frozen=True)
class Glyphs:
    """One entry for each character that is not white space, in the order in which PDFium reads them."""

    codes: Array
    boxes: Array  # around the ink
    advances: Array  # boxes as wide as the pen's moves
    origins: Array
    axes: Array  # where an em along the baseline and an em upwards lead: n x 2 x 2
    after_space: Array
    fonts: Array  # equal for glyphs of one font
    marks: Array  # marked-content ids, by which tags name their text; -1 for none
    painted: Array  # false in an OCR layer

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def ems(self) -> Array:
        return np.abs(np.linalg.det(self.axes)) / np.maximum(np.linalg.norm(self.axes[:, 0], axis=1), 1e-6)

    @property
    def upright(self) -> Array:
        """In pixels, where y runs down."""
        return (np.abs(self.axes[:, 0, 1]) < _UPRIGHT_SLOPE * self.axes[:, 0, 0]) & (self.axes[:, 1, 1] < 0)

    def moved(self, matrix: Array) -> Self:
        return replace(
            self,
            boxes=transformed(self.boxes, matrix),
            advances=transformed(self.advances, matrix),
            origins=self.origins @ matrix[:2, :2] + matrix[2, :2],
            axes=self.axes @ matrix[:2, :2],
        )


def read_glyphs(text_page: Any) -> Glyphs:
    """In the PDF's own coordinates."""
    handle = text_page.raw
    codes = np.array([raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars())], np.int64)
    is_space = np.isin(codes, _SPACES)
    places = np.flatnonzero(~is_space)
    codes = np.where(np.isin(codes, _LINE_END_HYPHENS), ord("-"), codes)[places]
    codes[codes == _SYMBOL_FONT_BULLET] = ord("•")
    codes[[raw.FPDFText_HasUnicodeMapError(handle, index) != 0 for index in places.tolist()]] = UNKNOWN
    codes[(codes < 0x20) | (codes > 0x10FFFF) | (codes >> 11 == 0x1B)] = UNKNOWN  # controls and surrogate halves
    geometry, styles = _geometry(handle, places.tolist()), _styles(handle, places.tolist())
    return Glyphs(
        codes,
        boxes=geometry[:, :4],
        advances=geometry[:, 4:8],
        origins=geometry[:, 8:],
        axes=styles[:, :4].reshape(-1, 2, 2),
        after_space=np.diff(places, prepend=-1) > 1,
        fonts=styles[:, 4].astype(np.int64),
        marks=styles[:, 5].astype(np.int64),
        painted=~np.isin(styles[:, 6], _UNPAINTED_MODES),
    )


def _geometry(handle: Any, places: list[int]) -> Array:
    """The ink's box, the advance's box and the origin of each place."""
    values, loose, tight_bytes, loose_bytes = (ctypes.c_double * 6)(), raw.FS_RECTF(), bytearray(), bytearray()
    left, bottom, right, top, x, y = (ctypes.pointer(ctypes.c_double.from_buffer(values, 8 * n)) for n in range(6))
    loose_pointer = ctypes.pointer(loose)
    for index in places:
        raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, loose_pointer)
        tight_bytes += values
        loose_bytes += bytes(loose)
    tight, advances = np.frombuffer(tight_bytes).reshape(-1, 6), np.frombuffer(loose_bytes, np.float32).reshape(-1, 4)
    return np.nan_to_num(np.hstack([tight[:, :4], advances, tight[:, 4:]]))


def _styles(handle: Any, places: list[int]) -> Array:
    """Axes, font, mark and render mode. They are asked for once a text object, since calls are what costs."""
    matrix, known, styles = raw.FS_MATRIX(), {}, []
    for index in places:
        item = raw.FPDFText_GetTextObject(handle, index)
        if (key := bytes(item)) not in known:
            raw.FPDFText_GetMatrix(handle, index, matrix)
            size = raw.FPDFText_GetFontSize(handle, index)
            known[key] = (
                *(size * matrix.a, size * matrix.b, size * matrix.c, size * matrix.d),
                int.from_bytes(raw.FPDFTextObj_GetFont(item), sys.byteorder),
                raw.FPDFPageObj_GetMarkedContentID(item),
                raw.FPDFTextObj_GetTextRenderMode(item),
            )
        styles.append(known[key])
    return np.nan_to_num(np.reshape(styles, (-1, 7)))
