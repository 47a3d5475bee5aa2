"""Lets FastTab judge the regions that the detector did not vouch for."""

import logging

from edgetab.pipeline.records import Prediction, Region

_log = logging.getLogger(__name__)


def is_false_positive(prediction: Prediction, region: Region) -> bool:
    structure = prediction.structure
    if region.is_given and _is_prose(prediction):
        kind = "prose"
    elif not region.is_certain and not _is_clear(prediction, is_detected=region.outline is not None):
        kind = "no clear table"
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


def _is_clear(prediction: Prediction, is_detected: bool) -> bool:
    structure, thresholds = prediction.structure, prediction.thresholds
    least = thresholds.doubtful_region_confidence if is_detected else thresholds.whole_picture_confidence
    return min(structure.shape) > 1 and structure.mean_confidence > least
