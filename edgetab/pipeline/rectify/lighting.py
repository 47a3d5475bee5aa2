"""Makes a photograph look like a scan: even white paper, and no desk around it."""

import cv2
import numpy as np

from edgetab.core.imaging import edge_pixels, grey_levels, scaled
from edgetab.core.paper import paper_map
from edgetab.core.types import Pixels

_SIDE = 256
_UNEVEN = 25  # grey levels


def even_out(grey: Pixels) -> Pixels:
    """Returns the very same array if the paper is already even, as on a scan or a screenshot."""
    small = scaled(grey, _SIDE / max(grey.shape))
    close = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    paper = paper_map(small)
    dim, bright = grey_levels(paper, [0.03, 0.9])
    # A scan or a screenshot has one white, with flat fills on it. Light in a room is never that even.
    is_printed = bright > 235 and (
        np.mean(paper > bright - 6) > 0.6 or np.sort(np.bincount(close.ravel()))[-4:].sum() > 0.75 * close.size
    )
    sheet = _sheet(close, bright)
    if sheet is None and (bright - dim < _UNEVEN or is_printed):
        return grey
    size = grey.shape[::-1]
    evened = cv2.divide(grey, cv2.resize(np.maximum(paper, bright // 4 + 1), size), scale=255)
    return evened if sheet is None else cv2.max(evened, cv2.resize(~sheet, size, interpolation=cv2.INTER_NEAREST))


def _sheet(small: Pixels, bright: int) -> Pixels | None:
    """A mask of the sheet of paper, if something darker lies along most of the picture's edge."""
    level, light = cv2.threshold(small, 0, 255, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    rim = edge_pixels(small)
    if np.mean(rim <= level) < 0.7 or np.median(rim) > bright - 50 or not light.any():
        return None
    outlines = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = max(outlines, key=cv2.contourArea)
    sheet = cv2.fillConvexPoly(np.zeros_like(small), cv2.convexHull(largest), 255)
    # A table with a dark frame, or a dark header, has more light parts than one; a desk has none.
    is_alone = np.count_nonzero(light & ~sheet) < 0.02 * light.size and 0.2 < np.mean(sheet > 0) < 0.9
    return cv2.erode(sheet, np.ones((5, 5), np.uint8)) if is_alone else None
