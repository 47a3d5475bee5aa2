"""Reads labelled tables in the formats that people have. docs/training.md describes each."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from edgetab.core.files import read_bytes, reason
from edgetab.core.types import Array
from edgetab.errors import EdgetabError
from edgetab.io.images import SUFFIXES
from edgetab.table import Table, load

NO_BOX = (np.nan,) * 4


@dataclass(frozen=True)
class Label:
    name: str
    read_image: Callable[[], bytes]
    spans: Array  # (row, col, end row, end col) of each cell, in reading order
    texts: list[str] | None
    boxes: Array  # around each cell's text; NaN where it is empty or the source does not say
    header_rows: int | None
    boxes_are_cells: bool = False  # the boxes are whole cells, not just their text
    canonical: bool = False  # blank header and stub cells are merged, as in PubTables-1M
    font_px: float | None = None


def read_labels(source: Path) -> list[Label]:
    """Every table in a folder, a zip, or one file of labels."""
    try:
        labels = list(_read(source))
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        cause = f"a label lacks {error}" if isinstance(error, KeyError) else reason(error)
        raise EdgetabError(f"Cannot read the labels in {source}: {cause}. docs/training.md has the formats.") from error
    if not labels:
        raise EdgetabError(f"{source} holds no labelled tables. docs/training.md has the formats.")
    return labels


def has_labels(source: Path) -> bool:
    return not source.is_dir() or any(path.suffix in (".jsonl", ".xml") for path in source.rglob("*"))


def table_spans(table: Table) -> Array:
    spans = [(cell.row, cell.col, cell.row + cell.rowspan, cell.col + cell.colspan) for cell in table.cells]
    return np.array(spans, int).reshape(-1, 4)


def spans_in_html(markup: str) -> Array:
    """The spans of the <td> cells in a table's HTML."""
    spans: list[tuple[int, int, int, int]] = []
    taken: set[tuple[int, int]] = set()
    rows = markup.split("<tr>")[1:]
    for row, tags in enumerate(rows):
        col = 0
        for attributes in re.findall(r"<td([^>]*)>", tags):
            while (row, col) in taken:
                col += 1
            sizes = dict(re.findall(r'(row|col)span="(\d+)"', attributes))
            end_row, end_col = min(row + int(sizes.get("row", 1)), len(rows)), col + int(sizes.get("col", 1))
            spans.append((row, col, end_row, end_col))
            taken.update((r, c) for r in range(row, end_row) for c in range(col, end_col))
    return np.array(spans, int).reshape(-1, 4)


def _read(source: Path) -> Iterator[Label]:
    if source.suffix == ".zip":
        archive = zipfile.ZipFile(source)  # stays open, for the images
        yield from _lines(archive.read("labels.jsonl"), lambda name: partial(archive.read, name))
        return
    source.stat()
    folder = source if source.is_dir() else source.parent
    images = _Images(folder)
    for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
        if path.suffix == ".jsonl":
            yield from _lines(path.read_bytes(), partial(images.find, path))
        elif path.suffix == ".xml":
            yield from _pubtables(ElementTree.parse(path).getroot(), path, images)
        elif path.suffix == ".json" and not path.name.endswith("_words.json"):  # those come with PubTables-1M
            yield from (_result(table, path, images) for table in load(path) if table.cells)


class _Images:
    """Finds a label's picture by its path from the label file, or else by its name anywhere in the folder."""

    def __init__(self, folder: Path) -> None:
        self._by_name = {path.name: path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES}

    def find(self, label_file: Path, name: str) -> Callable[[], bytes]:
        beside = label_file.parent / name
        return partial(read_bytes, beside if beside.exists() else self._by_name.get(Path(name).name, Path(name)))


def _lines(text: bytes, find: Callable[[str], Callable[[], bytes]]) -> Iterator[Label]:
    for record in map(json.loads, filter(bytes.strip, text.splitlines())):
        yield _pubtabnet(record, find) if "html" in record else _plain(record, find)


