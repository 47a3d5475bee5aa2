"""Reads where a tagged PDF says that its tables, captions, figures and paragraphs are."""

import ctypes
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Box
from training.harvest.boxes import stack, union
from training.harvest.glyphs import Glyphs

_KINDS = {"Table": "tables", "Caption": "captions", "Figure": "figures", "Chart": "figures", "Diagram": "figures"}
_KINDS |= {"P": "paragraphs", "LBody": "paragraphs"}
_LEAST_TAGGED_SHARE = 0.8  # of the glyphs; running heads and feet are not tagged
_DEEPEST = 40


@dataclass(frozen=True)
class Tags:
    tables: list[Box] = field(default_factory=list)  # around their text; many only lay out a page
    captions: list[Box] = field(default_factory=list)
    figures: list[Box] = field(default_factory=list)
    paragraphs: list[Box] = field(default_factory=list)


def read_tags(page: Any, glyphs: Glyphs, shapes: dict[int, list[Box]]) -> Tags | None:
    """None unless the tags cover the page's text."""
    if not (glyphs.marks >= 0).any() or not (tree := raw.FPDF_StructTree_GetForPage(page.raw)):
        return None
    elements: list[tuple[str, list[int]]] = []
    try:
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, n) for n in range(raw.FPDF_StructTree_CountChildren(tree)))
        marks = [mark for root in roots if root for mark in _marks_under(root, elements, _DEEPEST)]
    finally:
        raw.FPDF_StructTree_Close(tree)
    if np.isin(glyphs.marks, marks).mean() < _LEAST_TAGGED_SHARE:
        return None
    boxes = defaultdict(list)
    for kind, own in elements:
        drawn = [box for mark in own for box in shapes.get(mark, [])] if kind == "figures" else []
        if len(parts := np.vstack([glyphs.boxes[np.isin(glyphs.marks, own)], stack(drawn)])):
            boxes[kind].append(union(parts))
    return Tags(**boxes)


def _marks_under(element: Any, elements: list[tuple[str, list[int]]], depth: int, in_table: bool = False) -> list[int]:
    """The marked-content ids of an element on this page. Adds those of the kinds that matter to `elements`."""
    name = ctypes.create_string_buffer(64)
    raw.FPDF_StructElement_GetType(element, name, len(name))
    kind, marks = _KINDS.get(name.raw.decode("utf-16-le", "replace").rstrip("\0")), []
    for index in range(raw.FPDF_StructElement_CountChildren(element)):
        if depth and (child := raw.FPDF_StructElement_GetChildAtIndex(element, index)):
            marks += _marks_under(child, elements, depth - 1, in_table or kind == "tables")
        elif (mark := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
            marks.append(mark)
    if kind and marks and not (in_table and kind == "paragraphs"):
        elements.append((kind, marks))
    return marks
