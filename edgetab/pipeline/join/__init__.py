"""Joins tables that run on from one page to the next."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from edgetab.formats.gathering import Gathering, Results
from edgetab.pipeline.join import breaks, rows
from edgetab.pipeline.join.chain import Part, build
from edgetab.pipeline.join.columns import match_columns
from edgetab.table import Table

_log = logging.getLogger(__name__)


def join_pages(tables: Results[Table]) -> Iterator[Table]:
    """Join tables that run on over pages.

    A page's first table continues the last one of the page before if its columns line up, and it has no new header,
    caption or title, and no prose comes between them. A column may be empty on some pages.

    Args:
        tables: in the order that `Recognizer.extract` gives them. They are not changed.

    Yields:
        Whole tables. A repeated header is dropped, and a row that the break cut is mended. Cells from later pages
        carry their own `page`, to which their boxes refer.

    Raises:
        EdgetabError: the one that `tables` raises or holds, after the tables that did come.
    """
    gathering = Gathering(tables)
    chain: _Chain | None = None
    for table in gathering:
        if chain is None or not chain.extend(table):
            if chain is not None:
                yield build(chain.parts, chain.widest.n_cols)
            chain = _Chain(table)
    if chain is not None:
        yield build(chain.parts, chain.widest.n_cols)
    gathering.raise_failures()


class _Chain:
    """A table so far. Each page is compared with the first, the last and the widest, so the time is linear."""

    def __init__(self, first: Table) -> None:
        self.parts, self.widest = [Part(first, list(range(first.n_cols)))], first
        self._last_with_body = 0  # an index into `parts`

    def extend(self, table: Table) -> bool:
        """Adds the table, unless it is another one."""
        last = self.parts[-1].table
        if (table.source, table.page) != (last.source, last.page + 1) or not (table.cells and last.cells):
            return False
        table = replace(table, backdrop=None)
        is_wider = table.n_cols > self.widest.n_cols
        places = match_columns(self.widest, table) if is_wider else match_columns(table, self.widest)
        if places is None:
            _log.debug("page %d starts another table: its columns lie elsewhere", table.page)
            return False

        def placed(part: Part) -> Part:
            return replace(part, places=[places[col] for col in part.places]) if is_wider else part

        part = Part(table, list(range(table.n_cols)) if is_wider else places)
        first, before = placed(self.parts[0]), placed(self.parts[self._last_with_body])
        seam = _Seam(first, before, part, max(table.n_cols, self.widest.n_cols))
        has_header = seam.repeated_rows > 0 or table.header_rows > 0
        reason = breaks.what_parts(first.table, last, table, has_header) or seam.what_parts()
        if reason:
            _log.debug("page %d starts another table: %s", table.page, reason)
            return False
        part = replace(part, repeated_rows=seam.repeated_rows, starts_mid_row=seam.cuts_a_row())
        _log.debug(
            "joined page %d to the table before, less %d repeated row(s)%s",
            table.page, part.repeated_rows, ", and mended a row" * part.starts_mid_row,
        )  # fmt: skip
        if is_wider:
            self.parts, self.widest = list(map(placed, self.parts)), table
        if part.repeated_rows < table.n_rows:
            self._last_with_body = len(self.parts)
        self.parts.append(part)
        return True


class _Seam:
    """The rows on each side of a page break, in the whole table's columns."""

    def __init__(self, first: Part, before: Part, after: Part, n_cols: int) -> None:
        self._first, self._before, self._after = first.table, before, after
        first_rows, new_rows = first.rows(n_cols), after.rows(n_cols)
        # Either page may have missed some of the header's rows, or all.
        spans = (cell.rowspan for cell in first.table.cells if cell.row == 0)
        depth = max(first.table.header_rows, after.table.header_rows, *spans)
        is_headless = not first.table.header_rows and rows.Kind.FIGURES in map(rows.kind_of, first_rows[0])
        self._head = [] if is_headless else first_rows[:depth]
        self.repeated_rows = rows.repeated_rows(self._head, new_rows)
        if any(cell.row < self.repeated_rows < cell.row + cell.rowspan for cell in after.table.cells):
            self.repeated_rows = 0
        self._old_body = before.rows(n_cols)[before.repeated_rows :]
        if before.table is first.table:
            del self._old_body[: max(self.repeated_rows, first.table.header_rows)]
        self._new_body = new_rows[self.repeated_rows :]

    def what_parts(self) -> str | None:
        """What in the rows shows that these are two tables, if anything does."""
        old, new, before, after = self._old_body, self._new_body, self._before.table, self._after.table
        if not old or not new:
            return None
        is_marked = after.header_rows > self.repeated_rows
        if self.repeated_rows < max(len(self._head), 1) and rows.starts_with_header(new, old, is_marked):
            return "it has a new header"
        if breaks.says_continued(before, after):
            return None
        if self.repeated_rows:
            return "the last one ended with its total" if rows.is_total(old[-1]) and breaks.had_room(before) else None
        # Among words, a header looks like any other row.
        may_be_header = is_marked and self._first.header_rows and rows.Kind.FIGURES not in rows.column_kinds(old)
        if may_be_header and all(new[0]) and (breaks.had_room(before) or rows.shares_a_heading(new[0], self._head[:1])):
            return "it has a new header"
        return "its columns hold other things" if rows.hold_other_kinds(old, new) else None

    def cuts_a_row(self) -> bool:
        if not self._old_body or not self._new_body:
            return False
        before, after = self._before, self._after
        lowest = (cell for cell in before.table.cells if cell.row + cell.rowspan == before.table.n_rows)
        spans = {before.places[cell.col]: cell.colspan for cell in lowest}
        lines_up = all(
            cell.rowspan == 1 and (not cell.text or spans.get(after.places[cell.col], 1) == cell.colspan)
            for cell in after.table.cells
            if cell.row == self.repeated_rows
        )
        return lines_up and rows.is_remainder(self._old_body, self._new_body)
