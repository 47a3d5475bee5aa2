"""A table under correction. It never changes, so undo only has to keep the earlier one."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

import edgetab
from edgetab.core.results import Place
from edgetab.core.types import Array, Box

from .mesh import mesh_of

type Reason = tuple[str, str]  # a warning's kind and message


class Span(NamedTuple):
    """A block of grid cells. The ends lie just past it."""

    row: int
    col: int
    end_row: int
    end_col: int

    def along(self, axis: int) -> tuple[int, int]:
        return self[axis], self[axis + 2]

    def moved(self, axis: int, start: int, end: int) -> "Span":
        return Span(self.row, start, self.end_row, end) if axis else Span(start, self.col, end, self.end_col)

    def overlaps(self, other: "Span") -> bool:
        return all(self[axis] < other[axis + 2] and other[axis] < self[axis + 2] for axis in (0, 1))

    def joined(self, other: "Span") -> "Span":
        return Span._make([*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:])])


@dataclass(frozen=True)
class DraftCell:
    span: Span
    text: str = ""
    confidence: float = 1.0
    reasons: tuple[Reason, ...] = ()  # kept with the cell, so that warnings follow it when rows move
    accepted_kinds: frozenset[str] = frozenset()  # of warning, so that a later one of another kind still shows

    @property
    def place(self) -> Place:
        return self.span.row, self.span.col


@dataclass(frozen=True, eq=False)
class Draft:
    original: edgetab.Table
    number: int  # among its page's tables
    mesh: Array
    cells: tuple[DraftCell, ...]  # in reading order
    header_rows: int
    is_corrected: bool = False

    @classmethod
    def of(cls, table: edgetab.Table, number: int) -> Self:
        reasons = defaultdict(list)
        for finding in table.findings:
            for place in finding.cells:
                reasons[place].append((finding.kind, finding.message))
        cells = (
            DraftCell(
                Span(cell.row, cell.col, cell.row + cell.rowspan, cell.col + cell.colspan),
                cell.text,
                cell.confidence,
                tuple(reasons[cell.row, cell.col]),
            )
            for cell in table.cells
        )
        return cls(table, number, mesh_of(table), tuple(cells), table.header_rows)

    @property
    def page(self) -> int:
        return self.original.page

    @property
    def key(self) -> tuple[int, int]:
        """The same for every version of a table."""
        return self.page, self.number

    @property
    def shape(self) -> tuple[int, int]:
        return self.mesh.shape[0] - 1, self.mesh.shape[1] - 1

    @cached_property
    def cell_at(self) -> dict[Place, DraftCell]:
        """The cell that covers each grid cell."""
        return {
            (row, col): cell
            for cell in self.cells
            for row in range(*cell.span.along(0))
            for col in range(*cell.span.along(1))
        }

    @cached_property
    def doubts(self) -> dict[Place, list[str]]:
        """The warnings' messages for each cell that has not been accepted, in reading order."""
        messages = defaultdict(list)
        for warning in self.table.warnings:
            for place in warning.cells:
                if warning.kind not in (cell := self.cell_at[place]).accepted_kinds:
                    messages[cell.place].append(warning.message)
        return dict(sorted(messages.items()))

    @property
    def general_doubts(self) -> list[str]:
        """The messages that concern the whole table."""
        return [finding.message for finding in self.original.findings if not finding.cells]

    @cached_property
    def table(self) -> edgetab.Table:
        if not self.is_corrected:
            return self.original
        places = defaultdict(list)
        for cell in self.cells:
            for reason in cell.reasons:
                places[reason].append(cell.place)
        findings = [finding for finding in self.original.findings if not finding.cells]
        findings += [edgetab.TableWarning(*reason, tuple(cells)) for reason, cells in places.items()]
        return replace(
            self.original,
            n_rows=self.shape[0],
            n_cols=self.shape[1],
            header_rows=self.header_rows,
            bbox=_box_around(self.mesh.reshape(-1, 2)),
            cells=list(map(self._as_cell, self.cells)),
            findings=findings,
        )

    def outline(self, span: Span) -> Array:
        """Along the top and back along the bottom, as in `Cell.polygon`."""
        columns = slice(span.col, span.end_col + 1)
        return np.concatenate([self.mesh[span.row, columns], self.mesh[span.end_row, columns][::-1]])

    def _as_cell(self, cell: DraftCell) -> edgetab.Cell:
        row, col, end_row, end_col = cell.span
        points = self.outline(cell.span).round(2)
        outline = tuple((x, y) for x, y in points.tolist()) if self.original.cells[0].outline else None
        box = _box_around(points)
        return edgetab.Cell(row, col, end_row - row, end_col - col, box, cell.text, cell.confidence, outline)


def _box_around(points: Array) -> Box:
    (x0, y0), (x1, y1) = points.min(0).round(2).tolist(), points.max(0).round(2).tolist()
    return x0, y0, x1, y1
