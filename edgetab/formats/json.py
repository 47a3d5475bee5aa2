"""The one format that holds all of a table, and loads back. docs/formats.md describes it."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from edgetab.core.results import Cell, TableData, TableWarning, Word
from edgetab.core.types import Box
from edgetab.core.unicode import well_formed
from edgetab.errors import EdgetabError
from edgetab.formats.locales import Conventions

FORMAT_VERSION = 1
MAX_GRID_CELLS = 10_000_000
_TABLE_FIELDS = ("source", "page", "bbox", "n_rows", "n_cols", "header_rows", "confidence")
_CELL_FIELDS = ("row", "col", "rowspan", "colspan", "text", "confidence", "bbox")


def render(tables: Iterable[TableData], locale: Conventions | None) -> Iterator[str]:
    """One cell a line, so that people can read and correct it."""
    yield f'{{"format": {FORMAT_VERSION}, "tables": [\n'
    for number, table in enumerate(tables):
        yield ",\n" * (number > 0) + well_formed(_render(table, locale))
    yield "\n]}\n"


def parse[Table: TableData](text: str | bytes, name: str, kind: type[Table]) -> list[Table]:
    if isinstance(text, bytes) and text.startswith(b"PK"):
        raise EdgetabError(f"{name} is a workbook or a zip file. Only JSON can be loaded: save the tables as .json.")
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        if _whole(document["format"], 1) > FORMAT_VERSION:
            raise EdgetabError(
                f"{name} has format {document['format']}, newer than this edgetab reads. Upgrade edgetab."
            )
        return [_table(table, kind) for table in _typed(document["tables"], list)]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise EdgetabError(f"{name} is damaged, cut short or not edgetab's JSON: {cause}.") from error


def _render(table: TableData, locale: Conventions | None) -> str:
    from edgetab.formats.values import all_warnings

    encode = json.JSONEncoder(ensure_ascii=False, default=_from_numpy).encode
    head = {name: getattr(table, name) for name in _TABLE_FIELDS}
    head["outside_words"] = [word._asdict() for word in table.outside_words]
    head |= {name: value for name, value in (("caption", table.caption), ("notes", table.notes)) if value}
    if warnings := all_warnings(table, locale):
        head["warnings"] = [warning._asdict() for warning in warnings]
    cells = (
        {name: getattr(cell, name) for name in _CELL_FIELDS}
        | {name: value for name, value in (("polygon", cell.outline), ("page", cell.page)) if value}
        for cell in table.cells
    )
    return f' {encode(head)[:-1]}, "cells": [\n  ' + ",\n  ".join(map(encode, cells)) + "\n ]}"


def _from_numpy(value: object) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise EdgetabError(f"A table holds a {type(value).__name__}, where JSON needs text or a number.")
    return value.tolist()


def _table[Table: TableData](data: dict[str, Any], kind: type[Table]) -> Table:
    from edgetab.formats.checks import CHECK_KINDS
    from edgetab.formats.values import AMBIGUITY_KINDS

    table = kind(_whole(data["n_rows"], 0), _whole(data["n_cols"], 0), _whole(data["header_rows"], 0))
    table.confidence, table.bbox, table.page = _real(data["confidence"]), _box(data["bbox"]), _whole(data["page"], 1)
    table.source = None if data["source"] is None else _text(data["source"])
    table.cells = sorted(map(_cell, data["cells"]), key=lambda cell: (cell.row, cell.col))
    table.outside_words = [Word(_box(word["bbox"]), _text(word["text"])) for word in data["outside_words"]]
    table.caption = None if data.get("caption") is None else _text(data["caption"])
    table.notes = list(map(_text, _typed(data.get("notes", []), list)))
    warnings = (_warning(warning, table) for warning in data.get("warnings", []))
    # Those about values follow from the text, which someone may have corrected since.
    table.findings = [warning for warning in warnings if warning.kind not in AMBIGUITY_KINDS + CHECK_KINDS]
    _check_grid(table)
    return table


def _warning(data: dict[str, Any], table: TableData) -> TableWarning:
    """Leaves out cells that are no longer in the grid, since someone may have deleted rows."""
    places = ((_whole(row, 0), _whole(col, 0)) for row, col in data["cells"])
    cells = tuple((row, col) for row, col in places if row < table.n_rows and col < table.n_cols)
    return TableWarning(_text(data["kind"]), _text(data["message"]), cells)


def _cell(data: dict[str, Any]) -> Cell:
    place = _whole(data["row"], 0), _whole(data["col"], 0), _whole(data["rowspan"], 1), _whole(data["colspan"], 1)
    outline = tuple((_real(x), _real(y)) for x, y in data["polygon"]) if "polygon" in data else None
    page = _whole(data["page"], 1) if "page" in data else None
    return Cell(*place, _box(data["bbox"]), _text(data["text"]), _real(data["confidence"]), outline, page)


def _check_grid(table: TableData) -> None:
    grid_cells = table.n_rows * table.n_cols
    if (
        grid_cells > MAX_GRID_CELLS
        or (not grid_cells and table.n_rows + table.n_cols)
        or table.header_rows > table.n_rows
    ):
        raise ValueError(f"no table has {table.n_rows} x {table.n_cols} grid cells and {table.header_rows} header rows")
    covered = np.zeros((table.n_rows, table.n_cols), bool)
    for cell in table.cells:
        block = covered[cell.row : cell.row + cell.rowspan, cell.col : cell.col + cell.colspan]
        if block.shape != (cell.rowspan, cell.colspan) or block.any():
            raise ValueError(f"the cell at row {cell.row}, column {cell.col} overlaps another or leaves the grid")
        block[:] = True
    if not covered.all():
        raise ValueError("no cell covers row {}, column {}".format(*np.argwhere(~covered)[0]))


def _typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"found {value!r:.40} where a value of type {kinds[0].__name__} belongs")
    return value


def _text(value: Any) -> str:
    return well_formed(_typed(value, str))  # JSON can spell half a character, which no file can hold


def _whole(value: Any, least: int) -> int:
    if _typed(value, int, float) < least or value % 1:  # pandas and jq may write 1 as 1.0
        raise ValueError(f"found {value} where a whole number from {least} up belongs")
    return int(value)


def _real(value: Any) -> float:
    if not math.isfinite(_typed(value, float, int)):
        raise ValueError(f"found {value} where a finite number belongs")
    return float(value)


def _box(value: Any) -> Box:
    x0, y0, x1, y1 = map(_real, value)
    return x0, y0, x1, y1
