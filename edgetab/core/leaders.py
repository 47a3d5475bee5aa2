"""Finds dot leaders: in a text layer, in what OCR has read, and in the ink."""

import re

import cv2
import numpy as np

from edgetab.core.imaging import kernel
from edgetab.core.types import Array, Pixels

_LEAST_DOTS = 4  # three are an ellipsis
# A point that stands apart from a leader, and before a digit or after a word, is no part of it.
_TYPED = re.compile(
    rf"[.·]{{{_LEAST_DOTS},}}(?: [.·]+(?!\d))*"
    rf"|(?:[.·]{{1,3}} ){{{_LEAST_DOTS - 1},}}[.·]+(?!\d)"
    rf"|(?:… ?)+…(?:\.+(?!\d))?|_{{{_LEAST_DOTS},}}"
)
_TRAILING = re.compile(rf"(?<=\S) ?(?:[.·…] ?){{{_LEAST_DOTS},}}$")
_CHAIN_EMS = (0.8, 1.6), (0.45, 2.0)  # the widest gap and the least length: along x, then along y
_DOT_THICKNESS_EMS, _DOT_LENGTH_EMS = 0.22, 0.45


def blank_leaders(text: str) -> str:
    """Spaces in place of leaders, so that every other character keeps its index."""
    return _TYPED.sub(lambda dots: " " * len(dots[0]), text)


def strip_trailing_leader(text: str) -> str:
    return _TRAILING.sub("", text)


def leader_blobs(inked: Pixels, labels: Array, boxes: Array, em: float) -> Array:
    """Which blobs belong to a leader or a broken rule: a chain of small marks, longer than an ellipsis."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    found = np.zeros(len(boxes), bool)
    for axis, (gap, length) in enumerate(_CHAIN_EMS):
        is_small = (sizes[:, 1 - axis] <= _DOT_THICKNESS_EMS * em + 1) & (sizes[:, axis] <= _DOT_LENGTH_EMS * em + 1)
        is_small[0] = False
        if is_small.sum() < _LEAST_DOTS:
            continue
        small = (is_small * np.uint8(255)).take(labels)
        thick, bridge, line = (
            np.rot90(window, axis) for window in (kernel(1, 3), kernel(gap * em, 1), kernel(length * em, 1))
        )
        chain = cv2.morphologyEx(cv2.dilate(small, thick), cv2.MORPH_CLOSE, bridge) & ~cv2.dilate(inked & ~small, thick)
        chain = cv2.morphologyEx(chain, cv2.MORPH_OPEN, line, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        found[labels[(chain & small) > 0]] = True
    return found
