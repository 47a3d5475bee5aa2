"""Finds the cells of each column that hold its data, apart from headings and labels."""

import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

from edgetab.core.results import Cell, TableData

MAX_VALUE_CHARS = 60
_SAME_MARKS = str.maketrans("’‘ʼ´٫٬٪％，．（）＋￥", "''''.,%%,.()+¥", "\u200e\u200f\u061c\u200b")
_PLACEHOLDER = re.compile(r"[$€£¥]? ?(?:[-−–—―‒‐─/]+|\.{2,}|…) ?[%€]?|n[./]? ?a\.?|n[./][dm]\.?|nan", re.IGNORECASE)
_CENTS = re.compile(r"\D{0,4}(?:[1-9]\d*|[1-9]\d{0,2}(?:[\s,.']\d{3})+)[.,]\d\d[^\d%]{0,4}")
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff\uac00-\ud7af]{2}")


class Entry(NamedTuple):
    cell: Cell
    text: str  # with plain digits, marks and spaces
    has_label: bool  # false if its row has no name of its own, and so belongs to the row above


class Ambiguity(NamedTuple):
    """Why a column stays text, although it holds numbers or dates."""

    kind: str
    cause: str
    entries: list[Entry]


class Column:
    """One column's cells. `entries` are all converted or all left as text."""

    def __init__(self, index: int, heading: str) -> None:
        self.index, self.heading = index, heading
        self.entries: list[Entry] = []
        self.placeholders: list[Cell] = []  # such as a dash, for no value

    @cached_property
    def texts(self) -> list[str]:
        return [entry.text for entry in self.entries]


def data_columns(table: TableData) -> list[Column]:
    rows = table.to_rows()
    headings = table.to_rows("both")[: table.header_rows] if table.header_rows else rows[:1]
    columns = [Column(col, " ".join(row[col] for row in headings)) for col in range(table.n_cols)]
    first_row = _first_data_row(rows, table.header_rows)
    for cell in table.cells:
        if cell.row < first_row or not (text := _plain(cell.text)) or rows[cell.row] in rows[:first_row]:
            continue
        row = rows[cell.row]
        if _PLACEHOLDER.fullmatch(text):
            columns[cell.col].placeholders.append(cell)
        elif cell.colspan == 1 or not _WORD.search(text):  # words across columns are a heading within the table
            has_label = cell.col == 0 or row[0][:1] not in ("", "(")
            columns[cell.col].entries.append(Entry(cell, text, has_label))
    for column in columns:
        column.entries = _without_row_labels(column.entries, rows)
    return columns


def _plain(text: str) -> str:
    text = " ".join(text.split())
    if text.isascii() or len(text) > MAX_VALUE_CHARS:
        return text
    return "".join(str(unicodedata.decimal(char, char)) for char in text.translate(_SAME_MARKS)).strip()


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _first_data_row(rows: list[list[str]], header_rows: int) -> int:
    """Passes over headings that `header_rows` missed: a first row of words, and rows such as "(in millions)"."""
    first = 0 if header_rows == 1 and _starts_with_data(rows) else header_rows
    while first < len(rows) - 1 and (first == 0 or not rows[first][0]):
        text = " ".join(rows[first])
        if _has_digit(text) or not _WORD.search(text) or text.split()[0].casefold() in ("true", "false"):
            break
        first += 1
    return first


def _starts_with_data(rows: list[list[str]]) -> bool:
    """Whether the first row has sums of money, and is like the second. Left out, it would spoil each column's total."""
    pairs = [(text, below) for text, below in zip(rows[0], rows[1], strict=True) if text and below] if rows[1:] else []
    is_alike = all(_has_digit(text) == _has_digit(below) for text, below in pairs)
    return is_alike and any(_CENTS.fullmatch(text) and _CENTS.fullmatch(below) for text, below in pairs)


def _without_row_labels(entries: list[Entry], rows: list[list[str]]) -> list[Entry]:
    """Drops the name of a section, and those of closing rows such as "Total", if the rest are the greater part."""
    kept: list[Entry] = []
    for entry in reversed(entries):
        row, col = rows[entry.cell.row], entry.cell.col
        # "VAT 19%" is a label under the prices, but "Over 65" under the ages is one of them.
        is_wordy = not _has_digit(entry.text) or (col > 0 and "%" in entry.text)
        is_name = is_wordy and _WORD.match(entry.text) and not any(row[:col])
        is_closing, is_section = not kept and any(row[col + 1 :]), col == 0 and len(row) > 1 and not any(row[1:])
        if not (is_name and (is_closing or is_section)):
            kept.append(entry)
    is_data = (
        kept and (2 * len(kept) >= len(entries) or entries[0].cell.col > 0) and all(_has_digit(e.text) for e in kept)
    )
    return kept[::-1] if is_data else entries
