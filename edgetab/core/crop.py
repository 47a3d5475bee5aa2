"""Preprocessing: a picture cropped to its ink and made dark on light, with the size of its text."""

from dataclasses import dataclass

import numpy as np

from edgetab.core.font_size import measure_font_px
from edgetab.core.paper import LEAST_CONTRAST, dark_on_light, margin_level
from edgetab.core.types import Array, Pixels

_LEAST_EXTENT_PX = 3  # anything smaller is a speck


@dataclass(frozen=True)
class Crop:
    grey: Pixels  # cropped to the ink and made dark on light
    origin: tuple[int, int]  # x and y of the crop in the whole picture
    font_px: float


def crop_to_ink(grey: Pixels) -> Crop | None:
    """None if the picture is blank."""
    if (box := inked_box(grey)) is None:
        return None
    x0, y0, x1, y1 = box.tolist()
    if (inked := dark_on_light(grey[y0:y1, x0:x1])) is None:
        return None
    return Crop(inked, (x0, y0), measure_font_px(inked))


def inked_box(grey: Pixels) -> Array | None:
    """The box around all that differs from the margin. None if that is no more than a speck."""
    paper = margin_level(grey)
    rows, cols = (_inked(grey, paper, axis) for axis in (1, 0))
    if not len(rows) or rows[-1] - rows[0] < _LEAST_EXTENT_PX or cols[-1] - cols[0] < _LEAST_EXTENT_PX:
        return None
    return np.array([cols[0], rows[0], cols[-1] + 1, rows[-1] + 1])


def _inked(grey: Pixels, paper: int, axis: int) -> Array:
    return np.flatnonzero((grey.min(axis) < paper - LEAST_CONTRAST) | (grey.max(axis) > paper + LEAST_CONTRAST))
