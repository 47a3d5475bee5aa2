"""Where a table's grid lies on its page, however it is turned or bent.

A mesh is an array of (rows + 1) x (columns + 1) points. Axis 0 is rows, and axis 1 is columns.
"""

from typing import NamedTuple

import cv2
import numpy as np

import edgetab
from edgetab.core.types import Array, Pixels

from .document import Picture

MARGIN_PX = 12  # so that a straightened table keeps its outer rules


class Straightened(NamedTuple):
    pixels: Pixels
    ys: Array  # the boundaries of the rows, in whole pixels
    xs: Array


def mesh_of(table: edgetab.Table) -> Array:
    mesh = np.full((table.n_rows + 1, table.n_cols + 1, 2), np.nan)
    quads = [_quad(cell) for cell in table.cells]
    sizes = np.full(table.n_rows, np.inf), np.full(table.n_cols, np.inf)
    for cell, quad in zip(table.cells, quads, strict=True):
        mesh[np.ix_([cell.row, cell.row + cell.rowspan], [cell.col, cell.col + cell.colspan])] = quad
    # The narrowest cell over a row or a column knows its size best, so it is written last.
    for axis, side in enumerate(((1, 0), (0, 1))):
        extents = [((cell.row, cell.rowspan), (cell.col, cell.colspan))[axis] for cell in table.cells]
        for (start, span), quad in sorted(zip(extents, quads, strict=True), key=lambda pair: -pair[0][1]):
            sizes[axis][start : start + span] = max(float(np.linalg.norm(quad[side] - quad[0, 0])), 1e-3) / span
    for cell, quad in zip(table.cells, quads, strict=True):
        if cell.rowspan * cell.colspan > 1:
            down = _shares(sizes[0][cell.row : cell.row + cell.rowspan])
            across = _shares(sizes[1][cell.col : cell.col + cell.colspan])
            hidden = mesh[cell.row : cell.row + cell.rowspan + 1, cell.col : cell.col + cell.colspan + 1]
            np.copyto(hidden, lines_at(lines_at(quad, 0, down), 1, across), where=np.isnan(hidden))
    return mesh


def lines_at(mesh: Array, axis: int, positions: Array | list[float]) -> Array:
    """The lines at fractional rows or columns: 2.5 is the middle of the third. They may lie beyond the mesh."""
    before = np.floor(positions).astype(int).clip(0, mesh.shape[axis] - 2)
    shares = np.expand_dims(np.subtract(positions, before), (1 - axis, 2)).astype(mesh.dtype)
    return mesh.take(before, axis) * (1 - shares) + mesh.take(before + 1, axis) * shares


def locate(mesh: Array, x: float, y: float) -> tuple[float, float] | None:
    """The fractional row and column at a point, or None outside the table."""
    corners = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]])
    edges, reach = np.roll(corners, -1, 0) - corners, (x, y) - corners
    lengths = np.linalg.norm(edges, axis=-1).clip(1e-9)
    distances = (edges[..., 0] * reach[..., 1] - edges[..., 1] * reach[..., 0]) / lengths
    if not len(found := np.argwhere((distances >= 0).all(0) & (distances[1:3] > 0).all(0))):
        return None
    row, col = found[0]
    top, right, bottom, left = distances[:, row, col]
    return float(row + top / (top + bottom)), float(col + left / (left + right))


def straighten(mesh: Array, picture: Picture) -> Straightened:
    """The table cut from its page, upright and flat."""
    points = (mesh * picture.scale).round().astype(np.float32)  # so that a level table is copied, not resampled
    bounds = []
    for axis in (0, 1):
        sizes = np.linalg.norm(np.diff(points, axis=axis), axis=2).mean(1 - axis).round().clip(1).astype(int)
        bounds.append(MARGIN_PX + np.r_[0, sizes.cumsum()])
    for axis, edges in enumerate(bounds):
        centres = np.arange(edges[-1] + MARGIN_PX) + 0.5
        line = (edges.searchsorted(centres) - 1).clip(0, len(edges) - 2)
        points = lines_at(points, axis, line + (centres - edges[line]) / np.diff(edges)[line])
    pixels = cv2.remap(picture.pixels, points - 0.5, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Straightened(pixels, *bounds)


def _quad(cell: edgetab.Cell) -> Array:
    """A cell's corners, as a mesh. The first half of its polygon runs along its top."""
    polygon, half = cell.polygon, len(cell.polygon) // 2
    return np.array([[polygon[0], polygon[half - 1]], [polygon[-1], polygon[half]]], float)


def _shares(sizes: Array) -> Array:
    return np.r_[0, sizes.cumsum()] / sizes.sum()
