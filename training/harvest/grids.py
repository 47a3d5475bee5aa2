"""Turns rules that cross into grids, with merges as they are drawn."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.types import Array, Box
from training.harvest.boxes import linked_groups, union
from training.harvest.rules import Rules

_JOINT_EMS = 0.3  # by which a rule may stop short of another
_DOUBLE_RULE_EMS = 0.5  # closer rules are one boundary
_OPEN_SIDE_EMS = 1.5  # by which rules run past the last one that crosses them, in a table with no frame
_DRAWN_SHARE, _UNDRAWN_SHARE = 0.85, 0.3  # of a cell's side; in between is ambiguous
_MOST_RULES = 1500


@dataclass(frozen=True)
class Grid:
    row_bounds: Array
    col_bounds: Array
    spans: Array  # (row, col, end row, end col) of each cell, in reading order
    ruled_rows: list[bool]
    ruled_cols: list[bool]
    is_clear: bool  # every cell is a rectangle, and every side is drawn whole or not at all

    @property
    def bbox(self) -> Box:
        return self.col_bounds[0], self.row_bounds[0], self.col_bounds[-1], self.row_bounds[-1]

    @property
    def cell_boxes(self) -> Array:
        row, col, end_row, end_col = self.spans.T
        xs, ys = self.col_bounds, self.row_bounds
        return np.stack([xs[col], ys[row], xs[end_col], ys[end_row]], 1)


def find_grids(rules: Rules, font_px: float) -> list[Grid]:
    """Every group of crossing rules that makes more than a frame."""
    n_level, n_plumb = len(rules.level), len(rules.plumb)
    if min(n_level, n_plumb) == 0 or n_level + n_plumb > _MOST_RULES:
        return []
    reach = _JOINT_EMS * font_px
    crossings = _reaches(rules.level, rules.plumb, reach) & _reaches(rules.plumb, rules.level, reach).T
    crossings &= crossings.sum(0) >= 2  # or it is a tick, or the side of a highlight
    links = np.block([[np.zeros((n_level,) * 2, bool), crossings], [crossings.T, np.zeros((n_plumb,) * 2, bool)]])
    groups = (
        Rules(rules.level[group[group < n_level]], rules.plumb[group[group >= n_level] - n_level])
        for group in linked_groups(links)
        if len(group) > 3
    )
    return [grid for group in groups if (grid := _grid_of(group, font_px)) and len(grid.spans) > 1]


def _reaches(rules: Array, across: Array, reach: float) -> Array:
    return (rules[:, 1:2] - reach <= across[:, 0]) & (across[:, 0] <= rules[:, 2:] + reach)


def _grid_of(rules: Rules, font_px: float) -> Grid | None:
    x0, y0, x1, y1 = union(rules.boxes)
    ys, xs = _bounds(rules.level, y0, y1, font_px), _bounds(rules.plumb, x0, x1, font_px)
    if min(len(xs), len(ys)) < 2:
        return None
    level, plumb = _drawn_shares(rules.level, ys, xs, font_px), _drawn_shares(rules.plumb, xs, ys, font_px)
    # Cells are the connected parts of a picture that has a pixel for each slot, side and corner.
    is_open = np.zeros((2 * len(ys) - 1, 2 * len(xs) - 1), np.uint8)
    is_open[1::2, 1::2] = 1
    is_open[2:-1:2, 1::2], is_open[1::2, 2:-1:2] = level[1:-1] < _DRAWN_SHARE, plumb[1:-1].T < _DRAWN_SHARE
    left, top, width, height, area = cv2.connectedComponentsWithStats(is_open, connectivity=4)[2][1:].T
    spans = np.stack([top, left, top + height, left + width], 1) // 2
    rows, cols = np.unique(spans[:, ::2]), np.unique(spans[:, 1::2])
    spans[:, ::2], spans[:, 1::2] = rows.searchsorted(spans[:, ::2]), cols.searchsorted(spans[:, 1::2])
    are_rectangles = (area == width * height - (width // 2) * (height // 2)).all()
    is_clear = are_rectangles and _is_clear(level) and _is_clear(plumb)
    ruled_rows, ruled_cols = ((shares.max(1) >= _DRAWN_SHARE) for shares in (level[rows], plumb[cols]))
    spans = spans[np.lexsort((spans[:, 1], spans[:, 0]))]
    return Grid(ys[rows], xs[cols], spans, ruled_rows.tolist(), ruled_cols.tolist(), bool(is_clear))


def _bounds(rules: Array, start: float, end: float, font_px: float) -> Array:
    """The rules' positions, and `start` and `end` where the table is open."""
    places = np.unique(rules[:, 0])
    clusters = np.split(places, np.flatnonzero(np.diff(places) > _DOUBLE_RULE_EMS * font_px) + 1)
    bounds, overhang = [cluster.mean() for cluster in clusters], _OPEN_SIDE_EMS * font_px
    return np.array([start] * int(bounds[0] - start > overhang) + bounds + [end] * int(end - bounds[-1] > overhang))


def _drawn_shares(rules: Array, bounds: Array, across: Array, font_px: float) -> Array:
    """How much of each boundary is drawn between each two of `across`, leaving out the joints."""
    drawn = np.zeros((len(bounds), int(across[-1]) + 2), bool)
    nearest = np.abs(rules[:, :1] - bounds).argmin(1)
    for bound, (_, start, end) in zip(nearest.tolist(), rules.astype(int).tolist(), strict=True):
        drawn[bound, start:end] = True
    joints = np.minimum(_JOINT_EMS * font_px, np.diff(across) / 3)
    starts, ends = (across[:-1] + joints).astype(int), (across[1:] - joints).astype(int) + 1
    totals = drawn.cumsum(1)
    return (totals[:, ends] - totals[:, starts]) / (ends - starts)


def _is_clear(shares: Array) -> bool:
    """An outer boundary may be missing altogether, or at its first slot, where tables leave a corner open."""
    outer = shares[[0, -1], 1:] >= _DRAWN_SHARE
    is_ambiguous = (shares[1:-1] > _UNDRAWN_SHARE) & (shares[1:-1] < _DRAWN_SHARE)
    return bool(not is_ambiguous.any() and (outer.all(1) | ~outer.any(1)).all())