def _plain(record: dict[str, Any], find: Callable[[str], Callable[[], bytes]]) -> Label:
    cells = sorted(record["cells"], key=lambda cell: (cell["row"], cell["col"]))
    spans = np.array([(c["row"], c["col"], c["row"] + c["rowspan"], c["col"] + c["colspan"]) for c in cells])
    texts = [cell.get("text") for cell in cells]
    return Label(
        record["image"],
        find(record["image"]),
        spans,
        None if None in texts else texts,
        np.array([cell.get("bbox") or NO_BOX for cell in cells], np.float32),
        record.get("header_rows"),
        font_px=record.get("font_px"),
    )


def _pubtabnet(record: dict[str, Any], find: Callable[[str], Callable[[], bytes]]) -> Label:
    markup, cells = "".join(record["html"]["structure"]["tokens"]), record["html"]["cells"]
    spans = spans_in_html(markup)
    if len(spans) != len(cells):
        raise ValueError(f"{record['filename']} has {len(spans)} cells in its structure and {len(cells)} in its list")
    texts = [
        "".join(token for token in cell["tokens"] if not re.fullmatch(r"</?\w+>", token)).strip() for cell in cells
    ]
    points = (np.reshape(cell.get("bbox") or NO_BOX, (-1, 2)) for cell in cells)  # PPOCRLabel gives four corners
    boxes = np.array([[*corners.min(0), *corners.max(0)] for corners in points], np.float32)
    header_rows = markup.partition("</thead>")[0].count("<tr>") if "</thead>" in markup else 0
    return Label(record["filename"], find(record["filename"]), spans, texts, boxes, header_rows)


def _pubtables(root: ElementTree.Element, path: Path, images: _Images) -> Iterator[Label]:
    def objects(*names: str) -> Array:
        chosen = (item for item in root.iter("object") if item.findtext("name") in names)
        edges = ("xmin", "ymin", "xmax", "ymax")
        return np.reshape([[float(item.findtext(f"bndbox/{edge}", "")) for edge in edges] for item in chosen], (-1, 4))

    rows, cols = np.sort(objects("table row")[:, 1::2], 0), np.sort(objects("table column")[:, ::2], 0)
    if not len(rows) or not len(cols):
        return
    free, spans = np.ones((len(rows), len(cols)), bool), []
    for x0, y0, x1, y1 in objects("table spanning cell", "table projected row header"):
        (row, end_row), (col, end_col) = rows.mean(1).searchsorted([y0, y1]), cols.mean(1).searchsorted([x0, x1])
        if row < end_row and col < end_col and free[row:end_row, col:end_col].all():
            free[row:end_row, col:end_col] = False
            spans.append((row, col, end_row, end_col))
    ordered = np.array(sorted(spans + [(row, col, row + 1, col + 1) for row, col in np.argwhere(free)]))
    row, col, end_row, end_col = ordered.T
    boxes = np.stack([cols[col, 0], rows[row, 0], cols[end_col - 1, 1], rows[end_row - 1, 1]], 1)
    header_rows = int(rows.mean(1).searchsorted(objects("table column header")[:, 3].max(initial=0)))
    name = root.findtext("filename") or f"{path.stem}.jpg"
    yield Label(name, images.find(path, name), ordered, None, boxes, header_rows, boxes_are_cells=True, canonical=True)


def _result(table: Table, path: Path, images: _Images) -> Label:
    if table.source is None or Path(table.source).suffix.lower() not in SUFFIXES:
        raise ValueError(f'{path} names no image as its "source"')
    texts, boxes = [cell.text for cell in table.cells], np.array([cell.bbox for cell in table.cells], np.float32)
    read_image = images.find(path, table.source)
    known_texts = texts if any(texts) else None
    return Label(
        table.source, read_image, table_spans(table), known_texts, boxes, table.header_rows, boxes_are_cells=True
    )
