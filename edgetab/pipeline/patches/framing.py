"""Overrules the detector on pictures that are just one table, which it may cut short, split or miss."""

import logging
from dataclasses import replace

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.view import ScoredBox, View
from edgetab.pipeline.records import Prediction, Rectify, Region

COLUMN_EMS = 10  # a region narrower than this may be just one column
_WHOLE_SHARE, _NEARLY_WHOLE_SHARE, _MOST_SHARE = 0.85, 0.7, 0.4  # of the inked area
_log = logging.getLogger(__name__)


def choose_framing(
    page: View, crop: Crop, boxes: list[ScoredBox], regions: list[Region], rectified: Rectify
) -> list[Region]:
    """The detector's `regions`, one for each of its `boxes`, or one that should take their place."""
    whole, share = Region(page), _share(boxes, crop)
    # A line or two left over is the table's own header or total, or a caption that FastTab will pass over.
    if fills_picture(boxes, crop) or (
        share > _NEARLY_WHOLE_SHARE and len(crop.grey) - boxes[0].y1 + boxes[0].y0 < 3 * crop.font_px
    ):
        _log.debug("one table covers %.0f%% of the ink: reading the whole picture", 100 * share)
        return [whole]
    # The detector misses a very small table, and one so large that its print shrank to grey.
    if not boxes or _may_be_one_crop(page, crop, boxes):
        if _is_clear(rectified(whole)):
            _log.debug("FastTab finds one clear table in the whole picture: reading that")
            return [whole]
        _log.debug("FastTab finds no clear table in the picture as a whole")
    if share > _MOST_SHARE:
        wide = replace(regions[0], view=page.crop(0, boxes[0].y0, page.pixels.shape[1], boxes[0].y1))
        if _has_more_columns(rectified(wide), rectified(regions[0])):
            _log.debug("widened the table to %s, since its rows carry on", wide)
            return [wide]
    return regions


def fills_picture(boxes: list[ScoredBox], crop: Crop) -> bool:
    return _share(boxes, crop) >= _WHOLE_SHARE


def _share(boxes: list[ScoredBox], crop: Crop) -> float:
    """How much of the inked area is one table."""
    return boxes[0].area / crop.grey.size if len(boxes) == 1 else 0


def _may_be_one_crop(page: View, crop: Crop, boxes: list[ScoredBox]) -> bool:
    """A page has margins, but a crop hugs its ink. The detector may have taken columns far apart for several tables."""
    tops, bottoms = [box.y0 for box in boxes], [box.y1 for box in boxes]
    are_level = max(np.ptp(tops), np.ptp(bottoms)) < 2 * crop.font_px
    has_column = len(boxes) == 1 or any(box.x1 - box.x0 < COLUMN_EMS * crop.font_px for box in boxes)
    margins = np.subtract(page.pixels.shape, crop.grey.shape)
    return bool(are_level and has_column and margins.max() < 4 * crop.font_px)


def _is_clear(prediction: Prediction | None) -> bool:
    if prediction is None:
        return False
    structure = prediction.structure
    return min(structure.shape) > 1 and structure.mean_confidence > prediction.thresholds.whole_picture_confidence


def _has_more_columns(wide: Prediction | None, narrow: Prediction | None) -> bool:
    """What lies beside a table that fills most of a picture is more of its columns, if the rows carry on there."""
    if wide is None or narrow is None:
        return narrow is None
    least_confidence = narrow.structure.mean_confidence - narrow.thresholds.widening_confidence_drop
    return (
        abs(wide.structure.shape[0] - narrow.structure.shape[0]) < 2
        and wide.structure.mean_confidence > least_confidence
    )
