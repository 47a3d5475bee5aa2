"""The pictures of single lines of text that the readers take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.types import Box, Pixels


@dataclass(frozen=True)
class LineCrop:
    ink: Pixels  # a tight crop; 0 is paper
    em: float
    box: Box  # in the crop's pixels


def crop_line(crop: Crop, box: Sequence[int], paper: Callable[[Pixels], Any] = np.median) -> LineCrop | None:
    """The pixels in a box, as their distance from the level that `paper` finds in them. None if it holds none."""
    x0, y0, x1, y1 = box
    if not (pixels := crop.grey[y0:y1, x0:x1]).size:
        return None
    return LineCrop(cv2.absdiff(pixels, np.full_like(pixels, paper(pixels))), crop.font_px, (x0, y0, x1, y1))
