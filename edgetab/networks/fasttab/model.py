"""Runs FastTab's two graphs: the grid net over the picture, then the span net over the grid's cells."""

import logging

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.halftone import is_plain_screen, may_be_halftone
from edgetab.core.structure import LineMask, TableStructure
from edgetab.core.types import Array
from edgetab.networks.fasttab.boundaries import Boundaries, find_boundaries, loss
from edgetab.networks.fasttab.forward import ForwardPass, forward_pass, mean_logits
from edgetab.networks.fasttab.merging import (
    HAS_TEXT,
    IN_HEADER,
    JOINS_LEFT,
    JOINS_UP,
    drop_hollow_lines,
    header_depth,
    merge,
)
from edgetab.networks.fasttab.patches import out_along_rules
from edgetab.networks.fasttab.pooling import STRIDE, pooling_matrices
from edgetab.networks.fasttab.prepare import prepare
from edgetab.networks.shapes import padded_count
from edgetab.networks.thresholds import FastTabThresholds
from edgetab.networks.tiles import TileRange
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool, Sessions
from edgetab.runtime.protocol import Backend

AUGMENTATION_SCALE = 1.2  # of the text's size, in the second forward pass
_NOT_HEADER_LOGIT = -10
_LEAST_PADDED_LINES = 8
_MOST_RUN_LOGITS = 100  # the weight of the picture's edges; past it, `find_boundaries` would never end
_DENSE_EMS2 = 10_000  # square ems; a page of small print has less, and is spared the check
_LEAST_TILE_PX = 128  # smaller tiles overlap too little to keep every row
_LEAST_MARGIN_EMS = 0.3  # for weights that take all that they see for the table
_MOST_MARGIN_EMS = 7
_log = logging.getLogger(__name__)


