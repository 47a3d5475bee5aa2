"""Excel workbooks: a sheet for each table, with its merges, a styled header and fitted columns."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from edgetab.core.results import Cell, Repeat, TableData
from edgetab.errors import EdgetabError
from edgetab.formats.numbers import NumberReader

MAX_COLUMN_CHARS = 60
_HEADER = {"bold": True, "bg_color": "#EEF2F7", "border": 1, "border_color": "#BBBBBB", "align": "center"}


def render(tables: Sequence[TableData], repeat: Repeat, locale: str | None) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:

        @cache
        def style(in_header: bool, number_format: str) -> Any:
            common = {"num_format": number_format, "valign": "vcenter", "text_wrap": number_format == "@"}
            return book.add_format(common | (_HEADER if in_header else {}))

        for number, table in enumerate(tables, 1):
            _fill(book.add_worksheet(f"Table {number}"), table, repeat, locale, style)
    return buffer.getvalue()


def _fill(sheet: Any, table: TableData, repeat: Repeat, locale: str | None, style: Callable[[bool, str], Any]) -> None:
    numbers = NumberReader((cell.text for cell in table.cells), locale)
    rows = table.to_rows(repeat)
    widths = [6] * table.n_cols
    for cell in table.cells:
        in_header = cell.row < table.header_rows
        number = None if in_header else numbers.read(cell.text)
        cell_format = style(in_header, number.format if number else "@" if cell.text else "General")
        for row, col, last_row, last_col in _blocks(cell, repeat):
            if (row, col) != (last_row, last_col):
                sheet.merge_range(row, col, last_row, last_col, "", cell_format)
            if number:
                fault = sheet.write_number(row, col, number.value, cell_format)
            elif text := rows[row][col]:
                fault = _write_text(sheet, row, col, text, cell_format)
            else:
                fault = sheet.write_blank(row, col, None, cell_format)
            if fault:
                raise EdgetabError(f"Row {row + 1}, column {col + 1} is past Excel's limits. Save as CSV or JSON.")
        if cell.colspan == 1:
            widths[cell.col] = max(widths[cell.col], sum(1 + (east_asian_width(c) in "WF") for c in cell.text))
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
