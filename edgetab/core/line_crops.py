"""The pictures of single lines of text that the readers take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.types import Box, Pixels

_PADDING_PX = 2  # above and below a line's ink, together


@dataclass(frozen=True)
class LineCrop:
    ink: Pixels  # a tight crop; 0 is paper
    em: float
    box: Box  # in the crop's pixels
    scene: Pixels  # the picture as it is, at the scale of `ink`, with the line at its middle and a little to each side

    def upside_down(self) -> "LineCrop":
        return replace(self, ink=cv2.flip(self.ink, -1), scene=self.scene[::-1, ::-1])


def with_least_em(lines: Sequence[LineCrop], share: float) -> list[LineCrop]:
    """The taller lines are about an em high in any script, so a font is taken to be at least `share` of that."""
    least = share * float(np.quantile([len(line.ink) - _PADDING_PX for line in lines], 0.8)) if lines else 0
    return [line if line.em >= least else replace(line, em=least) for line in lines]


def crop_line(crop: Crop, box: Sequence[int], paper: Callable[[Pixels], Any] = np.median) -> LineCrop | None:
    """The pixels in a box, as their distance from the level that `paper` finds in them. None if it holds none."""
    x0, y0, x1, y1 = box
    if not (pixels := crop.grey[y0:y1, x0:x1]).size:
        return None
    ink = cv2.absdiff(pixels, np.full_like(pixels, paper(pixels)))
    return LineCrop(ink, crop.font_px, (x0, y0, x1, y1), scene=np.pad(pixels, ((1, 1), (0, 0)), "median"))
