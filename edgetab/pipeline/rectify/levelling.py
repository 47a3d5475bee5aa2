"""Evens out a picture's light and rotates its lines level: the first step for a page, and for a crooked table."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.font_size import CRISP_FONT_PX, DEFAULT_FONT_PX
from edgetab.core.view import View, Warp
from edgetab.core.warps import BILINEAR_FONT_PX, Rotation, quarter_turns, resample
from edgetab.io.images import MAX_PIXELS
from edgetab.pipeline.rectify.dewarp import InkPoints, find_dewarps, find_ink_points, find_rotation
from edgetab.pipeline.rectify.lighting import even_out

LARGEST_SIDE_PX = 15_000  # OpenCV resamples nothing over 32,767, and turning makes a picture larger
_MAX_ENLARGEMENT = 1.6
_log = logging.getLogger(__name__)


class Levelling(NamedTuple):
    """Sizes are in the pixels of `lit`. A view that needed no change is the very same one."""

    lit: View
    level: View
    ink: InkPoints
    rotation: Rotation
    em: float

    def resampled(self, warps: Sequence[Warp], em: float) -> View:
        return resample(self.lit, warps, self.ink.outline, self.enlargement(em), em)

    def enlargement(self, em: float) -> float:
        """Small print is enlarged as it is resampled, or it would blur."""
        pixels = self.lit.pixels
        room = min((MAX_PIXELS / 2 / pixels.size) ** 0.5, LARGEST_SIDE_PX / max(pixels.shape))
        return min(float(np.clip(CRISP_FONT_PX / em, 1, _MAX_ENLARGEMENT)), room)


def evenly_lit(view: View) -> View:
    if (grey := even_out(view.pixels)) is view.pixels:
        return view
    _log.debug("evened out the lighting")
    return view.then(grey)


def level(lit: View) -> Levelling | None:
    """None if the picture has too little ink to go by, or is too large."""
    if max(lit.pixels.shape) > LARGEST_SIDE_PX:
        _log.debug("the picture is too large to be rotated or dewarped")
        return None
    if (ink := find_ink_points(lit.pixels)) is None:
        return None
    rotation = find_rotation(ink)
    unturned = Levelling(lit, lit, ink, rotation, np.inf)
    # A font's size can only be measured on level text.
    if rotation.is_square:  # which way up it belongs is for `orient` to say
        return unturned._replace(em=font_px_of(quarter_turns(lit, rotation.quarters)))
    _log.debug("rotated by %.1f degrees, to level the rows", np.degrees(rotation.radians))
    em = font_px_of(turned := unturned.resampled([rotation], np.inf))
    return unturned._replace(level=turned if em >= BILINEAR_FONT_PX else unturned.resampled([rotation], em), em=em)


def with_straight_rows(page: Levelling) -> View | None:
    """None if they bend by less than an em. Prose has no columns to go by, so those are left to each table."""
    rows, points = find_dewarps(page.ink, page.rotation, page.em, columns=False), page.rotation.inward(page.ink.points)
    if not rows or np.ptp(rows[0].inward(points) - points, axis=0).max() <= page.em:
        return None
    _log.debug("dewarped the page's rows")
    return page.resampled([page.rotation, *rows], page.em)


def font_px_of(view: View) -> float:
    return crop.font_px if (crop := crop_to_ink(view.pixels)) else DEFAULT_FONT_PX
