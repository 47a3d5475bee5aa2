"""Runs FastTab's two graphs: the grid net over the picture, then the span net over the grid's slots."""

import numpy as np

from edgetab.core.crop import Survey
from edgetab.core.structure import Layout, LineMask
from edgetab.core.types import Array
from edgetab.networks.fasttab.boundaries import Boundaries, doubt, find_boundaries
from edgetab.networks.fasttab.forward import Look, mean_logits, take_look
from edgetab.networks.fasttab.merging import (
    HAS_TEXT,
    IN_HEADER,
    JOINS_LEFT,
    JOINS_UP,
    drop_hollow_lines,
    header_depth,
    merge,
)
from edgetab.networks.fasttab.patches import empty_form, find_rules, forbid_merges, out_to_the_ink, part_at_rules
from edgetab.networks.fasttab.pooling import STRIDE, pooling_matrices
from edgetab.networks.fasttab.prepare import prepare
from edgetab.networks.fasttab.tiles import Stretch
from edgetab.networks.shapes import padded_count
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import Runner, Sessions
from edgetab.runtime.protocol import Backend

SECOND_LOOK_DOUBT = 0.6
SECOND_LOOK_SCALE = 1.2


class FastTab:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._font_px = float(model.settings["font_px"])
        self._width_share = float(model.settings.get("width_share", 1))
        if not (4 <= self._font_px <= 40 and 0.25 <= self._width_share <= 1):
            raise ValueError(f"font_px is {self._font_px} and width_share {self._width_share}")
        _, height, width, _ = model.shapes["grid"]["patches"][2]
        self._largest_tile = 4 * height, 4 * width
        self._runner = Runner(model, backend, ("grid", "span"))

    def find_layout(self, picture: Survey) -> Layout | None:
        """None if the picture shows neither text nor a grid."""
        with self._runner.lend() as sessions:
            look, logits, (rows, cols) = self._find_grid(sessions, picture)
            if not len(rows.doubts) or not len(cols.doubts):
                return None
            ink = look.prepared.ink
            rules = find_rules(ink, *cols.positions[[0, -1]]), find_rules(ink.T, *rows.positions[[0, -1]])
            rows, cols = map(part_at_rules, (rows, cols), logits, rules)
            slots = self._classify_slots(sessions, look, rows.positions, cols.positions)
            solid = drop_hollow_lines(rows, slots, 0), drop_hollow_lines(cols, slots, 1)
            if solid[0] is not rows or solid[1] is not cols:
                rows, cols = solid
                slots = self._classify_slots(sessions, look, rows.positions, cols.positions)
        forbid_merges(slots, (rows, cols), rules)
        layout = _layout(look, rows, out_to_the_ink(cols, ink, rows), slots)
        # With no text, only a clear grid is a table. Anything less is a speck, a shadow or a drawing.
        return layout if look.has_text or (len(layout.spans) > 1 and layout.sureness > 0.5) else None

    def _find_grid(self, sessions: Sessions, picture: Survey) -> tuple[Look, list[Array], tuple[Boundaries, ...]]:
        """In doubt, the grid net looks again at another scale, and the two looks' logits are averaged."""
        look = take_look(sessions, prepare(picture, self._font_px, self._width_share), self._largest_tile)
        grid = tuple(map(find_boundaries, look.logits))
        if not look.has_text and (form := empty_form(look.prepared.ink)):
            return look, look.logits, form
        if sum(lines.doubts.sum() for lines in grid) <= SECOND_LOOK_DOUBT or len(look.tiles) > 1:
            return look, look.logits, grid
        larger = prepare(picture, self._font_px * SECOND_LOOK_SCALE)
        looks = [look, take_look(sessions, larger, self._largest_tile)]
        logits = [mean_logits(looks, axis) for axis in (0, 1)]
        return looks[-1], logits, tuple(map(find_boundaries, logits))

    def _classify_slots(self, sessions: Sessions, look: Look, ys: Array, xs: Array) -> Array:
        slots = np.zeros((len(ys) - 1, len(xs) - 1, 4), np.float32)
        for tile in look.tiles:
            (y_pool, rows, own_rows), (x_pool, cols, own_cols) = map(self._pool, (ys, xs), tile.place)
            if rows.start < rows.stop and cols.start < cols.stop:
                found = sessions.run("span", **tile.features, y_pool=y_pool, x_pool=x_pool)["slots"]
                slots[rows, cols] = np.asarray(found)[0, own_rows, own_cols]
                if tile.place[0].start:  # the top of a later tile is no header
                    slots[rows, cols, IN_HEADER] = -10
        return slots

    def _pool(self, bounds: Array, stretch: Stretch) -> tuple[Array, slice, slice]:
        """Matrices for the lines that a tile sees, and those that it speaks for: in the grid, and among those seen."""
        first_seen = max(int(bounds.searchsorted(stretch.start, "right")) - 1, 0)
        seen = bounds[first_seen : bounds.searchsorted(stretch.end) + 1].clip(stretch.start, stretch.end)
        first, last = bounds[:-1].searchsorted([stretch.first, stretch.last]).tolist()
        count = padded_count(max(len(seen) - 1, 8)) if self._runner.backend.compiles_per_shape else len(seen) - 1
        matrices = pooling_matrices(seen - stretch.start, (stretch.end - stretch.start) // STRIDE, count)
        return matrices, slice(first, last), slice(first - first_seen, last - first_seen)


def _layout(look: Look, rows: Boundaries, cols: Boundaries, slots: Array) -> Layout:
    spans = merge(slots)
    join_doubts = np.zeros(slots.shape[:2])
    join_doubts[:, 1:] = doubt(slots[:, 1:, JOINS_LEFT])
    join_doubts[1:] += doubt(slots[1:, :, JOINS_UP])
    row, col, end_row, end_col = spans.T
    row_totals, col_totals = (np.concatenate([[0], lines.doubts.cumsum()]) for lines in (rows, cols))
    cell_doubts = row_totals[end_row] - row_totals[row] + col_totals[end_col] - col_totals[col] + join_doubts[row, col]
    to_survey = look.prepared.to_survey
    (y0, y1), (x0, x1) = (to_survey(np.array([0, len(look.logits[axis])]), axis) for axis in (0, 1))
    return Layout(
        ys=to_survey(rows.positions, 0),
        xs=to_survey(cols.positions, 1),
        spans=spans,
        has_text=slots[row, col, HAS_TEXT] > 0,
        header_rows=header_depth(slots, spans),
        cell_confidences=np.exp(-cell_doubts),
        confidence=float(np.exp(-row_totals[-1] - col_totals[-1] - join_doubts.sum())),
        line_mask=LineMask(look.lines, (x0, y0, x1, y1)),
        pose=look.pose,
    )
