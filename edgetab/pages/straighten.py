"""Brings a picture upright and flat before it is read. A picture that FastTab finds straight is left alone."""

import cv2
import numpy as np

from edgetab.arrays import Pixels
from edgetab.fasttab.model import FastTab
from edgetab.image import MAX_PIXELS
from edgetab.pages.geometry import find_distortion
from edgetab.pages.lighting import even_out
from edgetab.pages.warps import Turn, quarter_turns, resample
from edgetab.sighting import Sighting, sight
from edgetab.survey import DEFAULT_FONT_PX, resize, survey
from edgetab.view import View

SUSPECT = -2.5  # a pose logit above this is worth a closer look
CRISP_FONT_PX = 14  # smaller print is enlarged as it is resampled, or it would blur
LARGEST_SIDE = 30_000  # OpenCV resamples nothing longer


def sight_upright(fasttab: FastTab, view: View) -> Sighting | None:
    seen = sight(fasttab, view)
    if seen is not None and max(seen.layout.pose[:3]) < SUSPECT:
        return seen
    if (flat := flatten(view)) is not view and (second := sight(fasttab, flat)) and _fault(second, True) < _fault(seen, True):
        view, seen = flat, second
    if seen is None or max(seen.layout.pose[:2]) > SUSPECT:
        turned = min((sight(fasttab, quarter_turns(view, count)) for count in (1, 2, 3)), key=_fault)
        # A picture that was not resampled is most often the right way up, so turning it takes clear evidence.
        if _fault(turned) + (1.0 if view.keeps_boxes else 0.0) < _fault(seen):
            return turned
    return seen


def flatten(view: View) -> View:
    """Even light, and straight rows and columns. Returns the very same view if it needs neither."""
    grey = even_out(view.pixels)
    if grey is not view.pixels:
        view = view.then(grey)
    if max(grey.shape) > LARGEST_SIDE // 2 or not (found := find_distortion(grey, lambda turn: _font_px(grey, turn))):
        return view
    room = min((MAX_PIXELS / 2 / grey.size) ** 0.5, LARGEST_SIDE / 2 / max(grey.shape))
    return resample(view, found.warps, found.ink, min(float(np.clip(CRISP_FONT_PX / found.font_px, 1, 1.6)), room))


def _fault(seen: Sighting | None, any_way_up: bool = False) -> float:
    """How far a sighting is from a clean table that is the right way up."""
    if seen is None:
        return np.inf
    upside_down, sideways, crooked, _ = seen.layout.pose
    unsure = 1 - float(seen.layout.cell_confidences.mean())
    if any_way_up:
        return float(np.logaddexp(0, crooked)) + unsure * (sideways < 0)
    return float(np.logaddexp(0, [upside_down + 1, sideways + 1]).sum()) + unsure


def _font_px(grey: Pixels, turn: Turn) -> float:
    """The text's size, on a turned copy of the picture's middle."""
    scale = min(1.0, 2000 / max(grey.shape))
    small = resize(grey, *(max(1, round(side * scale)) for side in grey.shape[::-1]))
    side = min(max(small.shape), 1000)
    matrix = cv2.getRotationMatrix2D(np.multiply(turn.centre, scale), np.degrees(turn.radians), 1)
    matrix[:, 2] += side / 2 - np.multiply(turn.centre, scale)
    picture = survey(cv2.warpAffine(small, matrix, (side, side), borderMode=cv2.BORDER_CONSTANT, borderValue=255))
    return (picture.font_px if picture else DEFAULT_FONT_PX) / scale
