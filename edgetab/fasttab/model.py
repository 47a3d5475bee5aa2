"""Runs FastTab's two graphs: the grid net over the picture, then the span net over the grid's slots."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.backends.protocol import Backend, Tensor
from edgetab.backends.runner import Runner, Sessions
from edgetab.fasttab.boundaries import Boundaries, doubt, find_boundaries
from edgetab.fasttab.merging import HAS_TEXT, JOINS_LEFT, JOINS_UP, header_depth, merge
from edgetab.fasttab.pooling import STRIDE, pooling_matrices
from edgetab.fasttab.prepare import Prepared, prepare, round_up
from edgetab.layout import Layout, LineMask
from edgetab.modelfile import ModelFile
from edgetab.survey import Survey

GRAPHS = ("grid", "span")
SHARED_FEATURES = ("features", "row_tokens", "col_tokens")
SECOND_LOOK_DOUBT = 1.0
SECOND_LOOK_SCALES = (1.2,)


@dataclass(frozen=True)
class _Look:
    """What the grid net saw at one scale."""

    prepared: Prepared
    outputs: Mapping[str, Tensor]
    logits: list[Array]  # for rows, then columns


class FastTab:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._font_px = float(model.settings["font_px"])
        self._runner = Runner(model, backend, GRAPHS)

    def find_layout(self, image: Pixels, picture: Survey) -> Layout | None:
        with self._runner.lend() as sessions:
            look = _look(sessions, picture, self._font_px)
            rows, cols = map(find_boundaries, look.logits)
            if rows.doubts.sum() + cols.doubts.sum() > SECOND_LOOK_DOUBT:
                looks = [look, *(_look(sessions, picture, self._font_px * scale) for scale in SECOND_LOOK_SCALES)]
                look = looks[-1]
                rows, cols = (find_boundaries(_mean_logits(looks, axis)) for axis in (0, 1))
            if not len(rows.doubts) or not len(cols.doubts):
                return None
            return _layout(look, rows, cols, self._classify_slots(sessions, look, rows, cols))

    def _classify_slots(self, sessions: Sessions, look: _Look, rows: Boundaries, cols: Boundaries) -> Array:
        n_rows, n_cols = len(rows.doubts), len(cols.doubts)
        pads = self._runner.backend.compiles_per_shape
        y_pool, x_pool = (
            pooling_matrices(lines.positions, len(logits) // STRIDE, round_up(count, 4) if pads else count)
            for lines, logits, count in zip((rows, cols), look.logits, (n_rows, n_cols), strict=True)
        )
        features = {name: look.outputs[name] for name in SHARED_FEATURES}
        return np.asarray(sessions.run("span", **features, y_pool=y_pool, x_pool=x_pool)["slots"])[0, :n_rows, :n_cols]


def _look(sessions: Sessions, picture: Survey, font_px: float) -> _Look:
    prepared = prepare(picture, font_px)
    outputs = sessions.run("grid", patches=prepared.patches)
    return _Look(prepared, outputs, [np.array(outputs[name])[0] for name in ("row_logits", "col_logits")])


def _mean_logits(looks: list[_Look], axis: int) -> Array:
    """The looks' logits, averaged on the last one's pixels."""
    last = looks[-1]
    places = last.prepared.to_survey(np.arange(len(last.logits[axis])) + 0.5, axis)
    resampled = [
        [np.interp(look.prepared.to_network(places, axis) - 0.5, np.arange(len(kind)), kind) for kind in look.logits[axis].T]
        for look in looks
    ]
    return np.mean(resampled, 0).T


def _layout(look: _Look, rows: Boundaries, cols: Boundaries, slots: Array) -> Layout:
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
        header_rows=header_depth(slots, spans),
        cell_confidences=np.exp(-cell_doubts),
        confidence=float(np.exp(-row_totals[-1] - col_totals[-1] - join_doubts.sum())),
        line_mask=LineMask(np.array(look.outputs["lines"])[0], (x0, y0, x1, y1)),
    )
