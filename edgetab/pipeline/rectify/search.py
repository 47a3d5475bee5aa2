"""Brings a picture upright and flat before it is read. A picture that FastTab finds straight is left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgetab.core.crop import DEFAULT_FONT_PX, survey
from edgetab.core.view import View, Warp
from edgetab.core.warps import Turn, is_bent, quarter_turns, resample
from edgetab.io.images import MAX_PIXELS
from edgetab.networks.registry import Toolkit
from edgetab.pipeline.recognize import Sighting, sight
from edgetab.pipeline.rectify.dewarp import Cloud, find_bends, find_turn, ink_cloud
from edgetab.pipeline.rectify.lighting import even_out
from edgetab.pipeline.rectify.orientation import SUSPECT, orient

CRISP_FONT_PX = 14  # smaller print is enlarged as it is resampled, or it would blur
LARGEST_SIDE = 15_000  # OpenCV resamples nothing over 32,767, and turning makes a picture larger


def sight_upright(tools: Toolkit, view: View) -> Sighting | None:
    seen = sight(tools.fasttab(), view)
    is_photo = is_bent(view)  # its page's rows were bent, so its columns may be
    if seen is not None and not is_photo and max(seen.layout.pose.crooked, seen.layout.pose.sideways) < SUSPECT:
        return orient(tools, view, seen, head_start=4)[0]
    lit = _evenly_lit(view)
    if (cloud := _cloud(lit)) is None:
        return orient(tools, view, seen, head_start=4)[0]
    turn = find_turn(cloud)
    em, level = _level(lit, cloud, turn)
    best, quarters = orient(tools, level, seen if level is view else sight(tools.fasttab(), level), head_start=2)
    upright = replace(turn, radians=turn.radians * (not turn.is_square) + quarters * np.pi / 2)
    if best is not None and not is_photo and best.layout.pose.crooked < SUSPECT and best.layout.confidence > 0.5:
        return best
    em = best.picture.font_px / _enlargement(lit, em) ** (not turn.is_square) if best else em
    bends = find_bends(cloud, upright, em)
    for count in range(1, len(bends) + 1):
        flat = _resampled(lit, cloud, [upright, *bends[:count]], em)
        # A first bend must prove itself. Where the rows were bent, the columns most likely are too.
        margin = -0.03 if best and is_bent(best.view) else 0.02
        if _fault(tried := sight(tools.fasttab(), flat)) + margin < _fault(best):
            best = orient(tools, flat, tried, head_start=2)[0]
    return best


def flatten_page(view: View) -> View:
    """Even light, and straight lines of text. Returns the very same view if it needs neither."""
    lit = _evenly_lit(view)
    if (cloud := _cloud(lit)) is None:
        return lit
    turn = find_turn(cloud)
    em, level = _level(lit, cloud, turn)
    # Prose has no columns to go by, so those are left for each table to set right.
    rows, points = find_bends(cloud, turn, em, columns=False), turn.inward(cloud.points)
    is_worth_it = rows and np.ptp(rows[0].inward(points) - points, axis=0).max() > em
    return _resampled(lit, cloud, [turn, *rows], em) if is_worth_it else level


def _evenly_lit(view: View) -> View:
    grey = even_out(view.pixels)
    return view if grey is view.pixels else view.then(grey)


def _cloud(view: View) -> Cloud | None:
    return ink_cloud(view.pixels) if max(view.pixels.shape) <= LARGEST_SIDE else None


def _level(view: View, cloud: Cloud, turn: Turn) -> tuple[float, View]:
    """The font's size, which can only be measured on level text, and the picture turned level."""
    level = (
        quarter_turns(view, round(turn.radians / (np.pi / 2)))
        if turn.is_square
        else _resampled(view, cloud, [turn], np.inf)
    )
    em = picture.font_px if (picture := survey(level.pixels)) else DEFAULT_FONT_PX
    return em, view if turn.is_square else level if em >= CRISP_FONT_PX else _resampled(view, cloud, [turn], em)


def _enlargement(view: View, em: float) -> float:
    room = min((MAX_PIXELS / 2 / view.pixels.size) ** 0.5, LARGEST_SIDE / max(view.pixels.shape))
    return min(float(np.clip(CRISP_FONT_PX / em, 1, 1.6)), room)


def _resampled(view: View, cloud: Cloud, warps: Sequence[Warp], em: float) -> View:
    return resample(view, warps, cloud.outline, _enlargement(view, em))


def _fault(seen: Sighting | None) -> float:
    """How far a sighting is from a clean table."""
    if seen is None:
        return np.inf
    return 0.15 * float(np.logaddexp(0, seen.layout.pose.crooked + 6)) + 1 - seen.layout.sureness