class FastTab:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self.thresholds = FastTabThresholds.of(model)
        self._font_px = float(model.settings["font_px"])
        self._width_share = float(model.settings.get("width_share", 1))
        self.margin_ems = float(model.settings.get("margin_ems", _LEAST_MARGIN_EMS))  # of page around a table
        if not (4 <= self._font_px <= 40 and 0.25 <= self._width_share <= 1):
            raise ValueError(f"font_px is {self._font_px} and width_share {self._width_share}")
        if not 0 <= self.margin_ems <= _MOST_MARGIN_EMS:
            raise ValueError(f"margin_ems is {self.margin_ems}")
        if not 0 <= self.thresholds.least_run_logits < _MOST_RUN_LOGITS:
            raise ValueError(f"least_run_logits is {self.thresholds.least_run_logits}")
        _, height, width, _ = model.shapes["grid"]["patches"][2]
        self._largest_tile = 4 * height, 4 * width
        if any(side < _LEAST_TILE_PX or side % 16 for side in self._largest_tile):
            raise ValueError(f"the largest tile is {self._largest_tile} pixels")
        self._pool = SessionPool(model, backend, ("grid", "span"))

    def predict(self, crop: Crop) -> TableStructure | None:
        """None if the picture shows neither text nor a grid."""
        # FastTab would take each dot of an even screen for a cell, with confidence.
        if crop.grey.size > _DENSE_EMS2 * crop.font_px**2 and is_plain_screen(crop.grey):
            _log.debug("the picture is an even pattern of dots")
            return None
        with self._pool.acquire() as sessions:
            forward, (rows, cols) = self._find_grid(sessions, crop)
            if not len(rows.losses) or not len(cols.losses):
                return None
            cell_logits = self._classify_cells(sessions, forward, rows.positions, cols.positions)
            hollow_loss = self.thresholds.hollow_line_loss
            solid = [
                drop_hollow_lines(lines, cell_logits, axis, hollow_loss) for axis, lines in enumerate((rows, cols))
            ]
            if solid[0] is not rows or solid[1] is not cols:
                rows, cols = solid
                cell_logits = self._classify_cells(sessions, forward, rows.positions, cols.positions)
        structure = _structure(forward, rows, out_along_rules(cols, forward.prepared.ink, rows), cell_logits)
        if structure.mean_confidence < self.thresholds.empty_grid_confidence and may_be_halftone(crop.grey):
            _log.debug("the picture is a halftone or noise")
            return None
        # With no text, only a clear grid is a table. Anything less is a speck, a shadow or a drawing.
        is_clear = len(structure.spans) > 1 and structure.mean_confidence > self.thresholds.empty_grid_confidence
        return structure if forward.has_text or is_clear else None

    def _find_grid(self, sessions: Sessions, crop: Crop) -> tuple[ForwardPass, tuple[Boundaries, ...]]:
        """Test-time augmentation: if the loss is high, the logits are averaged with those at another scale."""
        forward = forward_pass(sessions, prepare(crop, self._font_px, self._width_share), self._largest_tile)
        grid = self._boundaries(forward.logits)
        grid_loss = sum(lines.losses.sum() for lines in grid)
        if grid_loss <= self.thresholds.augmentation_loss or len(forward.tiles) > 1:
            return forward, grid
        _log.debug("the grid's loss is %.2f: adding a forward pass at a larger scale", grid_loss)
        larger = prepare(crop, self._font_px * AUGMENTATION_SCALE)
        passes = [forward, forward_pass(sessions, larger, self._largest_tile)]
        logits = [mean_logits(passes, axis) for axis in (0, 1)]
        return passes[-1], self._boundaries(logits)

    def _boundaries(self, logits: list[Array]) -> tuple[Boundaries, ...]:
        return tuple(find_boundaries(axis, self.thresholds.least_run_logits) for axis in logits)

    def _classify_cells(self, sessions: Sessions, forward: ForwardPass, ys: Array, xs: Array) -> Array:
        cell_logits = np.zeros((len(ys) - 1, len(xs) - 1, 4), np.float32)
        for tile in forward.tiles:
            (y_pool, rows, own_rows), (x_pool, cols, own_cols) = map(self._pooling, (ys, xs), tile.place)
            if rows.start < rows.stop and cols.start < cols.stop:
                found = sessions.run("span", **tile.features, y_pool=y_pool, x_pool=x_pool)["slots"]
                cell_logits[rows, cols] = np.asarray(found)[0, own_rows, own_cols]
                if tile.place[0].start:  # the top of a later tile is no header
                    cell_logits[rows, cols, IN_HEADER] = _NOT_HEADER_LOGIT
        return cell_logits

    def _pooling(self, bounds: Array, tile_range: TileRange) -> tuple[Array, slice, slice]:
        """Matrices for the lines that a tile sees, and those that it decides: in the grid, and among those seen."""
        first_seen = max(int(bounds.searchsorted(tile_range.start, "right")) - 1, 0)
        seen = bounds[first_seen : bounds.searchsorted(tile_range.end) + 1].clip(tile_range.start, tile_range.end)
        first, last = bounds[:-1].searchsorted([tile_range.first, tile_range.last]).tolist()
        count = (
            padded_count(max(len(seen) - 1, _LEAST_PADDED_LINES))
            if self._pool.backend.compiles_per_shape
            else len(seen) - 1
        )
        matrices = pooling_matrices(seen - tile_range.start, (tile_range.end - tile_range.start) // STRIDE, count)
        return matrices, slice(first, last), slice(first - first_seen, last - first_seen)


def _structure(forward: ForwardPass, rows: Boundaries, cols: Boundaries, cell_logits: Array) -> TableStructure:
    spans = merge(cell_logits)
    join_losses = np.zeros(cell_logits.shape[:2])
    join_losses[:, 1:] = loss(cell_logits[:, 1:, JOINS_LEFT])
    join_losses[1:] += loss(cell_logits[1:, :, JOINS_UP])
    row, col, end_row, end_col = spans.T
    row_totals, col_totals = (np.concatenate([[0], lines.losses.cumsum()]) for lines in (rows, cols))
    cell_losses = row_totals[end_row] - row_totals[row] + col_totals[end_col] - col_totals[col] + join_losses[row, col]
    to_crop = forward.prepared.to_crop
    (y0, y1), (x0, x1) = (to_crop(np.array([0, len(forward.logits[axis])]), axis) for axis in (0, 1))
    return TableStructure(
        ys=to_crop(rows.positions, 0),
        xs=to_crop(cols.positions, 1),
        spans=spans,
        has_text=cell_logits[row, col, HAS_TEXT] > 0,
        header_rows=header_depth(cell_logits, spans),
        cell_confidences=np.exp(-cell_losses),
        confidence=float(np.exp(-row_totals[-1] - col_totals[-1] - join_losses.sum())),
        line_mask=LineMask(forward.lines, (x0, y0, x1, y1)),
        orientation=forward.orientation,
    )
