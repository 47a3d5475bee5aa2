"""Reads labelled tables in the formats that people have. docs/training.md describes each."""

import io
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from edgetab.core.files import is_folder, reason, walk
from edgetab.core.types import Array
from edgetab.errors import EdgetabError
from edgetab.formats.json import MAX_GRID_CELLS
from edgetab.io.images import SUFFIXES
from edgetab.table import Table, load
from edgetab.tools.markup import Markup
from edgetab.tools.pairing import Pictures

NO_BOX = (np.nan,) * 4
_WRONG_CONTENT = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_FAULTS = (OSError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, *_WRONG_CONTENT)
type _Find = Callable[[str], Callable[[], bytes]]  # from a picture's name to the way to read it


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
    """Every table in a folder, a zip, or one file of labels.

    Raises:
        EdgetabError: if there are none, or one is damaged. A missing picture raises only when it is read.
    """
    with _explained(source):
        labels = list(_read(source))
    if not labels:
        raise EdgetabError(f"{source} holds no labelled tables. docs/training.md has the formats.")
    return labels


def is_dataset(source: Path) -> bool:
    """Whether `source` is a file of labels, or a folder with labels in JSONL or XML."""
    return not is_folder(source) or any(path.suffix.lower() in (".jsonl", ".xml") for path in walk(source))


def read_results(folder: Path) -> list[Label]:
    """The labels in those of a folder's JSON files that are results for pictures of one table."""
    files, labels = list(walk(folder)), []
    pictures = Pictures(folder, files)
    for path in filter(_is_result, files):
        with suppress(EdgetabError, ValueError):  # a PDF's result or some other JSON, which labels nothing here
            labels += _results(path, pictures)
    return labels


def table_spans(table: Table) -> Array:
    spans = [(cell.row, cell.col, cell.row + cell.rowspan, cell.col + cell.colspan) for cell in table.cells]
    return np.array(spans, int).reshape(-1, 4)


def spans_in_html(markup: str) -> Array:
    """The spans of the cells in a table's HTML."""
    return Markup(markup).spans()


@contextmanager
def _explained(place: object) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else reason(error)
        if isinstance(error, UnicodeDecodeError):
            cause = "they are not saved as UTF-8"
        raise EdgetabError(f"Cannot read the labels in {place}: {cause}. docs/training.md has the formats.") from error


