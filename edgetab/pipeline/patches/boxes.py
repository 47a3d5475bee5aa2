"""The detector's rough boxes, fitted to the page's rules and ink so that no edge row or column is lost."""

import logging
from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from edgetab.core.imaging import runs
from edgetab.core.rules import thin_rule_mask
from edgetab.core.types import Array, Pixels
from edgetab.core.view import ScoredBox
from edgetab.networks.detector import CELL, Detection

_INK_CONTRAST = 40
_RULE_PX = 24  # in the detector's pixels; longer than a word
_LEAST_RULES = 3  # two may be a frame around the page
_log = logging.getLogger(__name__)


def fit_boxes(page: Pixels, detection: Detection) -> Iterator[ScoredBox]:
    """In the page's pixels."""
    gain = np.tile(np.divide(page.shape[::-1], detection.size), 2)
    for rough in complete(detection.ink, detection.boxes):
        x0, y0, x1, y1 = (gain * rough.box).round().astype(int).tolist()
        if box := snap(page, ScoredBox(x0, y0, x1, y1), round(2.5 * CELL / detection.scale)):
            yield box._replace(score=rough.score)
        else:
            _log.debug("dropped a detection: it holds no ink")


def complete(ink: Pixels, regions: list[ScoredBox]) -> list[ScoredBox]:
    """A table goes on for as long as its rules do, and may have an unruled column at its side."""
    if not regions:
        return regions
    level, upright = (thin_rule_mask(side) for side in (ink, np.ascontiguousarray(ink.T)))
    grown = []
    for x0, y0, x1, y1, score in regions:
        y0, y1 = _along(upright[max(x0 - 4, 0) : x1 + 4], y0, y1)
        x0, x1 = _along(level[max(y0 - 4, 0) : y1 + 4], x0, x1)
        grown.append(ScoredBox(x0, y0, x1, y1, score))
    return _united([_with_edge_columns(ink, level, region, grown) for region in grown])


def _along(rules: Array, start: int, end: int) -> tuple[int, int]:
    start, end = max(start, 0), min(end, rules.shape[1])
    inside = min(_RULE_PX, end - start)
    before, after = rules[:, : start + inside][:, ::-1], rules[:, end - inside :]
    return start - max(_reach(before) - inside, 0), end + max(_reach(after) - inside, 0)


def _reach(rules: Array) -> int:
    """How far from the left edge enough rules run. After a gap they may resume for one line, such as a total."""
    places = runs(rules[:, :_RULE_PX].mean(1) > 0.8).tolist()
    if len(places) < _LEAST_RULES:
        return 0
    counts = np.sum([rules[first:last].any(0) for first, last in places], 0)
    stretches = runs(counts >= max(_LEAST_RULES, len(places) // 2)).tolist()
    if not stretches or stretches[0][0] > _RULE_PX:
        return 0
    reach = stretches[0][1]
    for start, end in stretches[1:]:
        if start - reach > _RULE_PX // 2 or (start > _RULE_PX and end - start > _RULE_PX):
            break
        reach = end
    return int(reach)


def _with_edge_columns(ink: Pixels, rules: Array, region: ScoredBox, tables: list[ScoredBox]) -> ScoredBox:
    """Takes in the nearest ink on each side, if it is one column of text that ends with the table's last row."""
    x0, y0, x1, y1, score = region
    top, y0 = max(y0 - _RULE_PX // 2, 0), max(y0, 0)
    strokes = cv2.morphologyEx(ink[top : y1 + _RULE_PX // 2], cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8))
    inked = strokes > _INK_CONTRAST // 2
    is_used = np.convolve(inked[y0 - top : y1 - top].any(0), np.ones(5), "same") > 0
    is_used[max(x0 - 3, 0) : x1 + 3] = False
    blocks = [(start, end) for start, end in runs(is_used).tolist() if end - start > _RULE_PX // 2]
    lefts, rights = [block for block in blocks if block[0] < x0], [block for block in blocks if block[0] > x0]
    for start, end in lefts[-1:] + rights[:1]:
        lines = runs(inked[:, start:end].any(1)) + top
        is_text = len(lines) >= 4 and rules[y0:y1, start:end].mean(1).max() < 0.9
        is_level = y0 - 2 <= lines[0, 0] < (y0 + y1) / 2 and y1 - _RULE_PX // 2 < lines[-1, 1] <= y1 + 2
        is_free = not any(0 < other.overlap(ScoredBox(start, y0, end, y1)) < 0.5 * other.area for other in tables)
        if is_text and is_level and is_free and end - start < 0.4 * (max(x1, end) - min(x0, start)):
            region = ScoredBox(min(region.x0, start), y0, max(region.x1, end), y1, score)
    return region


def _united(regions: list[ScoredBox]) -> list[ScoredBox]:
    """Regions that overlap are one table."""
    for a, b in combinations(regions, 2):
        if a.overlap(b) > 0.5 * min(a.area, b.area):
            both = ScoredBox(min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1), max(a.score, b.score))
            return _united([both, *(other for other in regions if other is not a and other is not b)])
    return regions


def snap(grey: Pixels, region: ScoredBox, reach: int) -> ScoredBox | None:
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
    return ScoredBox(max(x0 - 1, 0), max(y0 - 1, 0), min(x1 + 1, grey.shape[1]), min(y1 + 1, len(grey)))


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
