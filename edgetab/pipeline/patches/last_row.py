"""FastTab may take a row of totals that stands apart for something outside the table."""

import logging
from dataclasses import replace

import cv2
import numpy as np

from edgetab.core.structure import TableStructure

_LEAST_COLUMNS, _LEAST_FILLED_SHARE = 3, 0.6
_LINE_EMS = 0.75  # from a line's middle to its row's edge
_UNSURE = 0.5  # the confidence of the added cells
_log = logging.getLogger(__name__)


def with_last_row(structure: TableStructure, bottom: float, em: float) -> TableStructure:
    """Adds a row for one line of text between the grid and the detected `bottom`, if it fills most columns."""
    n_rows, n_cols = structure.shape
    if n_cols < _LEAST_COLUMNS or bottom < structure.ys[-1] + em:
        return structure
    mask = structure.line_mask
    x, y = mask.to_crop(cv2.connectedComponentsWithStats(mask.pixels(), connectivity=4)[3][1:]).T
    is_below = (y > structure.ys[-1]) & (y < bottom)
    has_text = np.bincount(structure.xs[1:-1].searchsorted(x[is_below]), minlength=n_cols) > 0
    if has_text.mean() < _LEAST_FILLED_SHARE or np.ptp(y[is_below]) > _LINE_EMS * em:
        return structure
    _log.debug("added a last row, which the detector found and FastTab left out")
    return replace(
        structure,
        ys=np.r_[structure.ys, y[is_below].max() + _LINE_EMS * em],
        spans=np.vstack([structure.spans, [(n_rows, col, n_rows + 1, col + 1) for col in range(n_cols)]]),
        has_text=np.r_[structure.has_text, has_text],
        cell_confidences=np.r_[structure.cell_confidences, np.full(n_cols, _UNSURE)],
        confidence=structure.confidence * _UNSURE,
    )
