"""The text objects and pictures that a page draws, those inside form XObjects included."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array
from edgetab.io.layer.calls import address, outputs, results

_LEAST_SLANT_DEGREES = 8


class Contents:
    """Arrays have a row for each text object, in the order of painting.

    Lengths are points, from the top left of the page as it is shown. `unit` is the points in the PDF's own unit.
    """

    def __init__(self, page: Any, unit: float) -> None:
        self._to_shown = _to_shown(page, unit)
        count = raw.FPDFPage_CountObjects(page.raw)
        top = results("FPDFPage_GetObject", repeat(address(page.raw)), range(count))
        handles, kinds, spaces = map(np.concatenate, zip(*_walk(top, self._to_shown), strict=True))
        is_text, is_picture = kinds == raw.FPDF_PAGEOBJ_TEXT, kinds == raw.FPDF_PAGEOBJ_IMAGE
        self.handles, self._spaces = handles[is_text], spaces[is_text]
        self.graphics = handles[is_picture | (kinds == raw.FPDF_PAGEOBJ_FORM)]
        pictures = _matrices(handles[is_picture]) @ spaces[is_picture]
        self.picture_area = float(_areas(pictures).sum())
        texts, matrices = self.handles.tolist(), _matrices(self.handles) @ self._spaces
        sizes = outputs("FPDFTextObj_GetFontSize", np.float32, (len(texts), 1), texts)
        x, y = (matrices[:, 0, :2] * sizes).T
        self.origins = matrices[:, 2, :2]
        self.ems = np.abs(sizes[:, 0]) * np.sqrt(_areas(matrices))
        self.degrees = np.degrees(np.arctan2(y, x))  # clockwise
        self.is_slanted = np.abs((self.degrees + 45) % 90 - 45) > _LEAST_SLANT_DEGREES
        self.modes = results("FPDFTextObj_GetTextRenderMode", texts)
        self.is_painted = self.modes != raw.FPDF_TEXTRENDERMODE_INVISIBLE

    def quads(self) -> Array:
        """The corners around each object's glyphs."""
        count = len(self.handles)
        found = outputs("FPDFPageObj_GetRotatedBounds", np.float32, (count, 8), self.handles.tolist())
        return np.asarray(found.reshape(count, 4, 2) @ self._spaces[:, :2, :2] + self._spaces[:, 2:, :2])

    def as_shown(self, rects: Array) -> Array:
        """Boxes, from pairs of opposite corners in the PDF's own coordinates."""
        first, second = (corner @ self._to_shown[:2, :2] + self._to_shown[2, :2] for corner in np.hsplit(rects, 2))
        return np.hstack([np.minimum(first, second), np.maximum(first, second)])

    def indices_of(self, handles: Array) -> Array:
        order = self.handles.argsort()
        return np.asarray(order[self.handles[order].searchsorted(handles)])


def switch_off(handles: Array) -> None:
    """PDFium neither draws these objects from now on, nor lists their letters."""
    results("FPDFPageObj_SetIsActive", handles.tolist(), repeat(False))


@contextmanager
def switched_off(handles: Array) -> Iterator[None]:
    were_on = outputs("FPDFPageObj_GetIsActive", np.intc, (len(handles), 1), handles.tolist())
    switch_off(handles)
    try:
        yield
    finally:
        results("FPDFPageObj_SetIsActive", handles.tolist(), were_on.ravel().tolist())


def _walk(handles: Array, space: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Runs of objects, with their kinds and the matrices from their coordinates to the page as shown."""
    kinds, spaces = results("FPDFPageObj_GetType", handles.tolist()), np.broadcast_to(space, (len(handles), 3, 3))
    forms, start = np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM), 0
    counts = results("FPDFFormObj_CountObjects", handles[forms].tolist())
    for form, count, matrix in zip(forms.tolist(), counts, _matrices(handles[forms]), strict=True):
        yield handles[start : form + 1], kinds[start : form + 1], spaces[start : form + 1]
        yield from _walk(results("FPDFFormObj_GetObject", repeat(int(handles[form])), range(count)), matrix @ space)
        start = form + 1
    yield handles[start:], kinds[start:], spaces[start:]


def _matrices(handles: Array) -> Array:
    """N x 3 x 3, for row vectors."""
    matrices = np.tile(np.eye(3), (len(handles), 1, 1))
    found = outputs("FPDFPageObj_GetMatrix", np.float32, (len(handles), 6), handles.tolist())
    matrices[:, :, :2] = found.reshape(-1, 3, 2)
    return matrices


def _areas(matrices: Array) -> Array:
    return np.asarray(np.abs(matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] * matrices[:, 1, 0]))


def _to_shown(page: Any, unit: float) -> Array:
    """The matrix that applies the page's crop box and rotation."""
    left, bottom, right, top = page.get_bbox()
    width, height = right - left, top - bottom
    matrix = np.array([[1, 0, 0], [0, -1, 0], [-left, top, 1]])
    for _ in range(page.get_rotation() // 90):
        matrix = matrix @ np.array([[0, 1, 0], [-1, 0, 0], [height, 0, 1]])
        width, height = height, width
    return np.asarray(matrix * (unit, unit, 1))
