"""The level of the paper behind the ink."""

import cv2
import numpy as np

from edgetab.core.imaging import edge_pixels, grey_levels, kernel
from edgetab.core.types import Pixels

LEAST_CONTRAST = 12  # grey levels; anything fainter is taken for paper
_PAPER_QUANTILE = 0.9
_DARK_PAGE_MEDIAN, _DARK_PAGE_PAPER = 100, 180  # grey levels
_MID_GREY = 128
_RANGE_QUANTILES = [0.002, 0.5, 0.998]  # the darkest ink, the paper, and the lightest
_LIGHTING_PX, _LIGHTING_BLUR_PX = 21, 7
DARKEST_PAPER = 140  # grey level; anything darker may have light text on it
_LIGHT_INK_RATIO = 1.5  # of the contrast above the paper to that below it
_DIM_PAPER, _FADED_CONTRAST = 230, 140  # grey levels
_FAINTEST_STROKE = 1.5 * LEAST_CONTRAST  # grey levels
_MAX_CONTRAST_GAIN = 4


def paper_level(grey: Pixels) -> int:
    """The grey level of light paper behind dark ink."""
    return grey_levels(grey, [_PAPER_QUANTILE])[0]


def margin_level(grey: Pixels) -> int:
    """The grey level around a picture's ink, light or dark, going by its corners."""
    return int(sorted(grey[[0, 0, -1, -1], [0, -1, 0, -1]].tolist())[2])


def padding_level(grey: Pixels) -> float:
    """The grey level that would continue a picture beyond its edge."""
    median, paper = grey_levels(grey, [0.5, _PAPER_QUANTILE])
    return float(np.median(edge_pixels(grey))) if median < _MID_GREY else paper


def paper_map(thumbnail: Pixels) -> Pixels:
    """The paper's level at each pixel of a photo's thumbnail, with the print closed over."""
    closed = cv2.morphologyEx(thumbnail, cv2.MORPH_CLOSE, kernel(_LIGHTING_PX, _LIGHTING_PX))
    return cv2.GaussianBlur(closed, (_LIGHTING_BLUR_PX, _LIGHTING_BLUR_PX), 0)


def has_light_print(grey: Pixels, window: int) -> bool:
    """Print is the rarer tone within a `window` of a few lines, so it skews the levels. A shadow's edge does not."""
    detail = cv2.subtract(grey, cv2.blur(grey, (window, window)), dtype=cv2.CV_32F)
    return bool((detail * detail * detail).sum() > 0)


def on_light_paper(page: Pixels) -> tuple[Pixels, int]:
    """The page, inverted if it has light print on dark, and then its paper's level."""
    median, paper = grey_levels(page, [0.5, _PAPER_QUANTILE])
    return (~page, 255 - median) if median < _DARK_PAGE_MEDIAN and paper < _DARK_PAGE_PAPER else (page, paper)


def dark_on_light(grey: Pixels) -> Pixels | None:
    """Invert light text on a dark ground, and stretch a dim or faded picture. None if it is all grain and shadow."""
    darkest, paper, lightest = grey_levels(grey, _RANGE_QUANTILES)
    is_inverted = paper < DARKEST_PAPER and lightest - paper > _LIGHT_INK_RATIO * (paper - darkest)
    if is_inverted:
        grey, darkest, lightest = ~grey, 255 - lightest, 255 - darkest
    if lightest < _DIM_PAPER or lightest - darkest < _FADED_CONTRAST:
        if (
            cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)).max()
            < _FAINTEST_STROKE
        ):
            return None
        gain = min(255 / max(lightest - darkest, 1), _MAX_CONTRAST_GAIN)
        grey = cv2.LUT(grey, (255 - (lightest - np.arange(256)) * gain).clip(0, 255).astype(np.uint8))
    return grey
