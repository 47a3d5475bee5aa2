"""Brings a region upright and flat. FastTab scores each candidate, and one that it finds straight is left alone."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from edgetab.core.warps import is_dewarped, quarter_turns
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.readers import Readers
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.records import Prediction, Region
from edgetab.pipeline.rectify.dewarp import find_dewarps
from edgetab.pipeline.rectify.levelling import evenly_lit, level
from edgetab.pipeline.rectify.orientation import orient

_COST_PER_CROOKED_LOGIT = 0.15  # costs are in units of mean confidence
# A first dewarp must lower the cost. In a photo, or where the rows were bent, one is most likely needed.
_FIRST_DEWARP_COST, _EXPECTED_DEWARP_COST = 0.02, -0.03
_log = logging.getLogger(__name__)


def rectify(region: Region, fasttab: FastTab, readers: Readers) -> Prediction | None:
    """The best view of a region, with FastTab's structure for it. None if it shows neither text nor a grid."""
    prediction = _as_typeset(region, fasttab) or _search(region, fasttab, readers)
    if prediction is None:
        _log.debug("dropped %s: it shows neither text nor a grid", region)
    return prediction


def _as_typeset(region: Region, fasttab: FastTab) -> Prediction | None:
    """The way up that the text layer gives. That is crooked only if the page is really a scan."""
    if region.quarter_turns is None:
        return None
    prediction = predict(fasttab, quarter_turns(region.view, region.quarter_turns))
    if prediction and prediction.structure.orientation.crooked < fasttab.thresholds.crooked_logit:
        _log.debug("rotated by %d degrees, as the text layer's words run", 90 * region.quarter_turns)
        return prediction
    _log.debug("%s is not straight as its text layer runs: searching it like a scan", region)
    return None


def _search(region: Region, fasttab: FastTab, readers: Readers) -> Prediction | None:
    """The candidates, each tried only if the last looks wrong: as it is, rotated level, and dewarped."""
    view, thresholds, upright = region.view, fasttab.thresholds, partial(orient, fasttab, readers)
    first = predict(fasttab, view)
    if first and not region.is_photo:
        logits = first.structure.orientation
        is_as_flat = region.is_flat and logits.crooked < thresholds.crooked_logit
        if is_as_flat or max(logits.crooked, logits.sideways) < thresholds.suspect_logit:
            return upright(view, first, thresholds.upright_prior_logits)[0]

    if (levelled := level(evenly_lit(view))) is None:
        return upright(view, first, thresholds.upright_prior_logits)[0]
    best = first if levelled.level is view else predict(fasttab, levelled.level)
    best, quarters = upright(levelled.level, best, thresholds.rectified_prior_logits)
    if best and not region.is_photo and _is_straight(best):
        return best

    rotation, em = levelled.rotation, levelled.em
    em = best.crop.font_px / levelled.enlargement(em) ** (not rotation.is_square) if best else em
    rotation = replace(rotation, radians=rotation.radians * (not rotation.is_square) + quarters * np.pi / 2)
    dewarps = find_dewarps(levelled.ink, rotation, em)
    for count, dewarp in enumerate(dewarps, 1):
        flat = levelled.resampled([rotation, *dewarps[:count]], em)
        candidate = predict(fasttab, flat)
        is_expected = region.is_photo or (best is not None and is_dewarped(best.view))
        cost = _cost(candidate) + (_EXPECTED_DEWARP_COST if is_expected else _FIRST_DEWARP_COST)
        is_better = cost < _cost(best)
        _log.debug(
            "%s a dewarp of the %s: its cost is %.2f, against %.2f",
            "kept" if is_better else "rejected", ("columns", "rows")[dewarp.axis], cost, _cost(best),
        )  # fmt: skip
        if is_better:
            best = upright(flat, candidate, thresholds.rectified_prior_logits)[0]
    return best


def _is_straight(prediction: Prediction) -> bool:
    structure, thresholds = prediction.structure, prediction.thresholds
    return (
        structure.orientation.crooked < thresholds.suspect_logit
        and structure.confidence > thresholds.straight_probability
    )


def _cost(prediction: Prediction | None) -> float:
    """How far a prediction is from a clean table."""
    if prediction is None:
        return np.inf
    crookedness = prediction.structure.orientation.crooked - prediction.thresholds.crooked_onset_logit
    return _COST_PER_CROOKED_LOGIT * float(np.logaddexp(0, crookedness)) + 1 - prediction.structure.mean_confidence
