"""Where a table's rules are all drawn, the grid is what is drawn. FastTab's structure tells whether they all are."""

import logging
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.lattice import Lattice, find_lattice
from edgetab.core.structure import TableStructure, cell_index_map
from edgetab.core.types import Array
from edgetab.networks.fasttab.merging import merge

_MOST_UNRULED_SHARE = 1 / 3  # of the drawn rows or columns: FastTab may see so many more, and be overruled
_LEAST_STACKED_TEXTS = 3  # fewer, one above another in one enclosure, are the lines of one cell
_DRAWN_CONFIDENCE = 0.9  # the least for a cell of such a grid
_HALF_LETTER_EMS = 0.35
_OVERHANG_EMS = 1  # by which text may pass its column
_log = logging.getLogger(__name__)

type Grid = Lattice | TableStructure


def as_drawn(structure: TableStructure, crop: Crop) -> TableStructure:
    lattice = find_lattice(crop.grey, crop.font_px, structure.ys, structure.xs)
    if lattice is None or (lattice := _within(lattice, structure)) is None:
        return structure
    lines = structure.line_mask.boxes()
    if not _parts_all_text(lattice, structure, _centres(lines[is_inside_grid(structure, _centres(lines))])):
        return structure
    lines = lines[is_inside_grid(lattice, _centres(lines))]
    middles = [(bounds[:-1] + bounds[1:]) / 2 for bounds in (lattice.ys, lattice.xs)]
    cells = structure.cell_map()[np.ix_(_index(structure.ys, middles[0]), _index(structure.xs, middles[1]))]
    if (spans := _spans(lattice, cells, lines, crop.font_px)) is None:
        return structure
    if np.array_equal(spans, structure.spans):
        return replace(structure, cell_confidences=structure.cell_confidences.clip(min=_DRAWN_CONFIDENCE))
    has_text = np.bincount(cell_index_map(spans)[_places(lattice, _centres(lines))], minlength=len(spans)) > 0
    confidences = structure.cell_confidences[cells[spans[:, 0], spans[:, 1]]].clip(min=_DRAWN_CONFIDENCE)
    header_rows = _whole_rows(spans, int((middles[0] < structure.ys[structure.header_rows]).sum())) % len(cells)
    rows, cols = np.unique(spans[:, ::2]), np.unique(spans[:, 1::2])  # without boundaries at which no cell ends
    spans[:, ::2], spans[:, 1::2] = rows.searchsorted(spans[:, ::2]), cols.searchsorted(spans[:, 1::2])
    _log.debug("took the grid from the rules: %d x %d, not %d x %d", *spans[:, 2:].max(0), *structure.shape)
    return replace(
        structure,
        ys=lattice.ys[rows],
        xs=lattice.xs[cols],
        spans=spans,
        has_text=has_text,
        header_rows=int(rows.searchsorted(header_rows)),
        cell_confidences=confidences,
    )


def _within(lattice: Lattice, structure: TableStructure) -> Lattice | None:
    """Rules may run on past the table: around its title, or across a spreadsheet."""
    rows, cols = (
        np.flatnonzero(np.minimum(own[1:], found[-1]) - np.maximum(own[:-1], found[0]) > np.diff(own) / 4)
        for own, found in ((lattice.ys, structure.ys), (lattice.xs, structure.xs))
    )
    if min(len(rows), len(cols)) < 2:
        return None
    ys, xs = lattice.ys[rows[0] : rows[-1] + 2], lattice.xs[cols[0] : cols[-1] + 2]
    return Lattice(ys, xs, lattice.is_ruled[np.ix_(rows, cols)], lattice.is_open[np.ix_(rows, cols)])


