"""What every later step needs to know about a picture: where its ink is, which way round, and how big the text is."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgetab.core.font_size import measure_font_px
from edgetab.core.imaging import grey_levels
from edgetab.core.paper import LEAST_CONTRAST
from edgetab.core.types import Array, Pixels


@dataclass(frozen=True)
class Crop:
    grey: Pixels  # cropped to the ink and made dark on light
    origin: tuple[int, int]  # x and y of the crop in the whole picture
    font_px: float


def crop_to_ink(grey: Pixels) -> Crop | None:
    """None if the picture is blank."""
    paper = sorted(grey[[0, 0, -1, -1], [0, -1, 0, -1]].tolist())[2]
    rows, cols = (_inked(grey, paper, axis) for axis in (1, 0))
    if not len(rows) or rows[-1] - rows[0] < 3 or cols[-1] - cols[0] < 3:
        return None
    if (inked := _dark_on_light(grey[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1])) is None:
        return None
    return Crop(inked, (int(cols[0]), int(rows[0])), measure_font_px(inked))


def _inked(grey: Pixels, paper: int, axis: int) -> Array:
    return np.flatnonzero((grey.min(axis) < paper - LEAST_CONTRAST) | (grey.max(axis) > paper + LEAST_CONTRAST))


def _dark_on_light(grey: Pixels) -> Pixels | None:
    """Invert light text on a dark ground, and stretch a dim or faded picture. None if it is all grain and shadow."""
    darkest, paper, lightest = grey_levels(grey, [0.002, 0.5, 0.998])
    is_inverted = paper < 140 and lightest - paper > 1.5 * (paper - darkest)
    if is_inverted:
        grey, darkest, lightest = ~grey, 255 - lightest, 255 - darkest
    if lightest < 230 or lightest - darkest < 140:
        if (
            cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)).max()
            < 1.5 * LEAST_CONTRAST
        ):
            return None
        gain = min(255 / max(lightest - darkest, 1), 4)
        grey = cv2.LUT(grey, (255 - (lightest - np.arange(256)) * gain).clip(0, 255).astype(np.uint8))
    return grey
