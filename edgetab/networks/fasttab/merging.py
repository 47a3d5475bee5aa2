"""From each grid cell's logits to rectangles that tile the grid."""

import numpy as np

from edgetab.core.types import Array
from edgetab.networks.fasttab.boundaries import Boundaries

JOINS_LEFT, JOINS_UP, HAS_TEXT, IN_HEADER = range(4)
SLIVER_PX = 7.5  # too narrow for a letter and its padding


def drop_hollow_lines(lines: Boundaries, cell_logits: Array, axis: int, least_loss: float) -> Boundaries:
    """Join to its neighbour each uncertain row (axis 0) or column that is a sliver, or has no text of its own."""
    if lines.losses.max() < least_loss:
        return lines
    joins = cell_logits[..., (JOINS_UP, JOINS_LEFT)[axis]].swapaxes(0, axis) > 0
    joins[0] = False
    is_own = ~joins & ~np.roll(joins, -1, 0) & (cell_logits[..., HAS_TEXT].swapaxes(0, axis) > 0)
    is_sliver = np.diff(lines.positions) < SLIVER_PX
    hollow = np.flatnonzero((~is_own.any(1) | is_sliver) & (lines.losses >= least_loss))
    if not 0 < len(hollow) < len(lines.losses):
        return lines
    # It goes with the neighbour that more of its grid cells are merged with.
    cuts = [n + (n == 0 or (n + 1 < len(joins) and joins[n + 1].sum() > joins[n].sum())) for n in hollow]
    return lines.without(np.array(cuts))


def merge(cell_logits: Array) -> Array:
    """(row, col, end row, end col) of each cell in reading order: the best rectangle at each free grid cell."""
    left, up = cell_logits[..., JOINS_LEFT], cell_logits[..., JOINS_UP]
    n_rows, n_cols = left.shape
    rows, cols = np.indices((n_rows, n_cols))
    spans = np.stack([rows, cols, rows + 1, cols + 1], 2)
    grows = np.zeros((n_rows, n_cols), bool)
    grows[:, :-1] = left[:, 1:] > 0
    grows[:-1] |= up[1:] > 0
    covered = np.zeros((n_rows, n_cols), bool)
    for row, col in np.argwhere(grows).tolist():
        if covered[row, col]:
            continue
        end_row, end_col = row + 1, col + 1
        while end_col < n_cols and not covered[row, end_col] and left[row, end_col] > 0:
            end_col += 1
        while (
            end_row < n_rows and up[end_row, col:end_col].sum() + left[end_row, col + 1 : end_col].clip(max=0).sum() > 0
        ):
            end_row += 1
        covered[row:end_row, col:end_col] = True
        covered[row, col] = False
        spans[row, col, 2:] = end_row, end_col
    return spans[~covered]


def header_depth(cell_logits: Array, spans: Array) -> int:
    """The best-scoring number of header rows that cuts through no cell and leaves a body."""
    scores = np.concatenate([[0], cell_logits[:-1, :, IN_HEADER].mean(1).cumsum()])
    for row, _, end_row, _ in spans[spans[:, 2] - spans[:, 0] > 1].tolist():
        scores[row + 1 : end_row] = -np.inf
    return int(scores.argmax())
