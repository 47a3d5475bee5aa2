"""Finds the tables on a page, with a small mask network, and snaps their boxes to the ink."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.backends.protocol import Backend
from edgetab.backends.runner import Runner
from edgetab.fasttab.prepare import to_patches
from edgetab.modelfile import ModelFile
from edgetab.survey import grey_levels, runs, scaled

SIDE = 512
CELL = 4  # network pixels for each pixel of the mask
LEAST_SCORE = 0.75
_INK_CONTRAST = 40


class Region(NamedTuple):
    x0: int
    y0: int
    x1: int
    y1: int
    score: float = 1.0

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def area(self) -> int:
        return (self.x1 - self.x0) * (self.y1 - self.y0)


class Detector:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._runner = Runner(model, backend, ("mask",))

    def find_tables(self, grey: Pixels) -> list[Region]:
        """In reading order: down the page, and down each column where there are columns."""
        scale = min(SIDE / max(grey.shape), 2)
        small = scaled(grey, scale)
        height, width = small.shape
        middle, paper = grey_levels(small, [0.5, 0.9])
        if middle < 100 and paper < 180:  # light print on a dark page
            small, paper = ~small, 255 - middle
        ink = ~cv2.copyMakeBorder(small, 0, -height % 64, 0, -width % 64, cv2.BORDER_CONSTANT, value=paper)
        with self._runner.lend() as sessions:
            logits = np.array(sessions.run("mask", patches=to_patches(ink)[None])["logits"])[0]
        gain, regions = CELL * np.tile([grey.shape[1] / width, len(grey) / height], 2), []
        for box, score in _boxes(logits):
            x0, y0, x1, y1 = (box * gain).round().astype(int).tolist()
            if region := snap(grey, Region(x0, y0, x1, y1), round(2.5 * CELL / scale)):
                regions.append(region._replace(score=score))
        return _in_reading_order(regions)


def _boxes(logits: Array) -> Iterator[tuple[Array, float]]:
    """Edges part tables that touch. Pieces whose boxes overlap are one table."""
    inside, edge = logits[..., 0], logits[..., 1]
    core = cv2.morphologyEx(((inside > 0) & (edge < 0.5)).view(np.uint8), cv2.MORPH_OPEN, np.ones((1, 3), np.uint8))
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        core[y : y + height, x : x + width] = 1
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(core, connectivity=4)[2][1:].tolist():
        score = np.mean(1 / (1 + np.exp(-inside[y : y + height, x : x + width].clip(-20, 20))))
        if score > LEAST_SCORE and min(width, height) >= 2 and width * height >= 40:
            yield np.array([x - 1, y - 1, x + width + 1, y + height + 1]), float(score)


def snap(grey: Pixels, region: Region, reach: int) -> Region | None:
    """Move each side to a gap in the ink, so that no row or word is cut. Words may draw a side further than rows."""
    left, top = max(region.x0 - 4 * reach, 0), max(region.y0 - reach, 0)
    near = grey[top : region.y1 + reach, left : region.x1 + 4 * reach]
    if min(near.shape) < 4:
        return None
    stroke = np.ones((reach // 2 | 3,) * 2, np.uint8)
    ink = np.maximum(cv2.morphologyEx(near, cv2.MORPH_BLACKHAT, stroke), (near < 110) * np.uint8(255)) > _INK_CONTRAST
    across = slice(max(region.x0 - left, 0), region.x1 - left)
    rows = ink[:, across].sum(1)
    if (down := _extent(rows, region.y0 - top, region.y1 - top, 1)) is None:
        return None
    cols = ink[slice(*down)].sum(0)
    if (sideways := _extent(cols, across.start, across.stop, reach // 3)) is None:
        return None
    x0, x1, y0, y1 = left + sideways[0], left + sideways[1], top + down[0], top + down[1]
    return Region(max(x0 - 1, 0), max(y0 - 1, 0), min(x1 + 1, grey.shape[1]), min(y1 + 1, len(grey)))


def _extent(amounts: Array, start: int, end: int, gap: int) -> tuple[int, int] | None:
    """The runs of ink that lie mostly between `start` and `end`. One that never ends is cut where it is thinnest."""
    found = runs(np.convolve(amounts > 0, np.ones(2 * (gap // 2) + 1), "same") > 0)
    overlaps = np.minimum(found[:, 1], end) - np.maximum(found[:, 0], start)
    if not len(found := found[overlaps > np.minimum(0.35 * np.diff(found)[:, 0], 4 * gap + 4)]):
        return None
    first, last = int(found[0, 0]), int(found[-1, 1])
    if first == 0 and start > 0:
        first = start - int(amounts[start::-1].argmin()) if amounts[: start + 1].min() < amounts[0] else 0
    if last == len(amounts) and end < last:
        last = end + int(amounts[end:].argmin()) if amounts[end:].min() < amounts[-1] else last
    return first, last


def _in_reading_order(regions: list[Region]) -> list[Region]:
    """Cut into bands from top to bottom, then into columns, and so on."""
    for low, high in ((1, 3), (0, 2)):
        ordered = sorted(regions, key=lambda region: region[low])
        for cut in range(1, len(ordered)):
            if max(region[high] for region in ordered[:cut]) <= ordered[cut][low]:
                return _in_reading_order(ordered[:cut]) + _in_reading_order(ordered[cut:])
    return sorted(regions, key=lambda region: region.y0)
