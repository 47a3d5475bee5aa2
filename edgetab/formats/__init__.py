"""Writes tables in the formats that people use."""

from collections.abc import Iterable
from pathlib import Path

from edgetab.core.files import StrPath, write_atomically
from edgetab.core.results import Repeat, TableData
from edgetab.errors import EdgetabError
from edgetab.formats import csv, html, json, markdown, xlsx
from edgetab.formats.locales import parse_locale

SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xlsx": "xlsx", ".json": "json"}
FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))


def format_of(path: StrPath) -> str | None:
    return SUFFIXES.get(Path(path).suffix.lower())


def encode(
    tables: Iterable[TableData],
    format: str,
    repeat: Repeat = "none",
    *,
    locale: str | None = None,
    escape_formulas: bool = True,
) -> bytes:
    """Return the bytes that `save` would write. `format` is one of FORMATS."""
    if locale is not None:
        parse_locale(locale)
    tables = list(tables)
    match format:
        case "html":
            return html.page(tables).encode()
        case "markdown":
            return markdown.render(tables, repeat).encode()
        case "csv":
            return csv.render(tables, repeat, ",", escape_formulas).encode("utf-8-sig")  # Excel goes by the mark
        case "xlsx":
            return xlsx.render(tables, repeat, locale)
    return json.render(tables).encode()


ENCODERS = {name: lambda tables, repeat, name=name: encode(tables, name, repeat) for name in FORMATS}


def save(
    tables: Iterable[TableData],
    path: StrPath,
    *,
    repeat: Repeat = "none",
    locale: str | None = None,
    escape_formulas: bool = True,
) -> None:
    """Write tables to one file, atomically. A workbook gets a sheet for each.

    Args:
        tables: any iterable of tables, such as what `Recognizer.extract` returns.
        path: its extension names the format: .html, .md, .csv, .xlsx or .json. Missing folders are made.
        repeat: as for `Table.to_rows`. HTML and JSON keep their spans instead.
        locale: such as "de" or "en_GB", for a workbook's numbers that can be read two ways.
        escape_formulas: False leaves out the apostrophe that CSV puts before text that a spreadsheet would run.

    Raises:
        EdgetabError: if the extension or an option is unknown, a table is past Excel's limits, or writing fails.
    """
    if (name := format_of(path)) is None:
        raise EdgetabError(f"Cannot tell a format from the name {path}. End it in one of {', '.join(SUFFIXES)}.")
    write_atomically(path, encode(tables, name, repeat, locale=locale, escape_formulas=escape_formulas))
