"""The strips of page above and below a table, in which its caption and notes lie."""

from typing import NamedTuple

import cv2
import numpy as np

from edgetab.core.imaging import kernel, runs
from edgetab.core.types import Array, Box, Pixels
from edgetab.core.view import View, bounds, corners
from edgetab.core.warps import resample
from edgetab.io.page import Page
from edgetab.pipeline.records import Prediction, Region

_SIDE_EMS = 15  # by which a caption may be wider than its table, on each side
_REACH_EMS = 4  # from a table to the first block that is marked
_LEAST_DEPTH_EMS, _RUN_ON_EMS = 7, 20  # from the table; and past what is marked, for a paragraph to end in
_GUTTER_EMS, _PARAGRAPH_GAP_EMS = 1, 0.9
_INK_CONTRAST = 40  # grey levels


class Band(NamedTuple):
    """Upright. Boxes are in the view's pixels."""

    view: View
    box: Array
    captions: Array  # the boxes that the page network marked
    notes: Array
    room: float  # from the table to the next one on this side; infinite if there is none


def find_bands(prediction: Prediction, page: Page, region: Region) -> list[Band]:
    """Above and below; none for a region that was not detected."""
    return [_band(prediction, page, region, is_below) for is_below in (False, True) if region.outline is not None]


def area_with(prediction: Prediction, bands: list[Band]) -> Box:
    """Around a table and its bands, in the caller's coordinates."""
    points = [band.view.to_caller(corners(band.box[None])[0]) for band in bands]
    x0, y0, x1, y1 = bounds(np.vstack([np.reshape(prediction.view.area, (2, 2)), *points])[None])[0].tolist()
    return x0, y0, x1, y1


def _band(prediction: Prediction, page: Page, region: Region, is_below: bool) -> Band:
    view, em, sign = prediction.view, prediction.crop.font_px, 1 if is_below else -1
    (left, right), edge = prediction.structure.xs[[0, -1]], prediction.structure.ys[-1 if is_below else 0]

    def depths(outlines: Array) -> Array:
        """How far from the table each starts and ends, for those on this side."""
        boxes = bounds(view.from_caller(outlines))
        found = np.sort(sign * (boxes[:, 1::2] - edge), 1)
        return np.asarray(found[(boxes[:, 0] < right) & (boxes[:, 2] > left) & (found.sum(1) > 0)])

    room = max(depths(region.neighbours)[:, 0].min(initial=np.inf), em)
    marked = depths(np.vstack([region.captions, region.notes]))
    reach = marked[marked[:, 0] < _REACH_EMS * em, 1].max(initial=0)
    depth = min(reach + _RUN_ON_EMS * em if reach and is_below else max(reach + 2 * em, _LEAST_DEPTH_EMS * em), room)
    top, bottom = sorted((edge, edge + sign * depth))
    shown = _reframed(view, page, np.array([left - _SIDE_EMS * em, top, right + _SIDE_EMS * em, bottom]), em)
    box = bounds(shown.from_caller(view.to_caller(corners(np.array([[left, top, right, bottom]])))))[0]
    if reach and is_below:
        box[3] = _paragraph_end(shown.pixels, box, box[1] + reach, em)
    captions, notes = (bounds(shown.from_caller(outlines)) for outlines in (region.captions, region.notes))
    return Band(shown, _with_whole_lines(shown.pixels, box, em), captions, notes, room)


def _reframed(view: View, page: Page, box: Array, em: float) -> View:
    """A box in the view's pixels, which may reach beyond them."""
    outline = page.view.from_caller(view.to_caller(corners(box[None])[0]))
    if view.keeps_boxes:
        return page.view.crop(*bounds(outline[None])[0].round().clip(0).astype(int).tolist())
    return resample(page.view, view.warps[: -len(page.view.warps)][::-1], outline, 1, em)


def _strokes(grey: Pixels, box: Array) -> Array:
    """Upright strokes, so that rules across the page and the edges of fills do not count."""
    x0, y0, x1, y1 = box.round().clip(0).astype(int).tolist()
    part = grey[y0:y1, x0:x1]
    return np.asarray(np.maximum(part[:, 2:], part[:, :-2]) - np.minimum(part[:, 2:], part[:, :-2]) > _INK_CONTRAST)


def _stretches(is_inked: Array, gap: float) -> Array:
    """Of ink, with smaller gaps closed."""
    padded = np.r_[is_inked, False].view(np.uint8)[None]
    return runs(cv2.morphologyEx(padded, cv2.MORPH_CLOSE, kernel(gap, 1))[0])


def _paragraph_end(grey: Pixels, box: Array, marked_end: float, em: float) -> float:
    stretches = _stretches(_strokes(grey, box).any(1), _PARAGRAPH_GAP_EMS * em) + box[1]
    end = stretches[stretches[:, 0] < marked_end + 2 * em, 1].max(initial=marked_end)
    return float(min(end + em / 2, box[3]))


def _with_whole_lines(grey: Pixels, box: Array, em: float) -> Array:
    """The box, widened over the words that run on from it."""
    columns = _stretches(_strokes(grey, np.array([0, box[1], grey.shape[1], box[3]])).any(0), _GUTTER_EMS * em)
    ends = np.r_[columns[(columns[:, 0] < box[2] - em) & (columns[:, 1] > box[0] + em)].ravel(), box[::2]]
    return np.array([ends.min() - 2, box[1], ends.max() + 4, box[3]])
