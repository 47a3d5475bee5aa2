"""Where the scene of one frame lies in a later one, and whether it is still the same scene."""

import cv2
import numpy as np

from edgetab.core.imaging import halve, kernel
from edgetab.core.legibility import SATURATED
from edgetab.core.types import Array, Pixels

_THUMBNAIL_PX = 640  # at most, along the longer side
_MOST_CORNERS, _LEAST_CORNERS, _FOLLOWED_SHARE = 80, 8, 0.5
_STRAY_PX = 1.0  # in the thumbnail
_COMPARED_EM_PX = 7
_BLOCK_PX = 21, 9  # about a short word
_PRINT_DEVIATION, _LEAST_CORRELATION = 0.3, 0.5  # the first is a share of the strongest print's
_MOST_CHANGED_BLOCKS = 1.0


class Frame:
    def __init__(self, grey: Pixels) -> None:
        self.grey = self.thumbnail = grey
        self.step = 1  # the frame's pixels for each of the thumbnail's
        while max(self.thumbnail.shape) > _THUMBNAIL_PX:
            self.thumbnail, self.step = halve(self.thumbnail), 2 * self.step


class KeyFrame:
    """A pose is the homography from its pixels to those of another frame. `box` is the part of it that matters."""

    def __init__(self, frame: Frame, box: Array | None = None) -> None:
        self.frame, self.box = frame, np.array([0, 0, *frame.grey.shape[::-1]]) if box is None else box
        mask = np.zeros_like(frame.thumbnail)
        x0, y0, x1, y1 = (self.box / frame.step).clip(0).astype(int).tolist()
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
        found = cv2.goodFeaturesToTrack(frame.thumbnail, _MOST_CORNERS, 0.03, 5, mask=mask)
        self.corners = np.empty((0, 2), np.float32) if found is None else found[:, 0]

    @property
    def is_blank(self) -> bool:
        return len(self.corners) < _LEAST_CORNERS

    def follow(self, frame: Frame, guess: Array) -> Array | None:
        """None if the scene is not found near the guessed pose."""
        if self.is_blank or frame.grey.shape != self.frame.grey.shape:
            return None
        step, start = frame.step, self.corners
        guessed = (moved(start * step, guess) / step).astype(np.float32)
        ends, is_found, _ = cv2.calcOpticalFlowPyrLK(
            self.frame.thumbnail, frame.thumbnail, start, guessed, winSize=(15, 15), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        least, kept = max(_LEAST_CORNERS, _FOLLOWED_SHARE * len(start)), is_found[:, 0] > 0
        if kept.sum() < least:
            return None
        pose, agrees = cv2.findHomography(
            start[kept] * step, ends[kept] * step, cv2.RANSAC, _STRAY_PX * step, maxIters=50
        )
        return pose if pose is not None and agrees.sum() >= least else None

    def patch(self, frame: Frame, pose: Array, scale: float) -> Pixels:
        """What the box shows in another frame."""
        x0, y0, x1, y1 = self.box.tolist()
        size = max(round((x1 - x0) * scale), 1), max(round((y1 - y0) * scale), 1)
        matrix, grey = pose @ np.array([[1 / scale, 0, x0], [0, 1 / scale, y0], [0, 0, 1]]), frame.grey
        while scale <= 0.5:
            grey, matrix, scale = halve(grey), np.diag([0.5, 0.5, 1]) @ matrix, 2 * scale
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(grey, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def has_other_print(self, frame: Frame, pose: Array, em: float) -> bool:
        """Whether more than a word differs, as on the next copy of one form. Light and glare do not count."""
        scale = min(_COMPARED_EM_PX / em, 1)
        patches = self.patch(self.frame, np.eye(3), scale), self.patch(frame, pose, scale)
        old, new = (cv2.GaussianBlur(patch.astype(np.float32), (3, 3), 0) for patch in patches)
        old, new = old - cv2.blur(old, (7, 7)), new - cv2.blur(new, (7, 7))
        shared, old_power, new_power = (cv2.blur(a * b, _BLOCK_PX) for a, b in ((old, new), (old, old), (new, new)))
        power = np.maximum(old_power, new_power)
        differs = (power > _PRINT_DEVIATION**2 * power.max()) & (
            shared**2 < _LEAST_CORRELATION**2 * old_power * new_power
        )
        is_burnt = (patches[1] >= SATURATED) & (patches[0] < SATURATED)
        differs &= (
            cv2.dilate(cv2.erode(is_burnt.view(np.uint8), kernel(5, 5)), kernel(2 * _BLOCK_PX[0], 2 * _BLOCK_PX[0]))
            == 0
        )
        return bool(differs.sum() > _MOST_CHANGED_BLOCKS * np.prod(_BLOCK_PX))


def moved(points: Array, pose: Array) -> Array:
    """Any array whose last axis is x and y."""
    projected = points @ pose[:, :2].T + pose[:, 2]
    return np.asarray(projected[..., :2] / projected[..., 2:])
