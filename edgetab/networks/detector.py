"""Finds the tables on a page, with a small mask network."""

from collections.abc import Iterator

import cv2
import numpy as np

from edgetab.core.imaging import grey_levels, scaled
from edgetab.core.types import Array, Pixels
from edgetab.core.view import ScoredBox
from edgetab.networks.shapes import to_patches
from edgetab.pipeline.patches.boxes import complete, in_reading_order, snap
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import Backend

SIDE = 512
CELL = 4  # network pixels for each pixel of the mask
LEAST_SCORE = 0.75


class Detector:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._pool = SessionPool(model, backend, ("mask",))

    def find_tables(self, grey: Pixels) -> list[ScoredBox]:
        """In reading order: down the page, and down each column where there are columns."""
        scale = min(SIDE / max(grey.shape), 2)
        small = scaled(grey, scale)
        height, width = small.shape
        middle, paper = grey_levels(small, [0.5, 0.9])
        if middle < 100 and paper < 180:  # light print on a dark page
            small, paper = ~small, 255 - middle
        ink = ~cv2.copyMakeBorder(small, 0, -height % 64, 0, -width % 64, cv2.BORDER_CONSTANT, value=paper)
        with self._pool.acquire() as sessions:
            logits = np.array(sessions.run("mask", patches=to_patches(ink)[None])["logits"])[0]
        gain, regions = np.tile([grey.shape[1] / width, len(grey) / height], 2), []
        for rough in complete(ink, list(_regions(logits))):
            x0, y0, x1, y1 = (gain * rough.box).round().astype(int).tolist()
            if region := snap(grey, ScoredBox(x0, y0, x1, y1), round(2.5 * CELL / scale)):
                regions.append(region._replace(score=rough.score))
        return in_reading_order(regions)


def _regions(logits: Array) -> Iterator[ScoredBox]:
    """Edges part tables that touch. Pieces whose boxes overlap are one table."""
    inside, edge = logits[..., 0], logits[..., 1]
    core = cv2.morphologyEx(((inside > 0) & (edge < 0.5)).view(np.uint8), cv2.MORPH_OPEN, np.ones((1, 3), np.uint8))
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        core[y : y + height, x : x + width] = 1
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        score = np.mean(1 / (1 + np.exp(-inside[y : y + height, x : x + width].clip(-20, 20))))
        if score > LEAST_SCORE and min(width, height) >= 2 and width * height >= 40:
            yield ScoredBox(
                CELL * (x - 1), CELL * (y - 1), CELL * (x + width + 1), CELL * (y + height + 1), float(score)
            )
