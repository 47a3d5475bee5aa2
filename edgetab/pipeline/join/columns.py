"""Finds which column on one page is which on another. An empty column leaves no trace, so some may be missing."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from edgetab.core.results import TableData
from edgetab.core.types import Array

_COLUMN_DRIFT = 0.06  # of the table's width
_UPRIGHT_COSINE = 0.99
_LEAST_KEPT_SHARE = 0.5  # of the columns, on a page that lacks some
_COVERED_SHARE = 0.75  # of a column's width


def is_upright(table: TableData) -> bool:
    return bool(_row_direction(table)[0] > _UPRIGHT_COSINE)


def column_edges(table: TableData) -> Array:
    """The `n_cols + 1` boundaries, measured along the rows of a tilted table, and across the page for the rest."""
    edges = np.full(table.n_cols + 1, np.nan)
    along = np.array([1.0, 0.0]) if is_upright(table) else _row_direction(table)
    last = {cell.col: cell for cell in table.cells[: len(table.cells) // 2 + table.n_cols]}  # halfway down
    for col, cell in ({cell.col: cell for cell in table.cells} | last).items():
        xs = np.array(cell.polygon) @ along
        edges[col] = xs.min()
        if col + cell.colspan == table.n_cols:
            edges[-1] = xs.max()
    known = np.flatnonzero(np.isfinite(edges))
    return np.asarray(np.interp(range(len(edges)), known, edges[known]))


def match_columns(table: TableData, wider: TableData) -> list[int] | None:
    """For each of the table's columns, its place among those of `wider`, which has at least as many."""
    if table.n_cols < max(_LEAST_KEPT_SHARE * wider.n_cols, min(wider.n_cols, 2)):
        return None
    target = column_edges(wider)
    slack = _COLUMN_DRIFT * (target[-1] - target[0])
    for edges in _placings(column_edges(table), target, slack):
        if len(edges) == len(target) and np.abs(edges - target).max() <= slack:
            return list(range(table.n_cols))
        places = (
            _by_text(edges, table.surroundings.text_centres, target) if table.surroundings else _by_area(edges, target)
        )
        if places and places[0] >= 0 and places[-1] < wider.n_cols and all(a < b for a, b in pairwise(places)):
            return places
    return None


def _row_direction(table: TableData) -> Array:
    direction = np.subtract(table.cells[0].polygon[1], table.cells[0].polygon[0])
    return np.asarray(direction / length if (length := np.hypot(*direction)) else [1.0, 0.0])


def _placings(edges: Array, target: Array, slack: float) -> Iterator[Array]:
    """The edges where they may lie on the other page, which may be shifted or, in a photo, of another size."""
    stretched = np.interp(edges, edges[[0, -1]], target[[0, -1]])
    if abs(np.ptp(edges) - np.ptp(target)) <= slack:
        yield stretched
        return
    if len(edges) == len(target) and np.abs(stretched - target).max() <= slack:
        yield stretched
    if abs(edges[0] - target[0]) <= slack or abs(edges[-1] - target[-1]) <= slack:  # it lacks an outer column
        yield edges


def _by_text(edges: Array, centres: tuple[float, ...], target: Array) -> list[int] | None:
    if len(centres) != len(edges) - 1:  # the caller has changed the grid
        return _by_area(edges, target)
    return list((target.searchsorted(edges[:-1] + np.diff(edges) * centres) - 1).tolist())


def _by_area(edges: Array, target: Array) -> list[int] | None:
    """None if a column covers two, since its text could lie in either."""
    overlaps = np.minimum(edges[1:, None], target[1:]) - np.maximum(edges[:-1, None], target[:-1])
    is_covered = overlaps >= _COVERED_SHARE * np.diff(target)
    return list(is_covered.argmax(1).tolist()) if (is_covered.sum(1) == 1).all() else None
