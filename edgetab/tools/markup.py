"""The structure in a table's HTML."""

import re
from html.parser import HTMLParser

import numpy as np

from edgetab.core.types import Array

_MOST_COLSPAN = 1000  # as in the HTML standard


class Markup(HTMLParser):
    """Parses the `tr`, `td` and `th` elements of `markup`, as leniently as a browser does."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._rows: list[list[tuple[int, int]]] = []  # each cell's rowspan and colspan
        self._head_end: int | None = None
        self._first_data_row: int | None = None
        self.feed(markup)

    @property
    def header_rows(self) -> int:
        """The rows of `thead`, or else the first rows that hold only `th`."""
        return (self._first_data_row or 0) if self._head_end is None else self._head_end

    def spans(self) -> Array:
        """The (row, col, end row, end col) of each cell, in reading order."""
        spans: list[tuple[int, int, int, int]] = []
        taken: set[tuple[int, int]] = set()
        for row, cells in enumerate(self._rows):
            col = 0
            for rowspan, colspan in cells:
                while (row, col) in taken:
                    col += 1
                end_row, end_col = min(row + rowspan, len(self._rows)), col + min(colspan, _MOST_COLSPAN)
                spans.append((row, col, end_row, end_col))
                taken.update((r, c) for r in range(row, end_row) for c in range(col, end_col))
        return np.array(spans, int).reshape(-1, 4)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            sizes = dict(attrs)
            self._rows[-1].append((_size(sizes.get("rowspan")), _size(sizes.get("colspan"))))
            if tag == "td" and self._first_data_row is None:
                self._first_data_row = len(self._rows) - 1

    def handle_endtag(self, tag: str) -> None:
        if tag == "thead" and self._head_end is None:
            self._head_end = len(self._rows)


def _size(value: str | None) -> int:
    return max(int(digits[1]), 1) if (digits := re.match(r"\s*(\d{1,9})", value or "")) else 1
