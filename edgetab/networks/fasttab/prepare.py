"""Scales a picture so that its text has the size that FastTab was trained on."""

from dataclasses import dataclass

import cv2

from edgetab.core.crop import Crop
from edgetab.core.imaging import resize
from edgetab.core.paper import paper_level
from edgetab.core.types import Array, Pixels
from edgetab.errors import EdgetabError
from edgetab.networks.shapes import round_up, to_patches

MARGIN = 4  # pixels
MAX_ENLARGEMENT = 2.0
MAX_SIDE, MAX_AREA = 32_768, 64_000_000  # pixels, once scaled; 1,000 rows by 60 columns fit
_SQUEEZE = 0.93  # the share of its length to which a side may shrink, to fit a smaller size


@dataclass(frozen=True)
class Prepared:
    ink: Pixels  # 0 is paper
    patches: Array  # the same, as 1 x height/4 x width/4 x 16
    scale: tuple[float, float]  # network pixels per crop pixel, in y and x

    def to_crop(self, positions: Array, axis: int) -> Array:
        return (positions - MARGIN) / self.scale[axis]

    def to_network(self, positions: Array, axis: int) -> Array:
        return positions * self.scale[axis] + MARGIN


def prepare(crop: Crop, font_px: float, width_share: float = 1.0) -> Prepared:
    """`width_share` narrows the print, since columns need fewer pixels than rows."""
    scale = min(font_px / crop.font_px, MAX_ENLARGEMENT)
    wanted = max(1, round(len(crop.grey) * scale)), max(1, round(crop.grey.shape[1] * scale * width_share))
    height, width = (round_up(round(side * _SQUEEZE) + 2 * MARGIN, 16) for side in wanted)
    if max(height, width) > MAX_SIDE or height * width > MAX_AREA:
        raise EdgetabError(
            f"This picture holds too much small print: {width:,} x {height:,} pixels with its text scaled to "
            f"{font_px:.0f} px, past the limit of {MAX_SIDE:,} a side or {MAX_AREA:,} in all. Cut it into parts."
        )
    rows, cols = min(wanted[0], height - 2 * MARGIN), min(wanted[1], width - 2 * MARGIN)
    small = resize(crop.grey, cols, rows)
    below, right = height - rows - MARGIN, width - cols - MARGIN
    paper = paper_level(small)
    ink = ~cv2.copyMakeBorder(small, MARGIN, below, MARGIN, right, cv2.BORDER_CONSTANT, value=paper)
    return Prepared(ink, to_patches(ink)[None], (rows / crop.grey.shape[0], cols / crop.grey.shape[1]))
