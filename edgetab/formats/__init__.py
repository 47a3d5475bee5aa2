"""Writes tables in the formats that people use."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from edgetab.core.files import StrPath, write_atomically
from edgetab.core.results import Repeat, TableData
from edgetab.errors import EdgetabError
from edgetab.formats import csv, html, json, markdown, xlsx

SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xlsx": "xlsx", ".json": "json"}
ENCODERS: dict[str, Callable[[Sequence[TableData], Repeat], bytes]] = {
    "html": lambda tables, _: html.page(tables).encode(),
    "markdown": lambda tables, repeat: markdown.render(tables, repeat).encode(),
    "csv": lambda tables, repeat: csv.render(tables, repeat).encode("utf-8-sig"),  # Excel goes by the mark
    "xlsx": xlsx.render,
    "json": lambda tables, _: json.render(tables).encode(),
}


def format_of(path: StrPath) -> str | None:
    return SUFFIXES.get(Path(path).suffix.lower())


def save(tables: Iterable[TableData], path: StrPath, *, repeat: Repeat = "none") -> None:
    """Write tables to one file, atomically. A workbook gets a sheet for each.

    Args:
        tables: any iterable of tables, such as what `Recognizer.extract` returns.
        path: its extension names the format: .html, .md, .csv, .xlsx or .json. Missing folders are made.
        repeat: as for `Table.to_rows`. HTML and JSON keep their spans instead.

    Raises:
        EdgetabError: if the extension or `repeat` is unknown, a table is past Excel's limits, or writing fails.
    """
    if (name := format_of(path)) is None:
        raise EdgetabError(f"Cannot tell a format from the name {path}. End it in one of {', '.join(SUFFIXES)}.")
    write_atomically(path, ENCODERS[name](list(tables), repeat))
