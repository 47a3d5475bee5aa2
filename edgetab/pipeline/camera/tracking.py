"""Where the scene of one frame lies in a later one, and whether it is still the same scene."""

import cv2
import numpy as np

from edgetab.core.imaging import halve, kernel
from edgetab.core.legibility import SATURATED
from edgetab.core.types import Array, Pixels

_THUMBNAIL_PX = 640  # at most, along the longer side
_MOST_CORNERS, _LEAST_CORNERS, _FOLLOWED_SHARE = 80, 8, 0.5
_STRAY_PX = 1.0  # in the thumbnail
_COMPARED_EM_PX, _MOST_COMPARED_PX = 13, 300_000  # the second keeps a frame's time down
_WORD_PX, _LETTER_PX, _GLARE_REACH_PX = (27, 11), (5, 7), 55
_PRINT_DEVIATION, _LEAST_CORRELATION = 0.3, 0.5  # the first is a share of the strongest print's
_ODD_LETTER_RATIO, _LEAST_RESIDUE_SHARE = 45, 0.002  # the second is for frames with no grain
_INNER = np.s_[4:-4, 4:-4]  # of a patch, whose edges cut through print


class Frame:
    def __init__(self, grey: Pixels) -> None:
        self.grey = self.thumbnail = grey
        self.step = 1  # the frame's pixels for each of the thumbnail's
        while max(self.thumbnail.shape) > _THUMBNAIL_PX:
            self.thumbnail, self.step = halve(self.thumbnail), 2 * self.step


class _Print:
    def __init__(self, grey: Pixels) -> None:
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1)
        self.grey, self.strokes = grey, smooth - cv2.blur(smooth, (9, 9))
        self.power = cv2.blur(self.strokes**2, _WORD_PX)


class KeyFrame:
    """A pose is the homography from its pixels to those of another frame. `box` is the part of it that matters."""

    def __init__(self, frame: Frame, box: Array | None = None) -> None:
        self.frame, self.box = frame, np.array([0, 0, *frame.grey.shape[::-1]]) if box is None else box
        mask = np.zeros_like(frame.thumbnail)
        x0, y0, x1, y1 = (self.box / frame.step).clip(0).astype(int).tolist()
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
        found = cv2.goodFeaturesToTrack(frame.thumbnail, _MOST_CORNERS, 0.03, 5, mask=mask)
        self.corners = np.empty((0, 2), np.float32) if found is None else found[:, 0]
        self._print: _Print | None = None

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
        """As on the next copy of one form. Light and glare do not count."""
        scale = min(_COMPARED_EM_PX / em, 1, (_MOST_COMPARED_PX / np.prod(self.box[2:] - self.box[:2])) ** 0.5)
        if self._print is None:
            self._print = _Print(self.patch(self.frame, np.eye(3), scale))
        old, rough = self._print, self.patch(frame, pose, scale)
        points = (self.corners * self.frame.step - self.box[:2]) * scale
        exact = aligned(rough, old.grey, points, np.eye(3))
        new = _Print(rough if exact is None else exact)
        is_burnt = cv2.erode(((new.grey >= SATURATED) & (old.grey < SATURATED)).view(np.uint8), kernel(5, 5))
        is_seen = cv2.dilate(is_burnt, kernel(_GLARE_REACH_PX, _GLARE_REACH_PX), borderValue=0) == 0
        power = np.maximum(old.power, new.power)
        if not (is_print := is_seen & (power > _PRINT_DEVIATION**2 * power.max())).any():
            return False
        shared = old.strokes * new.strokes
        is_unlike = cv2.blur(shared, _WORD_PX) ** 2 < _LEAST_CORRELATION**2 * old.power * new.power
        if (is_print & is_unlike).sum() > np.prod(_WORD_PX):
            return True
        gain = shared.sum() / np.vdot(old.strokes, old.strokes)
        residue = cv2.blur((new.strokes - gain * old.strokes) ** 2, _LETTER_PX)
        usual = residue.mean(where=is_print) + _LEAST_RESIDUE_SHARE * power.max()
        return bool(residue[_INNER].max(where=is_seen[_INNER], initial=0) > _ODD_LETTER_RATIO * usual)


def aligned(
    grey: Pixels, target: Pixels, points: Array, rough: Array, interpolation: int = cv2.INTER_LINEAR
) -> Pixels | None:
    """Laid exactly over `target`, in which the `points` are corners. `rough` is the pose from that to this."""
    if len(points) < 4:
        return None
    starts, guessed = points.astype(np.float32), moved(points, rough).astype(np.float32)
    ends = cv2.calcOpticalFlowPyrLK(
        target, grey, starts, guessed, winSize=(13, 13), maxLevel=1, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )[0]
    if (exact := cv2.findHomography(starts, ends, cv2.RANSAC, 1)[0]) is None:
        return None
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(grey, exact, grey.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def moved(points: Array, pose: Array) -> Array:
    """Any array whose last axis is x and y."""
    projected = points @ pose[:, :2].T + pose[:, 2]
    return np.asarray(projected[..., :2] / projected[..., 2:])
