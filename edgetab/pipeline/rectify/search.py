"""Brings a region upright and flat. FastTab scores each candidate, and one that it finds straight is left alone."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.font_size import DEFAULT_FONT_PX
from edgetab.core.view import View, Warp
from edgetab.core.warps import Rotation, is_dewarped, quarter_turns, resample
from edgetab.io.images import MAX_PIXELS
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.readers.cascade import Readers
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.records import Prediction, Region
from edgetab.pipeline.rectify.dewarp import InkPoints, find_dewarps, find_ink_points, find_rotation
from edgetab.pipeline.rectify.lighting import even_out
from edgetab.pipeline.rectify.orientation import orient

CRISP_FONT_PX = 14  # smaller print is enlarged as it is resampled, or it would blur
LARGEST_SIDE_PX = 15_000  # OpenCV resamples nothing over 32,767, and turning makes a picture larger
_MAX_ENLARGEMENT = 1.6
_COST_PER_CROOKED_LOGIT = 0.15  # costs are in units of mean confidence
# A first dewarp must lower the cost. Where the rows were bent, the columns most likely are too.
_FIRST_DEWARP_COST, _LATER_DEWARP_COST = 0.02, -0.03
_log = logging.getLogger(__name__)


def rectify(region: Region, fasttab: FastTab, readers: Readers) -> Prediction | None:
    """The best view of a region, with FastTab's structure for it. None if it shows neither text nor a grid."""
    prediction = _as_typeset(region, fasttab) or _search(region.view, fasttab, readers)
    if prediction is None:
        _log.debug("dropped %s: it shows neither text nor a grid", region)
    return prediction


def flatten_page(view: View, may_bend: bool) -> View:
    """Even light, and straight lines of text. Returns the very same view if it needs neither."""
    lit = _evenly_lit(view)
    if (ink := _ink_points(lit)) is None:
        return lit
    rotation = find_rotation(ink)
    em, level = _level(lit, ink, rotation)
    if not may_bend:
        return level
    # Prose has no columns to go by, so those are left for each table to set right.
    rows, points = find_dewarps(ink, rotation, em, columns=False), rotation.inward(ink.points)
    if not rows or np.ptp(rows[0].inward(points) - points, axis=0).max() <= em:
        return level
    _log.debug("dewarped the page's rows")
    return _resampled(lit, ink, [rotation, *rows], em)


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


def _search(view: View, fasttab: FastTab, readers: Readers) -> Prediction | None:
    """The candidates, each tried only if the last looks wrong: as it is, rotated level, and dewarped."""
    thresholds, upright = fasttab.thresholds, partial(orient, fasttab, readers)
    first = predict(fasttab, view)
    is_photo = is_dewarped(view)  # its page's rows were bent, so its columns may be
    if first and not is_photo:
        logits = first.structure.orientation
        if max(logits.crooked, logits.sideways) < thresholds.suspect_logit:
            return upright(view, first, thresholds.upright_prior_logits)[0]

    lit = _evenly_lit(view)
    if (ink := _ink_points(lit)) is None:
        return upright(view, first, thresholds.upright_prior_logits)[0]
    rotation = find_rotation(ink)
    em, level = _level(lit, ink, rotation)
    best, quarters = upright(
        level, first if level is view else predict(fasttab, level), thresholds.rectified_prior_logits
    )
    if best and not is_photo and _is_straight(best):
        return best

    em = best.crop.font_px / _enlargement(lit, em) ** (not rotation.is_square) if best else em
    rotation = replace(rotation, radians=rotation.radians * (not rotation.is_square) + quarters * np.pi / 2)
    dewarps = find_dewarps(ink, rotation, em)
    for count, dewarp in enumerate(dewarps, 1):
        flat = _resampled(lit, ink, [rotation, *dewarps[:count]], em)
        candidate = predict(fasttab, flat)
        cost = _cost(candidate) + (_LATER_DEWARP_COST if best and is_dewarped(best.view) else _FIRST_DEWARP_COST)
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


def _evenly_lit(view: View) -> View:
    if (grey := even_out(view.pixels)) is view.pixels:
        return view
    _log.debug("evened out the lighting")
    return view.then(grey)


def _ink_points(view: View) -> InkPoints | None:
    if max(view.pixels.shape) > LARGEST_SIDE_PX:
        _log.debug("the picture is too large to be rotated or dewarped")
        return None
    return find_ink_points(view.pixels)


def _level(view: View, ink: InkPoints, rotation: Rotation) -> tuple[float, View]:
    """The font's size, which can only be measured on level text, and the picture rotated level."""
    if rotation.is_square:  # which way up it belongs is for `orient` to say
        return _font_px(quarter_turns(view, round(rotation.radians / (np.pi / 2)))), view
    _log.debug("rotated by %.1f degrees, to level the rows", np.degrees(rotation.radians))
    em = _font_px(level := _resampled(view, ink, [rotation], np.inf))
    return em, level if em >= CRISP_FONT_PX else _resampled(view, ink, [rotation], em)


def _font_px(view: View) -> float:
    return crop.font_px if (crop := crop_to_ink(view.pixels)) else DEFAULT_FONT_PX


def _enlargement(view: View, em: float) -> float:
    room = min((MAX_PIXELS / 2 / view.pixels.size) ** 0.5, LARGEST_SIDE_PX / max(view.pixels.shape))
    return min(float(np.clip(CRISP_FONT_PX / em, 1, _MAX_ENLARGEMENT)), room)


def _resampled(view: View, ink: InkPoints, warps: Sequence[Warp], em: float) -> View:
    return resample(view, warps, ink.outline, _enlargement(view, em))
