"""CSV that a spreadsheet can open without running anything in it."""

import csv
import io
import re
from collections.abc import Sequence

from edgetab.core.results import Repeat, TableData

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"[+-]?[$€£¥]?(\d{1,3}([, .]\d{3})+|\d*)([.,]\d+)?([eE][+-]?\d+)?%?|[+-]+")


def render(tables: Sequence[TableData], repeat: Repeat, delimiter: str = ",", escape_formulas: bool = True) -> str:
    """A blank line parts one table from the next."""
    return "\r\n".join(_render(table, repeat, delimiter, escape_formulas) for table in tables if table.cells)


def _render(table: TableData, repeat: Repeat, delimiter: str, escape_formulas: bool) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(
        map(_as_text, row) if escape_formulas else row for row in table.to_rows(repeat)
    )
    return buffer.getvalue()


def _as_text(text: str) -> str:
    """An apostrophe is how spreadsheets mark text that looks like a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text) else text
