"""Makes a photograph look like a scan: even white paper, and no desk around it."""

import cv2
import numpy as np

from edgetab.core.imaging import edge_pixels, grey_levels, kernel, scaled
from edgetab.core.paper import DARKEST_PAPER, has_light_print, paper_map
from edgetab.core.types import Pixels

_SIDE_PX = 256
_UNEVEN = 25  # grey levels
_LIGHT_QUANTILES = [0.03, 0.9]  # the paper's dim and bright parts
_PRINTED_WHITE = 235  # grey level
_WHITE_SLACK, _WHITE_SHARE = 6, 0.6  # in grey levels; of the picture
_FLAT_TONES, _FLAT_SHARE = 4, 0.75  # so few grey levels cover so much of a screenshot
_DESK_EDGE_SHARE, _DESK_CONTRAST = 0.7, 50  # of the picture's edge; in grey levels
_STRAY_LIGHT_SHARE = 0.02  # of the picture
_LEAST_SHEET_SHARE, _MOST_SHEET_SHARE = 0.2, 0.9
_EDGE_STEP = 0.08  # of the grey level, over two of the thumbnail's pixels
_PRINT_LEVEL, _PRINT_SHARE = 0.85, 0.01  # of its paper's grey level; of a patch
_DEEP_PX = 15  # in the thumbnail


def even_out(grey: Pixels) -> Pixels:
    """Returns the very same array if the paper is already even, as on a scan or a screenshot."""
    small = scaled(grey, _SIDE_PX / max(grey.shape))
    if np.median(small) < DARKEST_PAPER and has_light_print(scaled(grey, min(4 * _SIDE_PX / max(grey.shape), 1)), 15):
        return grey if (evened := _evened(inverse := ~grey, ~small)) is inverse else evened
    return _evened(grey, small)


def _evened(grey: Pixels, small: Pixels) -> Pixels:
    close = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    paper = paper_map(small)
    dim, bright = grey_levels(paper, _LIGHT_QUANTILES)
    # A scan or a screenshot has one white, with flat fills on it. Light in a room is never that even.
    is_printed = (bright > _PRINTED_WHITE and np.mean(paper > bright - _WHITE_SLACK) > _WHITE_SHARE) or (
        np.sort(np.bincount(close.ravel()))[-_FLAT_TONES:].sum() > _FLAT_SHARE * close.size
    )
    if (sheet := _sheet(close, bright)) is not None:
        sheet = _with_its_shadows(sheet, small, close)
    if sheet is None and (bright - dim < _UNEVEN or is_printed):
        return grey
    size = grey.shape[::-1]
    evened = cv2.divide(grey, cv2.resize(np.maximum(paper, bright // 4 + 1), size), scale=255)
    return evened if sheet is None else cv2.max(evened, cv2.resize(~sheet, size, interpolation=cv2.INTER_NEAREST))


def _sheet(small: Pixels, bright: int) -> Pixels | None:
    """A mask of the sheet of paper, if something darker lies along most of the picture's edge."""
    level, light = cv2.threshold(small, 0, 255, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    rim = edge_pixels(small)
    if np.mean(rim <= level) < _DESK_EDGE_SHARE or np.median(rim) > bright - _DESK_CONTRAST or not light.any():
        return None
    outlines = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = max(outlines, key=cv2.contourArea)
    sheet = cv2.fillConvexPoly(np.zeros_like(small), cv2.convexHull(largest), 255)
    # A table with a dark frame, or a dark header, has more light parts than one; a desk has none.
    is_alone = (
        np.count_nonzero(light & ~sheet) < _STRAY_LIGHT_SHARE * light.size
        and _LEAST_SHEET_SHARE < np.mean(sheet > 0) < _MOST_SHEET_SHARE
    )
    return cv2.erode(sheet, np.ones((5, 5), np.uint8)) if is_alone else None


def _with_its_shadows(sheet: Pixels, small: Pixels, close: Pixels) -> Pixels:
    """Paper in a shadow can be as dark as the desk. It is a smooth patch that reaches into the sheet, or has print."""
    is_smooth = cv2.morphologyEx(close, cv2.MORPH_GRADIENT, kernel(3, 3)) < _EDGE_STEP * close
    _, patches = cv2.connectedComponents(is_smooth.view(np.uint8), connectivity=4)
    areas, printed = (np.bincount(patches.ravel(), weights) for weights in (None, (small < _PRINT_LEVEL * close).flat))
    is_paper = (printed > _PRINT_SHARE * areas) & (areas > _STRAY_LIGHT_SHARE * small.size)
    is_paper[patches[cv2.erode(sheet, kernel(2 * _DEEP_PX, 2 * _DEEP_PX)) > 0]] = True
    return cv2.fillConvexPoly(sheet, cv2.convexHull(cv2.findNonZero(sheet | (is_paper[patches] & is_smooth))), 255)
