"""Saving tables in the formats that people use, and loading them back from JSON."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from edgetab.core.files import StrPath, read_bytes, write_atomically
from edgetab.errors import EdgetabError
from edgetab.formats import csv, html, json, markdown, xlsx
from edgetab.table import Repeat, Table

SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xlsx": "xlsx", ".json": "json"}
ENCODERS: dict[str, Callable[[Sequence[Table], Repeat], bytes]] = {
    "html": lambda tables, _: html.page(tables).encode(),
    "markdown": lambda tables, repeat: markdown.render(tables, repeat).encode(),
    "csv": lambda tables, repeat: csv.render(tables, repeat).encode("utf-8-sig"),  # Excel goes by the mark
    "xlsx": xlsx.render,
    "json": lambda tables, _: json.render(tables).encode(),
}


def format_of(path: StrPath) -> str | None:
    return SUFFIXES.get(Path(path).suffix.lower())


def save(tables: Iterable[Table], path: StrPath, *, repeat: Repeat = "none") -> None:
    """Write tables to one file, in the format that its extension names. A workbook gets a sheet for each."""
    if (name := format_of(path)) is None:
        raise EdgetabError(f"Cannot tell a format from the name {path}. End it in one of {', '.join(SUFFIXES)}.")
    write_atomically(path, ENCODERS[name](list(tables), repeat))


def load(path: StrPath) -> list[Table]:
    """The tables in a JSON file that edgetab wrote."""
    return json.parse(read_bytes(path), str(path))
