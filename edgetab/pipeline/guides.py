"""What a caller knows of where a table and its columns lie."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from edgetab.core.types import Array, Box
from edgetab.errors import EdgetabError
from edgetab.pipeline.records import Prediction

MOST_COLUMNS = 1000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Guides:
    """Both are in the caller's units."""

    region: Box | None = None
    columns: tuple[float, ...] | None = None  # the boundaries between them, from left to right

    @classmethod
    def of(cls, region: Iterable[float] | None, columns: Iterable[float] | None) -> Self:
        box = None
        if region is not None:
            edges = _numbers(region, "region")
            if len(edges) != 4 or edges[0] >= edges[2] or edges[1] >= edges[3]:
                raise EdgetabError(f"region must be (x0, y0, x1, y1), from the top left to the bottom right: {edges}.")
            box = edges[0], edges[1], edges[2], edges[3]
        if columns is None:
            return cls(box)
        if not 0 < len(xs := tuple(sorted(set(_numbers(columns, "columns"))))) < MOST_COLUMNS:
            raise EdgetabError(f"columns must hold from 1 to {MOST_COLUMNS - 1} boundaries between columns.")
        if box and not box[0] < xs[0] <= xs[-1] < box[2]:
            raise EdgetabError("columns must lie within the region. Leave out the table's own left and right edges.")
        return cls(box, xs)


def with_columns(prediction: Prediction, columns: tuple[float, ...]) -> Prediction:
    """The rows stay. So do merges, as far as they reach over the new columns."""
    structure, view = prediction.structure, prediction.view
    _, top, _, bottom = view.area
    ends = view.from_caller(np.array([[(x, top), (x, bottom)] for x in columns]))
    across, down = np.abs(ends[0, 1] - ends[0, 0])
    if across > down:
        raise EdgetabError("This table lies on its side, so columns cannot be given by their x. Leave them out.")
    inner = np.sort(ends[..., 0].mean(1))
    xs = np.r_[min(structure.xs[0], inner[0] - 1), inner, max(structure.xs[-1], inner[-1] + 1)]
    _log.debug("the caller's %d columns replace the %d that were found", len(xs) - 1, structure.shape[1])
    old_cols = structure.xs[1:-1].searchsorted((xs[:-1] + xs[1:]) / 2)
    old_cells = structure.cell_map()[:, old_cols]
    spans = _spans(old_cells, structure.spans, is_split=np.diff(old_cols) == 0)
    confidences = structure.cell_confidences[old_cells[spans[:, 0], spans[:, 1]]]
    has_text = np.ones(len(spans), bool)
    guided = replace(structure, xs=xs, spans=spans, has_text=has_text, cell_confidences=confidences)
    return replace(prediction, structure=guided)


def _spans(old_cells: Array, old_spans: Array, is_split: Array) -> Array:
    """`old_cells` has the old cell at each new grid cell. `is_split` marks the boundaries within an old column."""
    spans = []
    for row, cells in enumerate(old_cells):
        starts = [0, *(np.flatnonzero((np.diff(cells) != 0) | is_split) + 1).tolist()]
        for col, end_col in zip(starts, [*starts[1:], len(cells)], strict=True):
            first_row, _, end_row, _ = old_spans[cells[col]]
            if first_row == row:
                spans.append((row, col, end_row, end_col))
    return np.array(spans)


def _numbers(values: Iterable[float], name: str) -> list[float]:
    try:
        numbers = [] if isinstance(values, str | bytes) else [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        numbers = []
    if not numbers or not np.isfinite(numbers).all():
        raise EdgetabError(f"{name} must be a list of numbers, in the units of table.bbox, not {values!r}.")
    return numbers