def _parts_all_text(lattice: Lattice, structure: TableStructure, points: Array) -> bool:
    """Not if FastTab finds rows or columns of text outside the rules, or between them. `points` are lines' centres."""
    cells, is_inside = structure.cell_map()[_places(structure, points)], is_inside_grid(lattice, points)
    outer_rows = structure.spans[np.unique(cells[~is_inside]), 0]  # a row with one text is a title or a note
    is_beside = ~is_inside & (points[:, 1] > lattice.ys[0]) & (points[:, 1] < lattice.ys[-1])
    if is_beside.any() or len(np.unique(outer_rows)) < len(outer_rows):
        return False
    spans, is_body = structure.spans[cells], structure.spans[cells, 0] >= structure.header_rows
    for axis, drawn in enumerate(_places(lattice, points)):
        is_own = is_inside & (is_body | (axis == 1)) & (spans[:, axis + 2] - spans[:, axis] == 1)
        texts = set(zip(*(part[is_own].tolist() for part in (drawn, spans[:, axis], spans[:, 1 - axis])), strict=True))
        counts = Counter((drawn_line, found_line) for drawn_line, found_line, _ in texts)
        full = [line for (line, _), count in counts.items() if count > max(structure.shape[1 - axis] / 2, 1)]
        unruled = len(counts) - len({line for line, _ in counts})
        if len(set(full)) < len(full) or unruled > _MOST_UNRULED_SHARE * lattice.is_open.shape[axis]:
            return False
    return True


def _spans(lattice: Lattice, cells: Array, lines: Array, em: float) -> Array | None:
    """Each enclosure is a cell, unless it holds several texts apart, as a band of headings without rules does.

    `cells` are FastTab's, for each grid cell of the lattice. None if a row of letters was taken for a rule.
    """
    rows, cols = _places(lattice, _centres(lines))
    to_middles = np.abs(lattice.ys[:-1] - _centres(lines)[:, 1:])
    if (lattice.is_ruled[:, cols, 1].T & (to_middles < _HALF_LETTER_EMS * em)).any():
        return None
    joins = np.zeros(lattice.is_open.shape, bool)
    joins[:, 1:, 0], joins[1:, :, 1] = cells[:, 1:] == cells[:, :-1], cells[1:] == cells[:-1]
    inner = lines + _OVERHANG_EMS * em * np.array([1, 0, -1, 0])
    firsts, lasts = np.transpose(_places(lattice, inner[:, :2])), np.transpose(_places(lattice, inner[:, 2:]))
    for (row, col), (last_row, last_col) in np.stack([firsts, lasts], 1)[(firsts < lasts).any(1)].tolist():
        joins[row : last_row + 1, col + 1 : last_col + 1, 0] = True
        joins[row + 1 : last_row + 1, col : last_col + 1, 1] = True
    joins &= ~lattice.is_ruled
    parts, enclosures = merge(joins - 0.5), _enclosures(joins | lattice.is_open)
    texts = parts[np.unique(cell_index_map(parts)[rows, cols])]
    is_whole, holders = np.ones(enclosures.shape, bool), enclosures[texts[:, 0], texts[:, 1]]
    for enclosure in np.flatnonzero(np.bincount(holders) > 1).tolist():
        own = texts[holders == enclosure]
        if own[:, 1].max() >= own[:, 3].min() or len(own) >= _LEAST_STACKED_TEXTS:
            is_whole &= enclosures != enclosure
    return merge((joins | (lattice.is_open & is_whole[..., None])) - 0.5)


def _enclosures(is_open: Array) -> Array:
    """A number for each grid cell, which it shares with all that it can reach through open sides."""
    maze = np.zeros(np.multiply(is_open.shape[:2], 2) - 1, np.uint8)
    maze[::2, ::2], maze[::2, 1::2], maze[1::2, ::2] = 1, is_open[:, 1:, 0], is_open[1:, :, 1]
    return np.asarray(cv2.connectedComponents(maze, connectivity=4)[1][::2, ::2])


def _whole_rows(spans: Array, count: int) -> int:
    """The least number of top rows, from `count` up, that cuts through no cell."""
    while (is_cut := (spans[:, 0] < count) & (spans[:, 2] > count)).any():
        count = int(spans[is_cut, 2].max())
    return count


def _centres(boxes: Array) -> Array:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def _index(bounds: Array, positions: Array) -> Array:
    return np.asarray(bounds[1:-1].searchsorted(positions))


def _places(grid: Grid, points: Array) -> tuple[Array, Array]:
    """The nearest row and column for each point."""
    return _index(grid.ys, points[:, 1]), _index(grid.xs, points[:, 0])


def is_inside_grid(grid: Grid, points: Array) -> Array:
    return np.asarray(((points > (grid.xs[0], grid.ys[0])) & (points < (grid.xs[-1], grid.ys[-1]))).all(1))
