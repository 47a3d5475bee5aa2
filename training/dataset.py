"""The folder that typesetting and harvesting write: labelled pages, and a loose crop of each table on them.

Boxes are (x0, y0, x1, y1) in the page's pixels. docs/data.md describes the files.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import cv2
import numpy as np
from PIL import Image

from edgetab.core.types import Box, Pixels

CROP_MARGIN_EMS = 7  # of page around each table, so that FastTab can learn what is outside one
_GREY_STEP = 17  # sixteen greys take half the room, and are as legible


@dataclass(frozen=True)
class TextLine:
    """A run of text on one baseline, within one cell or block. The box is about an em high, even around a dash."""

    bbox: Box
    text: str | None  # NFC, in logical order, with raised digits as ⁰ to ⁹; None if it is not known exactly
    font_px: float


@dataclass(frozen=True)
class CellLabel:
    row: int
    col: int
    rowspan: int
    colspan: int
    text: str | None
    bbox: Box | None  # around the text; None if the cell is empty


@dataclass(frozen=True)
class TableLabel:
    bbox: Box  # around the text and any outer rules or fills
    cells: list[CellLabel]  # they tile the grid
    header_rows: int | None
    font_px: float
    row_bounds: list[float]  # one more than there are rows
    col_bounds: list[float]
    ruled_rows: list[bool]  # whether a rule or a change of fill marks each boundary
    ruled_cols: list[bool]


@dataclass(frozen=True)
class PageLabel:
    """A list of None means that the page may hold such things, and that nobody knows where."""

    publisher: str
    labelled_by: Literal["engine", "pdf", "model", "source"]
    font_px: float  # of most of the text
    tables: list[Box] | None
    unsure: list[Box] = field(default_factory=list)  # regions that may or may not be tables
    captions: list[Box] | None = None  # of tables
    notes: list[Box] | None = None  # of tables
    figures: list[Box] | None = None
    prose: list[Box] | None = None  # blocks of running text
    lines: list[TextLine] | None = None
    kind: str | None = None
    language: str | None = None


class DatasetWriter:
    """Appends to OUT/pages and OUT/tables. A page's line is written last, so a run can go on after an interruption."""

    def __init__(self, out: Path) -> None:
        self._pages, self._tables = out / "pages", out / "tables"
        for folder in (self._pages, self._tables):
            (folder / "images").mkdir(parents=True, exist_ok=True)
        self.names = {record["name"] for record in _keep_whole_records(self._pages)}
        _keep_whole_records(self._tables, pages=self.names)

    def __enter__(self) -> Self:
        self._page_labels = (self._pages / "labels.jsonl").open("a", encoding="utf-8")
        self._table_labels = (self._tables / "labels.jsonl").open("a", encoding="utf-8")
        return self

    def __exit__(self, *_: object) -> None:
        self._table_labels.close()
        self._page_labels.close()

    def add(self, name: str, grey: Pixels, page: PageLabel, grids: list[TableLabel]) -> None:
        """`name` is the picture's stem. `grids` are those of the page's tables whose cells are known."""
        for index, table in enumerate(grids):
            record = _crop_record(table, page, grey.shape)
            record.update(page=name, image=f"images/{name}-{index}.png")
            x0, y0, x1, y1 = record["crop"]
            _save_png(grey[y0:y1, x0:x1], self._tables / record["image"])
            print(_to_json(record), file=self._table_labels, flush=True)
        image = f"images/{name}.png"
        _save_png(grey, self._pages / image)
        print(_to_json({"name": name, "image": image} | asdict(page)), file=self._page_labels, flush=True)
        self.names.add(name)


def _save_png(grey: Pixels, path: Path) -> None:
    picture = Image.fromarray(cv2.convertScaleAbs(grey, alpha=1 / _GREY_STEP))
    picture.putpalette([level for level in range(0, 256, _GREY_STEP) for _ in "RGB"])
    picture.save(path)


def _crop_record(table: TableLabel, page: PageLabel, shape: tuple[int, ...]) -> dict[str, Any]:
    """A table's label, in the pixels of its crop."""
    loose = np.add(table.bbox, CROP_MARGIN_EMS * table.font_px * np.array([-1, -1, 1, 1]))
    left, top, right, bottom = crop = loose.round().clip(0, shape[::-1] * 2).astype(int).tolist()

    def moved(box: Box) -> list[float]:
        return [box[0] - left, box[1] - top, box[2] - left, box[3] - top]

    def in_crop(box: Box) -> bool:
        return box[0] < right and box[2] > left and box[1] < bottom and box[3] > top

    return asdict(table) | {
        "publisher": page.publisher,
        "crop": crop,
        "bbox": moved(table.bbox),
        "n_rows": len(table.row_bounds) - 1,
        "n_cols": len(table.col_bounds) - 1,
        "cells": [vars(cell) | {"bbox": cell.bbox and moved(cell.bbox)} for cell in table.cells],
        "row_bounds": [y - top for y in table.row_bounds],
        "col_bounds": [x - left for x in table.col_bounds],
        "lines": [moved(line.bbox) for line in page.lines if in_crop(line.bbox)] if page.lines else None,
    }


def _to_json(record: dict[str, Any]) -> str:
    """With coordinates to a tenth of a pixel."""
    rounded = json.loads(json.dumps(record, default=np.generic.item), parse_float=lambda text: round(float(text), 1))
    return json.dumps(rounded, ensure_ascii=False, separators=(",", ":"))


def _keep_whole_records(folder: Path, pages: set[str] | None = None) -> list[dict[str, Any]]:
    """Cut off what an interruption left at the end of the labels: half a line, or the tables of a missing page."""
    with (folder / "labels.jsonl").open("a+b") as file:
        file.seek(0)
        records, size = [], 0
        for line in file:
            if not line.endswith(b"\n"):
                break
            record = json.loads(line)
            if pages is not None and record["page"] not in pages:
                break
            records.append(record)
            size += len(line)
        file.truncate(size)
    return records
