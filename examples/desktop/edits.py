"""The corrections. Each returns a new draft whose cells still tile its grid. Axis 0 is rows, and axis 1 is columns."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import pairwise, product

import numpy as np

from edgetab.core.types import Array

from .dividing import divide_text
from .document import Picture
from .draft import Draft, DraftCell, Span
from .mesh import Straightened, lines_at, straighten

_DIVIDED = ("divided_text", "This text was shared out when its cell was split. Check where it was cut.")
_LEAST_SHARE = 0.02  # of a row or column, on each side of a cut
_LINES = ("row", "column")


class Refused(Exception):
    """An edit makes no sense here. The message says what would."""


def set_text(draft: Draft, span: Span, text: str) -> Draft:
    cells = (DraftCell(cell.span, text) if cell.span.overlaps(span) else cell for cell in draft.cells)
    return _revised(draft, cells)


def accept(draft: Draft, span: Span) -> Draft:
    warnings = [(warning.kind, set(warning.cells)) for warning in draft.table.warnings]

    def accepted(cell: DraftCell) -> DraftCell:
        kinds = frozenset(kind for kind, places in warnings if cell.place in places)
        return DraftCell(cell.span, cell.text, accepted_kinds=kinds)

    return _revised(draft, (accepted(cell) if cell.span.overlaps(span) else cell for cell in draft.cells))


def end_header(draft: Draft, span: Span) -> Draft:
    """The header ends with the span's last row or, if it did already, there is none."""
    return _revised(draft, draft.cells, header_rows=0 if draft.header_rows == span.end_row else span.end_row)


def merge_cells(draft: Draft, span: Span) -> Draft:
    if sum(cell.span.overlaps(span) for cell in draft.cells) < 2:
        raise Refused("Choose two or more cells to merge.")
    return _without_unused_lines(_revised(draft, _united(list(draft.cells), span)))


def merge_lines(draft: Draft, span: Span, axis: int) -> Draft:
    """The span's rows or columns become one. A single one joins the one before it."""
    start, end = span.along(axis)
    if (start := min(start, end - 2)) < 0:
        raise Refused(f"Choose the {_LINES[axis]}s to merge, or one that should join the one before it.")
    cells = list(draft.cells)
    for across in range(draft.shape[1 - axis]):
        cells = _united(cells, span.moved(axis, start, end).moved(1 - axis, across, across + 1))
    return _without_unused_lines(_revised(draft, cells))


def split_cells(draft: Draft, span: Span, picture: Picture) -> Draft:
    """Each merged cell in the span becomes the grid cells that it covers."""
    flat = straighten(draft.mesh, picture)
    cells = []
    for cell in draft.cells:
        row, col, end_row, end_col = cell.span
        is_chosen = cell.span.overlaps(span) and (end_row - row) * (end_col - col) > 1
        cells += _divided(cell, flat, range(row, end_row + 1), range(col, end_col + 1)) if is_chosen else [cell]
    if len(cells) == len(draft.cells):
        raise Refused("Choose a merged cell to split. To cut any other, split its row or column.")
    return _revised(draft, cells)


def split_line(draft: Draft, axis: int, position: float, picture: Picture) -> Draft:
    """Cuts at a fractional row or column. Cells that were merged over that one stay whole."""
    line = int(position)
    if not _LEAST_SHARE < position - line < 1 - _LEAST_SHARE:
        raise Refused(f"There is a boundary there already. Click inside a {_LINES[axis]}.")
    mesh = lines_at(draft.mesh, axis, sorted([*range(draft.shape[axis] + 1), position]))
    flat = straighten(mesh, picture)
    cells = []
    for cell in draft.cells:
        start, end = cell.span.along(axis)
        moved = replace(cell, span=cell.span.moved(axis, start + (start > line), end + (end > line)))
        if (start, end) == (line, line + 1):
            cut, uncut = (line, line + 1, line + 2), cell.span.along(1 - axis)
            cells += _divided(moved, flat, uncut, cut) if axis else _divided(moved, flat, cut, uncut)
        else:
            cells.append(moved)
    return _revised(draft, cells, mesh, draft.header_rows + (axis == 0 and line < draft.header_rows))


def delete_lines(draft: Draft, span: Span, axis: int) -> Draft:
    """Only at the table's edge: print that is left inside it would make a false label."""
    (start, end), count, name = span.along(axis), draft.shape[axis], _LINES[axis]
    if end - start == count:
        raise Refused(f"That is every {name}. Remove the table instead.")
    if start > 0 and end < count:
        raise Refused(f"Only {name}s at the table's edge can be deleted. Merge this one with its neighbour instead.")
    kept = np.arange(end, count + 1) if start == 0 else np.arange(start + 1)
    return _without_unused_lines(_keeping(draft, axis, kept))


def _revised(
    draft: Draft, cells: Iterable[DraftCell], mesh: Array | None = None, header_rows: int | None = None
) -> Draft:
    return replace(
        draft,
        cells=tuple(sorted(cells, key=lambda cell: cell.span)),
        mesh=draft.mesh if mesh is None else mesh,
        header_rows=draft.header_rows if header_rows is None else header_rows,
        is_corrected=True,
    )


def _united(cells: list[DraftCell], span: Span) -> list[DraftCell]:
    """With one cell in place of all that the span touches. It grows until it cuts through none."""
    while True:
        parts = sorted((cell for cell in cells if cell.span.overlaps(span)), key=lambda cell: cell.span)
        if len(parts) == 1:
            return cells
        if (grown := reduce(Span.joined, (part.span for part in parts))) == span:
            break
        span = grown
    whole = DraftCell(
        span,
        " ".join(part.text for part in parts if part.text),
        min(part.confidence for part in parts),
        tuple(dict.fromkeys(reason for part in parts for reason in part.reasons)),
    )
    return [whole, *(cell for cell in cells if not cell.span.overlaps(span))]


def _divided(cell: DraftCell, flat: Straightened, rows: Iterable[int], cols: Iterable[int]) -> list[DraftCell]:
    """`rows` and `cols` are the boundaries to cut along, with the cell's own."""
    rows, cols = list(rows), list(cols)
    texts = divide_text(cell.text, flat.pixels, flat.ys[rows], flat.xs[cols])
    is_cut = sum(map(bool, texts)) > 1
    reasons = tuple(dict.fromkeys(cell.reasons + (_DIVIDED,) * is_cut))
    spans = (
        Span(row, col, end_row, end_col) for (row, end_row), (col, end_col) in product(pairwise(rows), pairwise(cols))
    )
    return [
        DraftCell(span, text, cell.confidence, reasons if text or not cell.text else ())
        for span, text in zip(spans, texts, strict=True)
    ]


def _without_unused_lines(draft: Draft) -> Draft:
    for axis in (0, 1):
        draft = _keeping(draft, axis, np.unique([cell.span.along(axis) for cell in draft.cells]))
    return draft


def _keeping(draft: Draft, axis: int, boundaries: Array) -> Draft:
    """With only these boundaries. Cells that lie beyond them go."""
    renumbered = boundaries.searchsorted(np.arange(draft.shape[axis] + 1)).clip(max=len(boundaries) - 1).tolist()
    cells = []
    for cell in draft.cells:
        start, end = (renumbered[boundary] for boundary in cell.span.along(axis))
        if start < end:
            cells.append(replace(cell, span=cell.span.moved(axis, start, end)))
    header_rows = draft.header_rows if axis else renumbered[draft.header_rows]
    return _revised(draft, cells, draft.mesh.take(boundaries, axis), header_rows)
