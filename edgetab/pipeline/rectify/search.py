"""Brings a picture upright and flat before it is read. A picture that FastTab finds straight is left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.font_size import DEFAULT_FONT_PX
from edgetab.core.view import View, Warp
from edgetab.core.warps import Rotation, is_dewarped, quarter_turns, resample
from edgetab.io.images import MAX_PIXELS
from edgetab.networks.registry import Models
from edgetab.pipeline.recognize import Prediction, predict
from edgetab.pipeline.rectify.dewarp import InkPoints, find_dewarps, find_ink_points, find_rotation
from edgetab.pipeline.rectify.lighting import even_out
from edgetab.pipeline.rectify.orientation import SUSPECT, orient

CRISP_FONT_PX = 14  # smaller print is enlarged as it is resampled, or it would blur
LARGEST_SIDE = 15_000  # OpenCV resamples nothing over 32,767, and turning makes a picture larger


def sight_upright(tools: Models, view: View) -> Prediction | None:
    prediction = predict(tools.fasttab(), view)
    is_photo = is_dewarped(view)  # its page's rows were bent, so its columns may be
    if (
        prediction is not None
        and not is_photo
        and max(prediction.structure.orientation.crooked, prediction.structure.orientation.sideways) < SUSPECT
    ):
        return orient(tools, view, prediction, head_start=4)[0]
    lit = _evenly_lit(view)
    if (ink_points := _ink_points(lit)) is None:
        return orient(tools, view, prediction, head_start=4)[0]
    rotation = find_rotation(ink_points)
    em, level = _level(lit, ink_points, rotation)
    best, quarters = orient(
        tools, level, prediction if level is view else predict(tools.fasttab(), level), head_start=2
    )
    upright = replace(rotation, radians=rotation.radians * (not rotation.is_square) + quarters * np.pi / 2)
    if (
        best is not None
        and not is_photo
        and best.structure.orientation.crooked < SUSPECT
        and best.structure.confidence > 0.5
    ):
        return best
    em = best.crop.font_px / _enlargement(lit, em) ** (not rotation.is_square) if best else em
    dewarps = find_dewarps(ink_points, upright, em)
    for count in range(1, len(dewarps) + 1):
        flat = _resampled(lit, ink_points, [upright, *dewarps[:count]], em)
        # A first bend must prove itself. Where the rows were bent, the columns most likely are too.
        margin = -0.03 if best and is_dewarped(best.view) else 0.02
        if _fault(tried := predict(tools.fasttab(), flat)) + margin < _fault(best):
            best = orient(tools, flat, tried, head_start=2)[0]
    return best


def flatten_page(view: View) -> View:
    """Even light, and straight lines of text. Returns the very same view if it needs neither."""
    lit = _evenly_lit(view)
    if (ink_points := _ink_points(lit)) is None:
        return lit
    rotation = find_rotation(ink_points)
    em, level = _level(lit, ink_points, rotation)
    # Prose has no columns to go by, so those are left for each table to set right.
    rows, points = find_dewarps(ink_points, rotation, em, columns=False), rotation.inward(ink_points.points)
    is_worth_it = rows and np.ptp(rows[0].inward(points) - points, axis=0).max() > em
    return _resampled(lit, ink_points, [rotation, *rows], em) if is_worth_it else level


def _evenly_lit(view: View) -> View:
    grey = even_out(view.pixels)
    return view if grey is view.pixels else view.then(grey)


def _ink_points(view: View) -> InkPoints | None:
    return find_ink_points(view.pixels) if max(view.pixels.shape) <= LARGEST_SIDE else None


def _level(view: View, ink_points: InkPoints, rotation: Rotation) -> tuple[float, View]:
    """The font's size, which can only be measured on level text, and the picture turned level."""
    level = (
        quarter_turns(view, round(rotation.radians / (np.pi / 2)))
        if rotation.is_square
        else _resampled(view, ink_points, [rotation], np.inf)
    )
    em = crop.font_px if (crop := crop_to_ink(level.pixels)) else DEFAULT_FONT_PX
    return em, view if rotation.is_square else level if em >= CRISP_FONT_PX else _resampled(
        view, ink_points, [rotation], em
    )


def _enlargement(view: View, em: float) -> float:
    room = min((MAX_PIXELS / 2 / view.pixels.size) ** 0.5, LARGEST_SIDE / max(view.pixels.shape))
    return min(float(np.clip(CRISP_FONT_PX / em, 1, 1.6)), room)


def _resampled(view: View, ink_points: InkPoints, warps: Sequence[Warp], em: float) -> View:
    return resample(view, warps, ink_points.outline, _enlargement(view, em))


def _fault(prediction: Prediction | None) -> float:
    """How far a sighting is from a clean table."""
    if prediction is None:
        return np.inf
    return (
        0.15 * float(np.logaddexp(0, prediction.structure.orientation.crooked + 6))
        + 1
        - prediction.structure.mean_confidence
    )
