"""Cuts a line of text out as it is, with whatever rules, fills and shadows lie around it. Training uses this too."""

import cv2

from edgetab.core.imaging import kernel
from edgetab.core.paper import has_light_print
from edgetab.core.types import Box, Pixels
from edgetab.networks.readers.strip import STRIDE

LINE_EMS = 1.5  # a crop's height, which leaves room for Vietnamese and Thai marks, stacked above a capital
GAP_PX = 8  # between two lines of a strip
_STROKE_EMS = 0.7  # anything thicker is a fill
_LEAST_CONTRAST = 40  # grey levels; fainter marks are not raised to full strength, since they may be grain


def cut_line(grey: Pixels, box: Box, height: int) -> Pixels:
    """`box` is an em high. In the crop the ground is 0 and the print is bright, whichever was darker."""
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
