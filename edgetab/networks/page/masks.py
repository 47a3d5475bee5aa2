"""Runs model files of the family "detector", which mark tables on a small copy of the page."""

import logging
from collections.abc import Iterator

import cv2
import numpy as np

from edgetab.core.imaging import kernel, scaled
from edgetab.core.paper import on_light_paper
from edgetab.core.types import Array, Pixels
from edgetab.networks.page import Detection, confident
from edgetab.networks.shapes import to_patches
from edgetab.networks.thresholds import MaskThresholds
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import Backend

SIDE = 512
CELL = 4  # network pixels for each pixel of the mask
_MAX_ENLARGEMENT = 2
_LEAST_SIDE_CELLS, _LEAST_AREA_CELLS = 2, 40
_log = logging.getLogger(__name__)


class MaskDetector:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._thresholds = MaskThresholds.of(model)
        self.certain_score = self._thresholds.certain_score
        self._pool = SessionPool(model, backend, ("mask",))

    def predict(self, grey: Pixels, font_px: float) -> Detection:
        scale = min(SIDE / max(grey.shape), _MAX_ENLARGEMENT)
        small, paper = on_light_paper(scaled(grey, scale))
        height, width = small.shape
        ink = ~cv2.copyMakeBorder(small, 0, -height % 64, 0, -width % 64, cv2.BORDER_CONSTANT, value=paper)
        with self._pool.acquire() as sessions:
            logits = np.array(sessions.run("mask", patches=to_patches(ink)[None])["logits"])[0]
        found = confident(np.reshape(list(_boxes(logits, self._thresholds)), (-1, 5)), self._thresholds.least_score)
        return Detection((found[:, :4] * CELL / scale).clip(0, grey.shape[::-1] * 2), found[:, 4], font_px)


def _boxes(logits: Array, thresholds: MaskThresholds) -> Iterator[tuple[float, ...]]:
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
        else:
            yield x - 1, y - 1, x + width + 1, y + height + 1, float(score)
