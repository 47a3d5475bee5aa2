"""The detector's rough boxes, fitted to the page's rules and ink so that no edge row or column is lost."""

from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.survey import runs

_INK_CONTRAST, _RULE_CONTRAST = 40, 5
_RULE_PX = 24  # in the detector's pixels; longer than a word
_LEAST_RULES = 3  # two may be a frame around the page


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


def follow_rules(ink: Pixels, regions: list[Region]) -> list[Region]:
    """A table goes on for as long as its rules do. Regions that then overlap are one table."""
    if not regions:
        return regions
    level, upright = (_rules(side) for side in (ink, np.ascontiguousarray(ink.T)))
    grown = []
    for x0, y0, x1, y1, score in regions:
        y0, y1 = _along(upright[max(x0 - 4, 0) : x1 + 4], y0, y1)
        x0, x1 = _along(level[max(y0 - 4, 0) : y1 + 4], x0, x1)
        grown.append(Region(x0, y0, x1, y1, score))
    return _united(grown)


def _rules(ink: Pixels) -> Array:
    """Thin strokes along each row of pixels. Their breaks, where other rules cross them, are closed."""
    ridges = cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((3, 1), np.uint8)) > _RULE_CONTRAST
    strokes = cv2.morphologyEx(ridges.view(np.uint8), cv2.MORPH_OPEN, np.ones((1, 7), np.uint8))
    return cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)).view(bool)


def _along(rules: Array, start: int, end: int) -> tuple[int, int]:
    start, end = max(start, 0), min(end, rules.shape[1])
    inside = min(_RULE_PX, end - start)
    before, after = rules[:, : start + inside][:, ::-1], rules[:, end - inside :]
    return start - max(_reach(before) - inside, 0), end + max(_reach(after) - inside, 0)


def _reach(rules: Array) -> int:
    """How far from the left edge enough rules run unbroken."""
    lengths = np.where(rules.all(1), rules.shape[1], rules.argmin(1))
    found = sorted(int(lengths[first:last].max()) for first, last in runs(lengths >= _RULE_PX).tolist())
    return found[-max(_LEAST_RULES, len(found) // 2)] if len(found) >= _LEAST_RULES else 0


def _united(regions: list[Region]) -> list[Region]:
    for a, b in combinations(regions, 2):
        common = max(min(a.x1, b.x1) - max(a.x0, b.x0), 0) * max(min(a.y1, b.y1) - max(a.y0, b.y0), 0)
        if common > 0.5 * min(a.area, b.area):
            both = Region(min(a.x0, b.x0), min(a.y0, b.y0), *map(max, a[2:], b[2:]))
            return _united([both, *(other for other in regions if other is not a and other is not b)])
    return regions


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


def in_reading_order(regions: list[Region]) -> list[Region]:
    """Cut into bands from top to bottom, then into columns, and so on."""
    for low, high in ((1, 3), (0, 2)):
        ordered = sorted(regions, key=lambda region: region[low])
        for cut in range(1, len(ordered)):
            if max(region[high] for region in ordered[:cut]) <= ordered[cut][low]:
                return in_reading_order(ordered[:cut]) + in_reading_order(ordered[cut:])
    return sorted(regions, key=lambda region: region.y0)
