"""Between a grid of cells and TableMASTER's tokens, both ways."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from edgetab.networks.tablemaster.grammar import CELL_STARTS, Cursor
from edgetab.networks.tablemaster.vocabulary import Role, Vocabulary


class Grid(NamedTuple):
    spans: Array  # they tile a rectangle
    header_rows: int
    starts: Array  # the index of each cell's first token; -1 for a cell that pads a short row


def encode(spans: Array, has_text: Array, header_rows: int) -> tuple[list[str], list[int]]:
    """A table's tokens from <SOS> to <EOS>, and the index of each cell's first token."""
    tokens, starts, current = ["<SOS>", "<thead>" if header_rows else "<tbody>", "<tr>"], [], 0
    for (row, col, end_row, end_col), is_filled in zip(spans.tolist(), has_text.tolist(), strict=True):
        while current < row:
            current += 1
            tokens += ["</tr>", *["</thead>", "<tbody>"] * (current == header_rows), "<tr>"]
        starts.append(len(tokens))
        if sizes := [f' {name}span="{n}"' for name, n in (("row", end_row - row), ("col", end_col - col)) if n > 1]:
            tokens += ["<td", *sizes, ">", "</td>"]
        else:
            tokens.append("<td></td>" if is_filled else "<eb></eb>")
    return [*tokens, "</tr>", "</tbody>", "<EOS>"], starts


def parse(ids: Sequence[int], vocabulary: Vocabulary) -> Grid:
    """The grid of a stream that obeys the grammar, without its <SOS>. Short rows are padded and long spans clipped."""
    cursor, header_rows, cells = Cursor(), 0, []
    for index, token in enumerate(ids):
        role = vocabulary.roles[token]
        cursor = cursor.after(role, vocabulary.spans[token])
        row, col = cursor.row, cursor.cell_col
        if role in CELL_STARTS:
            cells.append([row, col, row + 1, col + 1, index])
        elif role is Role.END_SPANS:
            cells[-1][2:4] = row + max(cursor.rowspan, 1), col + max(cursor.colspan, 1)
        elif role is Role.CLOSE_HEAD:
            header_rows = row
    found = np.array(cells)
    found[:, 2] = found[:, 2].clip(max=cursor.row)
    while (crossing := found[(found[:, 0] < header_rows) & (found[:, 2] > header_rows), 2]).size:
        header_rows = int(crossing.max())  # HTML cannot hold a cell that is in both the head and the body
    return pad(Grid(found[:, :4], header_rows, found[:, 4]))


def pad(grid: Grid) -> Grid:
    """Give every grid cell that no cell covers an empty one."""
    free = np.ones(grid.spans[:, 2:].max(0), bool)
    for row, col, end_row, end_col in grid.spans.tolist():
        free[row:end_row, col:end_col] = False
    gaps = np.argwhere(free)
    spans, starts = np.vstack([grid.spans, np.hstack([gaps, gaps + 1])]), np.r_[grid.starts, np.full(len(gaps), -1)]
    order = np.lexsort((spans[:, 1], spans[:, 0]))
    return Grid(spans[order], grid.header_rows, starts[order])
