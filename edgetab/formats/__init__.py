"""Writes tables in the formats that people use. `values` is slow to import, so it waits until it is needed."""

import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from edgetab.core.files import StrPath, explained, write_atomically
from edgetab.core.results import Repeat, TableData, check_repeat
from edgetab.errors import EdgetabError
from edgetab.formats import csv, html, json, markdown
from edgetab.formats.gathering import Gathering, Results
from edgetab.formats.locales import parse_locale

SUFFIXES = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".xlsx": "xlsx", ".json": "json"}
FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))
_BYTE_ORDER_MARK = "\ufeff"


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
    """Return the bytes that `save` would write. `format` is one of FORMATS. Each table is let go once it is written."""
    check_repeat(repeat)
    known = parse_locale(locale)
    pieces: Iterator[str]
    buffer = io.BytesIO()
    match format:
        case "xlsx":
            from edgetab.formats import xlsx

            return xlsx.render(tables, repeat, known)
        case "html":
            pieces = html.page(tables)
        case "markdown":
            pieces = markdown.render(tables, repeat)
        case "csv":
            buffer.write(_BYTE_ORDER_MARK.encode())  # Excel goes by it
            pieces = csv.render(tables, repeat, ",", escape_formulas)
        case _:
            pieces = json.render(tables, known)
    buffer.writelines(piece.encode() for piece in pieces)
    return buffer.getvalue()


def save(
    tables: Results[TableData],
    path: StrPath | IO[Any],
    *,
    repeat: Repeat = "none",
    locale: str | None = None,
    escape_formulas: bool = True,
    format: str | None = None,
) -> None:
    """Write tables to one file, atomically. A workbook gets a sheet for each. No table or picture is kept meanwhile.

    Args:
        tables: a table, or any iterable of them, such as what `Recognizer.extract` or `run_many` returns.
        path: a path, whose missing folders are made, or an open file or buffer, which is left open.
        repeat: as for `Table.to_rows`. HTML and JSON keep their spans instead.
        locale: as for `Table.to_values`. It settles a workbook's values, and the warnings in JSON.
        escape_formulas: False leaves out the apostrophe that CSV puts before text that a spreadsheet would run.
        format: "html", "markdown", "csv", "xlsx" or "json". By default, the one that the file's extension names.

    Raises:
        EdgetabError: if the format or an option is unknown, a table is past Excel's limits, or writing fails.
            An error that `tables` raises or holds is raised too, after the tables that did come are saved.
            If none came, nothing is written.
    """
    gathering = Gathering(tables)
    name = _choose_format(path, format)
    data = encode(gathering, name, repeat, locale=locale, escape_formulas=escape_formulas)
    if not gathering.has_only_failures:
        if isinstance(path, str | os.PathLike):
            write_atomically(path, data)
        else:
            _write_to_stream(path, data)
    gathering.raise_failures()


def _choose_format(target: StrPath | IO[Any], format: str | None) -> str:
    """Also refuses a target that cannot take it, before any page is read."""
    is_path = isinstance(target, str | os.PathLike)
    if not is_path and not hasattr(target, "write"):
        raise EdgetabError(f"Cannot save to a {type(target).__name__}. Give a path or an open file.")
    file_name = target if is_path else getattr(target, "name", None)
    if format is not None:
        name = format if format in FORMATS else SUFFIXES.get(f".{str(format).lower().lstrip('.')}")
        if name is None:
            raise EdgetabError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    elif not isinstance(file_name, str | os.PathLike) or (name := format_of(file_name)) is None:
        if is_path:
            raise EdgetabError(f"Cannot tell a format from the name {target}. End it in one of {', '.join(SUFFIXES)}.")
        raise EdgetabError(f"Cannot tell a format for this buffer. Pass format= one of {', '.join(FORMATS)}.")
    if not is_path:
        if name == "xlsx" and _takes_text(target):
            raise EdgetabError("A workbook is not text. Open the file with 'wb', or use io.BytesIO.")
        _write_to_stream(target, b"")
    return name


def _takes_text(stream: Any) -> bool:
    return hasattr(stream, "encoding")


def _write_to_stream(stream: Any, data: bytes) -> None:
    with explained("write", getattr(stream, "name", "the buffer"), "Pass a file that is open for writing"):
        if _takes_text(stream):
            stream.write(data.decode().removeprefix(_BYTE_ORDER_MARK))
        else:
            stream.write(data)
        if hasattr(stream, "flush"):
            stream.flush()
