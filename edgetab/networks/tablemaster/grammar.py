"""Which token may come next, and which grid cell it would fill."""

from typing import NamedTuple

from edgetab.networks.tablemaster.vocabulary import Role

CELL_STARTS = frozenset({Role.CELL, Role.EMPTY_CELL, Role.OPEN_CELL})
_SPANS = frozenset({Role.ROWSPAN, Role.COLSPAN})
_IN_ROW = CELL_STARTS | {Role.CLOSE_ROW}
_FOLLOWERS = {
    Role.START: {Role.OPEN_HEAD, Role.OPEN_BODY},
    Role.OPEN_HEAD: {Role.OPEN_ROW},
    Role.CLOSE_HEAD: {Role.OPEN_BODY},
    Role.OPEN_BODY: {Role.OPEN_ROW, Role.CLOSE_BODY},
    Role.CLOSE_BODY: {Role.END},
    Role.OPEN_ROW: _IN_ROW,
    Role.CLOSE_ROW: {Role.OPEN_ROW, Role.CLOSE_HEAD, Role.CLOSE_BODY},
    Role.CELL: _IN_ROW,
    Role.EMPTY_CELL: _IN_ROW | _SPANS,  # upstream's labels give an empty cell its spans this way
    Role.OPEN_CELL: _SPANS,
    Role.ROWSPAN: _SPANS | {Role.END_SPANS},
    Role.COLSPAN: _SPANS | {Role.END_SPANS},
    Role.END_SPANS: {Role.CLOSE_CELL},
    Role.CLOSE_CELL: _IN_ROW,
    Role.END: set(),
}


class Cursor(NamedTuple):
    """Where a token stream stands. Immutable, so a draft can run ahead of the accepted tokens.

    `allows` lets rows differ in length, since forcing the first one's width on the rest would spread an error.
    """

    last: Role = Role.START
    in_head: bool = False
    row: int = 0
    col: int = 0  # the grid cell of the cell being written, or else the next free one
    cell_col: int = 0  # the latest cell; a span of 0 has not been given
    rowspan: int = 0
    colspan: int = 0
    taken_until: tuple[int, ...] = ()  # per column, the first row that no earlier cell reaches

    def allows(self, role: Role, span: int) -> bool:
        if role not in _FOLLOWERS[self.last]:
            return False
        match role:
            case Role.CLOSE_ROW:
                return self.col > 0
            case Role.CLOSE_HEAD:
                return self.in_head
            case Role.CLOSE_BODY:
                return not self.in_head and self.row > 0
            case Role.ROWSPAN:
                return not self.rowspan
            case Role.COLSPAN:
                beside = self.taken_until[self.cell_col + 1 : self.cell_col + span]
                return not self.colspan and all(until <= self.row for until in beside)
        return True

    def fits(self, role: Role, span: int, shape: tuple[int, int]) -> bool:
        """Whether a table of exactly these rows and columns can still be finished."""
        rows_left, cols_left = shape[0] - self.row, shape[1] - self.col
        match role:
            case Role.CELL | Role.EMPTY_CELL:
                return cols_left > 0
            case Role.OPEN_CELL:
                is_blocked = any(until > self.row for until in self.taken_until[self.col + 1 : self.col + 2])
                return cols_left > 0 and (rows_left > 1 or (cols_left > 1 and not is_blocked))
            case Role.ROWSPAN:
                return span <= rows_left
            case Role.COLSPAN:
                return self.cell_col + span <= shape[1]
            case Role.CLOSE_ROW:
                return cols_left <= 0
            case Role.OPEN_ROW:
                return rows_left > 0
            case Role.CLOSE_BODY:
                return rows_left <= 0
        return True

    def after(self, role: Role, span: int) -> "Cursor":
        _, in_head, row, col, cell_col, rowspan, colspan, taken_until = self
        if role in CELL_STARTS:
            cell_col, rowspan, colspan = col, 0, 0
        elif role is Role.ROWSPAN:
            col, rowspan = cell_col, span
        elif role is Role.COLSPAN:
            col, colspan = cell_col, span
        elif role is Role.CLOSE_ROW:
            row, col = row + 1, 0
        elif role in (Role.OPEN_HEAD, Role.CLOSE_HEAD):
            in_head = role is Role.OPEN_HEAD
        if role in (Role.CELL, Role.EMPTY_CELL, Role.END_SPANS):
            col = cell_col + max(colspan, 1)
            taken_until = (*taken_until[:cell_col], *[row + max(rowspan, 1)] * (col - cell_col), *taken_until[col:])
        if role not in _SPANS and role is not Role.OPEN_CELL:
            while col < len(taken_until) and taken_until[col] > row:
                col += 1
        return Cursor(role, in_head, row, col, cell_col, rowspan, colspan, taken_until)
