"""Finds the rules that a page both draws and shows."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels
from training.harvest.boxes import pixel_boxes, sizes

_LEAST_CONTRAST = 10  # grey levels across a rule, or a change of fill
_DASH_GAP_EMS = 0.4
_SHORTEST_EMS = 0.8
_THICKEST_EMS = 0.5
_REACH_PX = 2  # to each side of an edge, where its contrast is measured


@dataclass(frozen=True)
class Rules:
    """Each rule is (position, start, end) in pixels."""

    level: Array
    plumb: Array

    @property
    def boxes(self) -> Array:
        return np.vstack([self.level[:, [1, 0, 2, 0]], self.plumb[:, [0, 1, 0, 2]]])


def find_rules(edges: Array, grey: Pixels, font_px: float) -> Rules:
    """White rules on white, and the seams between fills of one colour, are left out."""
    return Rules(_level_rules(edges, grey, font_px), _level_rules(edges[:, [1, 0, 3, 2]], grey.T, font_px))


def _level_rules(edges: Array, grey: Pixels, font_px: float) -> Array:
    widths, heights = sizes(edges).T
    edges = edges[(heights <= _THICKEST_EMS * font_px) & (widths >= 0.9 * heights)]
    by_row = defaultdict(list)
    for x0, y0, x1, y1 in pixel_boxes(edges, grey.shape).tolist():
        by_row[(y0 + y1) // 2].append((x0, y0, x1, y1))
    bridge, rules = np.ones((1, round(_DASH_GAP_EMS * font_px) | 1), np.uint8), []
    for y, pieces in by_row.items():
        if sum(x1 - x0 for x0, _, x1, _ in pieces) < _SHORTEST_EMS * font_px:
            continue
        drawn = np.zeros((1, grey.shape[1]), np.uint8)
        for x0, _, x1, _ in pieces:
            drawn[0, x0:x1] = 1
        top, bottom = min(piece[1] for piece in pieces), max(piece[3] for piece in pieces)
        band = np.ascontiguousarray(grey[max(top - _REACH_PX, 0) : bottom + _REACH_PX])
        shown = cv2.morphologyEx(drawn * (np.ptp(band, axis=0) >= _LEAST_CONTRAST), cv2.MORPH_CLOSE, bridge)
        runs = np.flatnonzero(np.diff(shown[0], prepend=0, append=0)).reshape(-1, 2)
        rules += [(y, start, end) for start, end in runs.tolist() if end - start >= _SHORTEST_EMS * font_px]
    return np.reshape(np.array(rules, float), (-1, 3))
