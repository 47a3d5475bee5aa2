"""Cuts lines of text out of a picture as they are, with whatever rules, fills and shadows lie around them."""

import cv2
import numpy as np

from edgetab.core.types import Array, Box, Pixels

HEIGHT = 32
FONT_PX = 21  # which leaves room for Vietnamese and Thai marks, stacked above a capital
STRIDE = 4  # pixels for each of the readers' frames
SIDE_MARGIN_EMS = 0.45
GAP_PX = 8  # between two lines of a strip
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


def cut_line(grey: Pixels, box: Box) -> Pixels:
    """A crop of the readers' height, in which the ground is 0 and the print is bright, whichever was darker."""
    x0, y0, x1, y1 = box
    scale = FONT_PX / (y1 - y0)
    size = max(round(x1 - x0), 1), max(round(HEIGHT / scale), 1)
    crop = cv2.getRectSubPix(grey, size, ((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2))
    width = max(round(size[0] * scale / STRIDE), 1) * STRIDE
    crop = cv2.resize(crop, (width, HEIGHT), interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_CUBIC)
    margin = (HEIGHT - FONT_PX) // 2
    levels = np.sort(crop[margin:-margin, ::2], None)
    darkest, ground, lightest = (int(levels[round(share * (len(levels) - 1))]) for share in (0.005, 0.5, 0.995))
    # In heavy print the median may be wrong about which is the ground. The readers are trained to bear that.
    if lightest - ground > ground - darkest:
        crop, darkest, lightest = ~crop, 255 - lightest, 255 - darkest
    gain = 255 / max(lightest - darkest, _LEAST_CONTRAST)
    return cv2.addWeighted(crop, -gain, crop, 0, gain * lightest)
