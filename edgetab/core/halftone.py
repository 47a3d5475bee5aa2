"""Tells a halftone, dither or noise from print: blurred a little, it goes flat, while words and gaps remain."""

import cv2
import numpy as np

from edgetab.core.imaging import halve, kernel
from edgetab.core.types import Array, Pixels

_BLOCK_PX = 64
_LEAST_BLOCKS = 64  # fewer tell too little, and cost little to read
_BLUR_PX = 6  # the standard deviation; it wipes out a screen of up to 12 pixels, or 50 lines an inch at 600 dpi
_LEAST_TEXTURE = 12  # grey levels, on average over a block
# The share of a block's contrast that outlasts the blur, and the share of blocks that must have less.
_SCREEN_CONTRAST, _SCREEN_BLOCKS = 0.02, 0.99
_HALFTONE_CONTRAST, _HALFTONE_BLOCKS = 0.08, 0.7


def is_plain_screen(grey: Pixels) -> bool:
    """Whether all that a picture shows is an even pattern of dots."""
    return _is_flat(grey, _SCREEN_CONTRAST, _SCREEN_BLOCKS)


def may_be_halftone(grey: Pixels) -> bool:
    """Whether most of a picture is dots or noise. So is a table on dithered paper, or one of tiny, cramped print."""
    return _is_flat(grey, _HALFTONE_CONTRAST, _HALFTONE_BLOCKS)


def _is_flat(grey: Pixels, contrast: float, share: float) -> bool:
    rows, cols = (side // _BLOCK_PX for side in grey.shape)
    if rows * cols < _LEAST_BLOCKS:
        return False

    def by_block(pixels: Array) -> Array:
        return cv2.resize(pixels, (cols, rows), interpolation=cv2.INTER_AREA)

    grey = grey[: rows * _BLOCK_PX, : cols * _BLOCK_PX]
    blurred = cv2.GaussianBlur(halve(halve(grey)).astype(np.float32), (0, 0), _BLUR_PX / 4)
    fine = by_block(cv2.absdiff(grey, cv2.resize(blurred.astype(np.uint8), grey.shape[::-1])))
    coarse = by_block(np.abs(blurred - cv2.GaussianBlur(blurred, (0, 0), _BLUR_PX / 2)))
    # The edge of a textured area outlasts any blur.
    inside = cv2.erode((fine > _LEAST_TEXTURE).view(np.uint8), kernel(3, 3), borderValue=0).view(bool)
    return bool(inside.sum() >= _LEAST_BLOCKS and np.mean(coarse[inside] < contrast * fine[inside]) >= share)
