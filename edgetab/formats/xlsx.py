"""Excel workbooks: a sheet for each table, with its merges, a styled header and fitted columns."""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import chain, count
from typing import Any
from unicodedata import east_asian_width

from edgetab.core.results import Cell, Repeat, TableData, TableWarning
from edgetab.core.unicode import well_formed
from edgetab.errors import EdgetabError
from edgetab.formats.checks import by_cell, doubts
from edgetab.formats.locales import Conventions
from edgetab.formats.values import Converted, Values, read_values

MAX_COLUMN_CHARS = 60
MAX_NAME_CHARS = 31
MAX_DIGITS = 15  # all that a spreadsheet keeps
FIRST_DATE = date(1900, 3, 1)  # spreadsheets disagree on earlier ones, or have none
_DAY_ZERO = date(1899, 12, 30)
_DOUBTFUL = {"bg_color": "#FFE2B0"}
_NOT_IN_NAMES = re.compile(r"[][:*?/\\\x00-\x1f\ufffe-\U0010ffff]")
_HEADER = {"bold": True, "bg_color": "#EEF2F7", "border": 1, "border_color": "#BBBBBB", "align": "center"}
_log = logging.getLogger(__name__)


def render(tables: Iterable[TableData], repeat: Repeat, locale: Conventions | None) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:

        @cache
        def style(in_header: bool, number_format: str, is_doubtful: bool) -> Any:
            common = {"num_format": number_format, "valign": "vcenter", "text_wrap": number_format == "@"}
            return book.add_format(common | (_HEADER if in_header else {}) | (_DOUBTFUL if is_doubtful else {}))

        taken = {"history"}  # Excel keeps that name for itself
        for number, table in enumerate(tables, 1):
            values = read_values(table, locale)
            _keep_as_text_what_does_not_fit(values)
            name = next(name for name in _sheet_names(table.caption, number) if name.casefold() not in taken)
            taken.add(name.casefold())
            _fill(book.add_worksheet(name), table, values, repeat, style)
    return buffer.getvalue()


def _sheet_names(caption: str | None, number: int) -> Iterator[str]:
    """From the best down."""
    title = " ".join(_NOT_IN_NAMES.sub(" ", well_formed(caption or "")).split()).strip("' ") or f"Table {number}"
    for suffix in chain([""], (f" ({copy})" for copy in count(2))):
        room = MAX_NAME_CHARS - len(suffix)
        yield (title if len(title) <= room else title[: room - 1].rstrip() + "…") + suffix


def _keep_as_text_what_does_not_fit(values: Values) -> None:
    """One such value keeps its whole column as text, so that no sum is half right."""
    causes = {col: (row, cause) for (row, col), cell in values.cells.items() if (cause := _misfit(cell))}
    for col, (row, cause) in causes.items():
        _log.debug("column %d stays text in the workbook: %s", col + 1, cause)
        message = f"Column {col + 1} stays text, since a spreadsheet cannot hold {cause}."
        values.warnings.append(TableWarning("past_limit", message, ((row, col),)))
    values.cells = {place: cell for place, cell in values.cells.items() if place[1] not in causes}


def _misfit(cell: Converted) -> str | None:
    if (
        isinstance(cell.value, Decimal)
        and len("".join(map(str, cell.value.as_tuple().digits)).rstrip("0")) > MAX_DIGITS
    ):
        return f"more than {MAX_DIGITS} digits"
    return "a date before March 1900" if isinstance(cell.value, date) and cell.value < FIRST_DATE else None


def _fill(sheet: Any, table: TableData, values: Values, repeat: Repeat, style: Callable[..., Any]) -> None:
    widths, warnings = [6] * table.n_cols, doubts(table)
    doubtful = by_cell(warnings)
    for cell in table.cells:
        value, number_format = values.cells.get((cell.row, cell.col), (None, None))
        number_format = number_format or ("@" if cell.text else "General")
        cell_format = style(cell.row < table.header_rows, number_format, (cell.row, cell.col) in doubtful)
        for row, col, last_row, last_col in _blocks(cell, repeat):
            if (row, col) != (last_row, last_col):
                sheet.merge_range(row, col, last_row, last_col, "", cell_format)
            if isinstance(value, Decimal | date):
                number = (value - _DAY_ZERO).days if isinstance(value, date) else float(value)
                fault = sheet.write_number(row, col, number, cell_format)
            elif cell.text:
                fault = _write_text(sheet, row, col, well_formed(cell.text), cell_format)
            else:
                fault = sheet.write_blank(row, col, None, cell_format)
            if fault:
                raise EdgetabError(f"Row {row + 1}, column {col + 1} is past Excel's limits. Save as CSV or JSON.")
        if cell.colspan == 1:
            widths[cell.col] = max(widths[cell.col], sum(1 + (east_asian_width(c) in "WF") for c in cell.text))
    firsts = [warning._replace(cells=warning.cells[:1] or ((0, 0),)) for warning in warnings + values.warnings]
    for place, message in by_cell(firsts).items():
        sheet.write_comment(*place, well_formed(message), {"x_scale": 2})
    if warnings:
        sheet.set_tab_color(_DOUBTFUL["bg_color"])
    for col, width in enumerate(widths):
        sheet.set_column(col, col, min(width, MAX_COLUMN_CHARS) + 2)
    if table.header_rows:
        sheet.freeze_panes(table.header_rows, 0)


def _write_text(sheet: Any, row: int, col: int, text: str, cell_format: Any) -> int:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this through as its own XML
        return int(sheet.write_rich_string(row, col, text[:1], text[1:2], text[2:], cell_format))
    return int(sheet.write_string(row, col, text, cell_format))


def _blocks(cell: Cell, repeat: Repeat) -> Iterator[tuple[int, int, int, int]]:
    """First and last row and column of each part of a cell. It stays merged in a direction that is not repeated."""
    height = 1 if repeat in ("down", "both") else cell.rowspan
    width = 1 if repeat in ("across", "both") else cell.colspan
    for row in range(cell.row, cell.row + cell.rowspan, height):
        for col in range(cell.col, cell.col + cell.colspan, width):
            yield row, col, row + height - 1, col + width - 1
