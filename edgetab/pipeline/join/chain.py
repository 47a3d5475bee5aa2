"""The parts of one table, a page each, and the whole table that they make."""

from dataclasses import dataclass, replace
from math import prod

from edgetab.core.results import Cell, Place, TableWarning
from edgetab.pipeline.text.joining import join_lines
from edgetab.table import Table


@dataclass(frozen=True)
class Part:
    table: Table
    places: list[int]  # of its columns, among those of the whole table
    repeated_rows: int = 0  # of the header, which are dropped
    starts_mid_row: bool = False

    def rows(self, n_cols: int) -> list[list[str]]:
        """Its text, in the whole table's columns."""
        rows = [[""] * n_cols for _ in range(self.table.n_rows)]
        for cell in self.table.cells:
            rows[cell.row][self.places[cell.col]] = cell.text
        return rows


def build(parts: list[Part], n_cols: int) -> Table:
    """The parts' tables are not changed."""
    first = parts[0].table
    cells: list[Cell] = []
    findings: list[TableWarning] = []
    lowest: dict[int, Cell] = {}  # for each column
    n_rows = 0
    for part in parts:
        shift = n_rows - part.repeated_rows - part.starts_mid_row
        moves: dict[Place, Place] = {}
        for cell in _widened(part, n_cols, None if part.table is first else part.table.page):
            if cell.row < part.repeated_rows:
                continue
            place, cell.row = (cell.row, cell.col), cell.row + shift
            if cell.row < n_rows:
                _mend(kept := lowest[cell.col], cell)
            else:
                cells.append(kept := cell)
                lowest |= dict.fromkeys(range(cell.col, cell.col + cell.colspan), cell)
            moves[place] = kept.row, kept.col
        for finding in part.table.findings:
            places = ((row, part.places[col]) for row, col in finding.cells)
            findings.append(finding._replace(cells=tuple(moves[place] for place in places if place in moves)))
        n_rows = part.table.n_rows + shift
    return replace(
        first,
        n_rows=n_rows,
        n_cols=n_cols,
        cells=cells,
        confidence=round(prod(part.table.confidence for part in parts), 4) if len(parts) > 1 else first.confidence,
        outside_words=[word for part in parts for word in part.table.outside_words],
        notes=list(dict.fromkeys(note for part in parts for note in part.table.notes)),
        findings=findings,
        surroundings=first.surroundings if len(parts) == 1 else None,
    )


def _widened(part: Part, n_cols: int, page: int | None) -> list[Cell]:
    """Copies of its cells in reading order, with an empty one of no width for each that its page lacks."""
    cells = []
    for cell in part.table.cells:
        end = cell.col + cell.colspan
        col, last = part.places[cell.col], part.places[end - 1]
        cells.append(replace(cell, col=col, colspan=last + 1 - col, page=cell.page or page))
        x0, y0, x1, y1 = cell.bbox
        gaps = [(gap, x0) for gap in range(col if cell.col == 0 else 0)]
        gaps += [(gap, x1) for gap in range(last + 1, part.places[end] if end < len(part.places) else n_cols)]
        for row in range(cell.row, cell.row + cell.rowspan):
            cells += [Cell(row, gap, 1, 1, (x, y0, x, y1), page=cell.page or page) for gap, x in gaps]
    return sorted(cells, key=lambda cell: (cell.row, cell.col))


def _mend(upper: Cell, lower: Cell) -> None:
    """A cell keeps the box in which its text starts."""
    if lower.text:
        if not upper.text:
            upper.bbox, upper.outline, upper.page = lower.bbox, lower.outline, lower.page
        upper.text, upper.confidence = join_lines([upper.text, lower.text]), min(upper.confidence, lower.confidence)
