"""Makes one picture of several frames of a steady page, with less grain than any of them."""

from collections.abc import Sequence

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels
from edgetab.pipeline.camera.tracking import aligned

_LEAST_GRAIN = 2.5  # grey levels; a cleaner frame is best left as it is
_GRAIN_PER_STEP = 1.05  # the deviation of noise, over the median step between neighbours
_CORNERS = 60


def combine(sharpest: Pixels, others: Sequence[tuple[Pixels, Array]], box: Array) -> Pixels:
    """Each of the `others` comes with its rough pose from the `sharpest`. They are aligned on the print in `box`."""
    x0, y0, x1, y1 = box.clip(0).astype(int).tolist()
    part = sharpest[y0:y1, x0:x1]
    if _GRAIN_PER_STEP * np.median(cv2.absdiff(part[::4, 1:], part[::4, :-1])) < _LEAST_GRAIN:
        return sharpest
    corners = cv2.goodFeaturesToTrack(part, _CORNERS, 0.05, 12)[:, 0] + np.array([x0, y0], np.float32)
    total, count = sharpest.astype(np.float32), 1
    for grey, pose in others:
        if (exact := aligned(grey, sharpest, corners, pose, cv2.INTER_CUBIC)) is not None:
            total += exact
            count += 1
    return cv2.convertScaleAbs(total, alpha=1 / count)
