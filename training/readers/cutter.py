"""Cuts lines of text out of a picture as they are, with whatever rules, fills and shadows lie around them."""

import cv2
import numpy as np

from edgetab.core.imaging import kernel
from edgetab.core.paper import has_light_print
from edgetab.core.types import Array, Box, Pixels
from edgetab.networks.readers.strip import STRIDE

LINE_EMS = 1.5  # a crop's height, which leaves room for Vietnamese and Thai marks, stacked above a capital
SIDE_MARGIN_EMS = 0.45
GAP_PX = 8  # between two lines of a strip
_STROKE_EMS = 0.7  # anything thicker is a fill
_LEAST_CONTRAST = 40  # grey levels; fainter marks are not raised to full strength, since they may be grain


def find_lines(mask: Pixels, cell: Box, font_px: float) -> Array:
    """The boxes of a cell's lines, from the top down. `mask` marks the middle half of each line of text."""
    x0, y0, x1, y1 = (max(round(edge), 0) for edge in cell)
    if not (marks := mask[y0:y1, x0:x1]).any():
        return np.zeros((0, 4))
    _, _, stats, centres = cv2.connectedComponentsWithStats(marks, connectivity=4)
    lines: list[list[float]] = []  # left, right, middle and thickness, the last two from its largest piece
    for piece in np.argsort(-stats[1:, cv2.CC_STAT_AREA]) + 1:
        left, _, width, _, area = stats[piece].tolist()
        middle = centres[piece, 1] + 0.5
        if line := next((line for line in lines if abs(line[2] - middle) < 0.6 * font_px), None):
            line[:2] = min(line[0], left), max(line[1], left + width)
        elif area > 0.04 * font_px**2:
            lines.append([left, left + width, middle, area / width])
    boxes = [
        # Only a line that is far thicker than the rest is taken for a larger font, since the mask is coarse.
        (left, middle - half, right, middle + half)
        for left, right, middle, thickness in sorted(lines, key=lambda line: line[2])
        for half in [thickness if thickness > 0.75 * font_px else font_px / 2]
    ]
    return np.reshape(boxes, (-1, 4)) + np.array([x0, y0, x0, y0])


def with_margins(line: Box, cell: Box) -> Box:
    """A line's box is an em high. It grows sideways, within its cell, since the mask may stop a letter short."""
    margin = SIDE_MARGIN_EMS * (line[3] - line[1])
    return max(line[0] - margin, cell[0]), line[1], min(line[2] + margin, cell[2]), line[3]


def cut_line(grey: Pixels, box: Box, height: int) -> Pixels:
    """A crop of the readers' height, in which the ground is 0 and the print is bright, whichever was darker."""
    x0, y0, x1, y1 = box
    scale = height / LINE_EMS / (y1 - y0)
    size = max(round(x1 - x0), 1), max(round(height / scale), 1)
    crop = cv2.getRectSubPix(grey, size, ((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2))
    width = max(round(size[0] * scale / STRIDE), 1) * STRIDE
    crop = cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_CUBIC)
    middle = slice(height // 6, -(height // 6))
    way = cv2.MORPH_TOPHAT if has_light_print(crop[middle], height) else cv2.MORPH_BLACKHAT
    ink = cv2.morphologyEx(crop, way, kernel(_STROKE_EMS * height / LINE_EMS, _STROKE_EMS * height / LINE_EMS))
    return cv2.convertScaleAbs(ink, alpha=255 / max(int(ink[middle].max()), _LEAST_CONTRAST))
