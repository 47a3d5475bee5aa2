"""From the page network's masks to blocks of captions and of notes."""

import cv2
import numpy as np

from edgetab.core.imaging import kernel
from edgetab.core.types import Array

MASK_STRIDE = 4  # pixels
_GAP_CELLS = 5, 1  # across and down, over which a block holds together
_LEAST_CELLS = 4


def find_blocks(context: Array, least_probability: float) -> tuple[Array, Array]:
    """Boxes around captions, and around notes. `context` has the probability of each."""
    captions, notes = np.moveaxis(context, 2, 0)
    is_marked = captions + notes > least_probability
    return _boxes(is_marked & (captions > notes)), _boxes(is_marked & (captions <= notes))


def _boxes(mask: Array) -> Array:
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, kernel(*_GAP_CELLS))
    stats = cv2.connectedComponentsWithStats(closed)[2][1:].astype(float)
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[stats[:, 4] >= _LEAST_CELLS] * MASK_STRIDE
