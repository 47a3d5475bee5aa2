"""Finding the tables on a page."""

import logging
from typing import NamedTuple, Protocol

import numpy as np

from edgetab.core.types import Array, Pixels

_log = logging.getLogger(__name__)


class Detection(NamedTuple):
    boxes: Array  # a row of x0, y0, x1, y1 for each table, in the page's pixels
    scores: Array  # from 0 to 1
    font_px: float  # of most of the page's text
    is_flat: bool = False  # known to be free of perspective and curl
    captions: Array = np.empty((0, 4))  # boxes around the captions of tables
    notes: Array = np.empty((0, 4))


class Detector(Protocol):
    certain_score: float

    def predict(self, grey: Pixels, font_px: float) -> Detection:
        """`font_px` is a first guess."""


def confident(found: Array, least_score: float) -> Array:
    """Of rows that hold a box and its score."""
    is_kept = found[:, 4] > least_score
    for score in found[~is_kept, 4].tolist():
        _log.debug("dropped a detection: its score is %.2f, and must be over %.2f", score, least_score)
    return np.asarray(found[is_kept])
