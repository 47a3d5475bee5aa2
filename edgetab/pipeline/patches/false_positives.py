"""Drops prose, charts and fragments that the detector took for tables."""

import logging

from edgetab.pipeline.patches.framing import COLUMN_EMS
from edgetab.pipeline.records import Prediction, Region

_log = logging.getLogger(__name__)


def is_false_positive(prediction: Prediction, region: Region) -> bool:
    structure = prediction.structure
    if _is_prose(prediction):
        kind = "prose"
    elif not region.is_certain and _is_figure(prediction):
        kind = "a chart or a drawing"
    elif not region.is_given and _is_fragment(prediction):
        kind = "one cell or one narrow column"
    else:
        return False
    _log.debug(
        "dropped %s as %s: %d x %d, prose logit %.1f, mean confidence %.2f",
        region, kind, *structure.shape, structure.orientation.prose, structure.mean_confidence,
    )  # fmt: skip
    return True


def _is_prose(prediction: Prediction) -> bool:
    """Confident columns overrule the prose logit."""
    structure, thresholds = prediction.structure, prediction.thresholds
    if structure.shape[1] == 1:
        return structure.orientation.prose > thresholds.one_column_prose_logit
    return (
        structure.orientation.prose > thresholds.prose_logit
        and structure.mean_confidence <= thresholds.columns_confidence
    )


def _is_figure(prediction: Prediction) -> bool:
    structure, thresholds = prediction.structure, prediction.thresholds
    return (
        structure.mean_confidence <= thresholds.figure_confidence
        and structure.orientation.prose > thresholds.figure_logit
    )


def _is_fragment(prediction: Prediction) -> bool:
    """One cell, or one narrow column, such as a chart's scale."""
    is_narrow = prediction.crop.grey.shape[1] < COLUMN_EMS / 2 * prediction.crop.font_px
    return len(prediction.structure.spans) == 1 or (prediction.structure.shape[1] == 1 and is_narrow)
