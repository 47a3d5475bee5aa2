"""Finds the tables on a page, with a small mask network."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from edgetab.core.imaging import kernel, scaled
from edgetab.core.paper import on_light_paper
from edgetab.core.types import Array, Pixels
from edgetab.core.view import ScoredBox
from edgetab.networks.shapes import to_patches
from edgetab.networks.thresholds import DetectorThresholds
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import Backend

SIDE = 512
CELL = 4  # network pixels for each pixel of the mask
_MAX_ENLARGEMENT = 2
_LEAST_SIDE_CELLS, _LEAST_AREA_CELLS = 2, 40
_log = logging.getLogger(__name__)


class Detection(NamedTuple):
    boxes: list[ScoredBox]  # in the pixels of `ink`
    ink: Pixels  # the page as the network saw it, padded; 0 is paper
    size: tuple[int, int]  # its width and height without the padding
    scale: float  # its pixels for each of the page's


class Detector:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self.thresholds = DetectorThresholds.of(model)
        self._pool = SessionPool(model, backend, ("mask",))

    def predict(self, grey: Pixels) -> Detection:
        scale = min(SIDE / max(grey.shape), _MAX_ENLARGEMENT)
        small, paper = on_light_paper(scaled(grey, scale))
        height, width = small.shape
        ink = ~cv2.copyMakeBorder(small, 0, -height % 64, 0, -width % 64, cv2.BORDER_CONSTANT, value=paper)
        with self._pool.acquire() as sessions:
            logits = np.array(sessions.run("mask", patches=to_patches(ink)[None])["logits"])[0]
        return Detection(list(_boxes(logits, self.thresholds)), ink, (width, height), scale)


def _boxes(logits: Array, thresholds: DetectorThresholds) -> Iterator[ScoredBox]:
    """Edges part tables that touch. Pieces whose boxes overlap are one table."""
    inside, edge = logits[..., 0], logits[..., 1]
    is_core = (inside > 0) & (edge < thresholds.edge_logit)
    core = cv2.morphologyEx(is_core.view(np.uint8), cv2.MORPH_OPEN, kernel(3, 1))
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        core[y : y + height, x : x + width] = 1
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        score = np.mean(1 / (1 + np.exp(-inside[y : y + height, x : x + width].clip(-20, 20))))
        if min(width, height) < _LEAST_SIDE_CELLS or width * height < _LEAST_AREA_CELLS:
            _log.debug("dropped a detection of %d x %d mask pixels: it is too small", width, height)
        elif score <= thresholds.least_score:
            _log.debug("dropped a detection: its score is %.2f, and must be over %.2f", score, thresholds.least_score)
        else:
            yield ScoredBox(
                CELL * (x - 1), CELL * (y - 1), CELL * (x + width + 1), CELL * (y + height + 1), float(score)
            )