def _read(source: Path) -> Iterator[Label]:
    source.stat()
    if source.suffix.lower() == ".zip" and not is_folder(source):
        archive = zipfile.ZipFile(source)  # stays open, for the images
        yield from _lines(archive.read("labels.jsonl"), source, lambda name: partial(_read_member, archive, name))
        return
    folder = source if is_folder(source) else source.parent
    files = list(walk(folder, None if folder is source else lambda _: None))
    pictures = Pictures(folder, files)
    for path in files if folder is source else [source]:
        with _explained(path):
            if path.suffix.lower() == ".jsonl":
                yield from _lines(path.read_bytes(), path, partial(pictures.find, path))
            elif path.suffix.lower() == ".xml":
                yield from _pubtables(ElementTree.parse(path).getroot(), path, pictures)
            elif _is_result(path):
                yield from _results(path, pictures)


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        return archive.read(name)
    except (KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise EdgetabError(f"The picture {name} is missing from {archive.filename}, or is damaged.") from error


def _lines(data: bytes, path: Path, find: _Find) -> Iterator[Label]:
    for number, line in enumerate(io.StringIO(data.decode("utf-8-sig"), None), 1):
        if line.strip():
            with _explained(f"{path}, line {number}"):
                record = json.loads(line)
                label = _pubtabnet(record, find) if "html" in record else _plain(record, find)
                _check(label)
            yield label


def _check(label: Label) -> None:
    """Short rows are allowed, since public datasets have them."""
    if not len(label.spans):
        raise ValueError("the table has no cells")
    n_rows, n_cols = label.spans[:, 2:].max(0).tolist()
    if n_rows * n_cols > MAX_GRID_CELLS or (label.header_rows or 0) > n_rows:
        raise ValueError(f"no table has {n_rows} x {n_cols} grid cells and {label.header_rows} header rows")
    if label.boxes.shape != (len(label.spans), 4):
        raise ValueError("each bbox must be x0, y0, x1, y1")
    if label.texts and (wrong := [text for text in label.texts if not isinstance(text, str)]):
        raise ValueError(f"the text {wrong[0]!r} must be a string, in quotes")


def _whole(value: Any, least: int) -> int:
    """Spreadsheets and pandas write 1 as 1.0 or "1"."""
    if not (number := float(value)).is_integer() or number < least:
        raise ValueError(f"found {value!r} where a whole number from {least} up belongs")
    return int(number)


def _span(cell: dict[str, Any]) -> tuple[int, int, int, int]:
    row, col = _whole(cell["row"], 0), _whole(cell["col"], 0)
    return row, col, row + _whole(cell["rowspan"], 1), col + _whole(cell["colspan"], 1)


def _plain(record: dict[str, Any], find: _Find) -> Label:
    cells = sorted(record["cells"], key=_span)
    spans, texts = list(map(_span, cells)), [cell.get("text") for cell in cells]
    if repeated := [a[:2] for a, b in pairwise(spans) if a[:2] == b[:2]]:
        raise ValueError("two cells start at row {}, column {}".format(*repeated[0]))
    header_rows, font_px = record.get("header_rows"), record.get("font_px")
    return Label(
        record["image"],
        find(record["image"]),
        np.array(spans, int),
        None if None in texts else texts,
        np.array([cell.get("bbox") or NO_BOX for cell in cells], np.float32),
        None if header_rows is None else _whole(header_rows, 0),
        font_px=None if font_px is None else float(font_px),
    )


def _pubtabnet(record: dict[str, Any], find: _Find) -> Label:
    markup, cells = Markup("".join(record["html"]["structure"]["tokens"])), record["html"]["cells"]
    spans = markup.spans()
    if len(spans) != len(cells):
        raise ValueError(f"{record['filename']} has {len(spans)} cells in its structure and {len(cells)} in its list")
    texts = [
        "".join(token for token in cell["tokens"] if not re.fullmatch(r"</?\w+>", token)).strip() for cell in cells
    ]
    points = (np.array(cell.get("bbox") or NO_BOX, float).reshape(-1, 2) for cell in cells)  # PPOCRLabel gives corners
    boxes = np.array([[*corners.min(0), *corners.max(0)] for corners in points], np.float32)
    return Label(record["filename"], find(record["filename"]), spans, texts, boxes, markup.header_rows)


def _text(element: ElementTree.Element, path: str) -> str:
    return " ".join(element.findtext(f"{{*}}{path}", "").split())


def _pubtables(root: ElementTree.Element, path: Path, pictures: Pictures) -> Iterator[Label]:
    def objects(*names: str) -> Array:
        chosen = (item for item in root.iterfind(".//{*}object") if _text(item, "name").lower() in names)
        edges = ("xmin", "ymin", "xmax", "ymax")
        return np.reshape([[float(_text(item, f"bndbox/{{*}}{edge}")) for edge in edges] for item in chosen], (-1, 4))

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
    name = _text(root, "filename") or f"{path.stem}.jpg"
    read_image = pictures.find(path, name)
    yield Label(name, read_image, ordered, None, boxes, header_rows, boxes_are_cells=True, canonical=True)


def _is_result(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.name.lower().endswith("_words.json")  # PubTables-1M has those


def _results(path: Path, pictures: Pictures) -> list[Label]:
    tables = [table for table in load(path) if table.cells]
    labels = [_result(table, path, pictures) for table in tables]
    for name, count in Counter(label.name for label in labels).items():
        if count > 1:
            raise ValueError(f"{name} has {count} tables, and a label needs a picture of one. Crop them apart")
    return labels


def _result(table: Table, path: Path, pictures: Pictures) -> Label:
    if table.source is None or Path(table.source).suffix.lower() not in SUFFIXES:
        raise ValueError('a table names no picture as its "source"')
    texts, boxes = [cell.text for cell in table.cells], np.array([cell.bbox for cell in table.cells], np.float32)
    read_image = pictures.find(path, table.source)
    known_texts = texts if any(texts) else None
    return Label(
        table.source, read_image, table_spans(table), known_texts, boxes, table.header_rows, boxes_are_cells=True
    )
