"""Joins tables that run on from one page to the next."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from edgetab.table import Table

_COLUMN_DRIFT = 0.06  # of the table's width
_log = logging.getLogger(__name__)


def join_pages(tables: Iterable[Table]) -> Iterator[Table]:
    """Join tables that run on over pages.

    A page's first table continues the last one of the page before if it has the same columns and no new header.

    Args:
        tables: in the order that `Recognizer.extract` gives them. They are not changed.

    Yields:
        Whole tables. A repeated header is dropped. Cells from later pages carry their own `page`, to which their
        boxes refer.
    """
    joined: Table | None = None
    last = Table()
    for table in tables:
        if joined is not None and (skipped := _continues(joined, last, table)) is not None:
            _log.debug("joined page %d to the table before, less %d repeated row(s)", table.page, skipped)
            shift = joined.n_rows - skipped
            joined.cells += [replace(c, row=c.row + shift, page=table.page) for c in table.cells if c.row >= skipped]
            joined.outside_words += table.outside_words
            joined.n_rows, joined.confidence = table.n_rows + shift, round(joined.confidence * table.confidence, 4)
        else:
            if joined is not None:
                yield joined
            joined = replace(table, cells=list(table.cells), outside_words=list(table.outside_words))
        last = table
    if joined is not None:
        yield joined


def _continues(joined: Table, last: Table, table: Table) -> int | None:
    """How many of the table's rows repeat the header, or None if it is another table."""
    if (table.source, table.page, table.n_cols) != (last.source, last.page + 1, last.n_cols) or not table.cells:
        return None
    if any(abs(a - b) > _COLUMN_DRIFT for a, b in zip(_column_edges(last), _column_edges(table), strict=False)):
        _log.debug("page %d starts another table: its columns lie elsewhere", table.page)
        return None
    depth = max(joined.header_rows, 1)
    head, rows = joined.to_rows()[:depth], table.to_rows()
    is_cut_clean = all(cell.row + cell.rowspan <= depth for cell in table.cells if cell.row < depth)
    if rows[:depth] == head and any(map(any, head)) and is_cut_clean:
        return depth
    # A first row of data is often taken for a header. A real one has words where the body has numbers.
    is_new_header = table.header_rows and _numeric(rows[0]) < _numeric(last.to_rows()[-1]) / 2
    if is_new_header:
        _log.debug("page %d starts another table: it has a new header", table.page)
        return None
    return 0


def _numeric(row: list[str]) -> int:
    return sum(sum(map(str.isdigit, text)) > len(text) / 2 for text in row)


def _column_edges(table: Table) -> list[float]:
    left, _, right, _ = table.bbox
    return sorted({cell.col: (cell.bbox[0] - left) / max(right - left, 1e-6) for cell in table.cells}.values())
