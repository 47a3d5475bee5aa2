"""What a page draws besides text: straight edges, other shapes and pictures."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array, Box
from training.harvest.boxes import stack, transformed

_THIN_PT = 3.0  # a path this thin is a rule, whatever its segments
_STRAIGHT_PT = 0.3
_MOST_SEGMENTS = 4000  # more than any table's path has


@dataclass(frozen=True)
class Drawing:
    edges: Array  # boxes of level and plumb strokes, and of the sides of fills, whether or not they can be seen
    curves: Array  # boxes of paths that bend or slant
    pictures: Array
    text_is_covered: bool  # pictures are drawn after all the text, as some OCR programs do
    marked: dict[int, list[Box]]  # shapes and pictures, by marked-content id


def read_drawing(page: Any, to_pixels: Array) -> Drawing:
    reader = _Reader()
    count = raw.FPDFPage_CountObjects(page.raw)
    reader.read(map(partial(raw.FPDFPage_GetObject, page.raw), range(count)), to_pixels)
    edges, curves, pictures = (np.vstack(reader.found[kind]) for kind in ("edges", "curves", "pictures"))
    return Drawing(edges, curves, pictures, reader.picture_is_last, reader.marked)


class _Reader:
    def __init__(self) -> None:
        self.found: dict[str, list[Array]] = {"edges": [], "curves": [], "pictures": []}
        self.marked: dict[int, list[Box]] = {}
        self.picture_is_last = False
        self._bounds, self._matrix = _floats(4), raw.FS_MATRIX()
        self._point = _floats(2)

    def read(self, items: Iterator[Any], to_pixels: Array) -> None:
        found: dict[str, list[Box]] = {kind: [] for kind in self.found}
        for item in items:
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.picture_is_last = False
                continue
            x0, y0, x1, y1 = box = self._bounds(raw.FPDFPageObj_GetBounds, item)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                parts = map(partial(raw.FPDFFormObj_GetObject, item), range(raw.FPDFFormObj_CountObjects(item)))
                self.read(parts, self._matrix_of(item) @ to_pixels)
            elif min(x1 - x0, y1 - y0) <= _THIN_PT:
                found["edges"].append(box)
                continue
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                found["pictures"].append(box)
                self.picture_is_last = True
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                edges, bends = self._edges_of(item)
                found["edges"] += edges
                found["curves"] += [box] * bends
            if (mark := raw.FPDFPageObj_GetMarkedContentID(item)) >= 0:
                self.marked.setdefault(mark, []).append(tuple(transformed(stack([box]), to_pixels)[0]))
        for name, boxes in found.items():
            self.found[name].append(transformed(np.nan_to_num(stack(boxes)), to_pixels))

    def _matrix_of(self, item: Any) -> Array:
        raw.FPDFPageObj_GetMatrix(item, m := self._matrix)
        return np.array([[m.a, m.b, 0], [m.c, m.d, 0], [m.e, m.f, 1]])

    def _edges_of(self, path: Any) -> tuple[list[Box], bool]:
        """A path's level and plumb segments, and whether it has others."""
        if (count := raw.FPDFPath_CountSegments(path)) > _MOST_SEGMENTS:
            return [], True
        (a, b, _), (c, d, _), (e, f, _) = self._matrix_of(path).tolist()
        steps = []
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            x, y = self._point(raw.FPDFPathSegment_GetPoint, segment)
            steps.append((a * x + c * y + e, b * x + d * y + f, raw.FPDFPathSegment_GetType(segment)))
        edges, bends = [], False
        for (x0, y0, _), (x1, y1, kind) in pairwise(steps):
            if kind == raw.FPDF_SEGMENT_LINETO and min(abs(x1 - x0), abs(y1 - y0)) <= _STRAIGHT_PT:
                edges.append((x0, y0, x1, y1))
            elif kind != raw.FPDF_SEGMENT_MOVETO and max(abs(x1 - x0), abs(y1 - y0)) > _THIN_PT:
                bends = True
        return edges, bends


def _floats(count: int) -> Callable[[Any, Any], Any]:
    """A caller of PDFium functions that answer through pointers to floats."""
    values = (ctypes.c_float * count)()
    pointers = [ctypes.pointer(ctypes.c_float.from_buffer(values, 4 * n)) for n in range(count)]

    def call(function: Any, item: Any) -> Any:
        function(item, *pointers)
        return values[:]

    return call
