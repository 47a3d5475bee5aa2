"""The steps that straighten a picture, and resampling through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyval

from edgetab.core.paper import padding_level
from edgetab.core.types import Array
from edgetab.core.view import Shift, View, Warp

BILINEAR_FONT_PX = 20  # larger print is hardly blurred by the cheaper interpolation
_MAP_STEP_PX = 8
_REACH_UNITS = 1.15  # in a dewarp's `unit`
_LEAST_GAIN = 0.2  # of a dewarp's local scale
_MARGIN_SHARE, _MARGIN_PX = 0.01, 6  # around the ink


@dataclass(frozen=True)
class Rotation:
    """A rotation. `centre` in the outer picture is the inner one's origin."""

    radians: float
    centre: tuple[float, float] = (0.0, 0.0)

    @property
    def is_square(self) -> bool:
        return abs(np.sin(2 * self.radians)) < 1e-9

    @property
    def quarters(self) -> int:
        """The nearest number of quarter turns."""
        return round(self.radians / (np.pi / 2))

    def outward(self, points: Array) -> Array:
        return _rotate(points, self.radians) + self.centre

    def inward(self, points: Array) -> Array:
        return _rotate(points - self.centre, -self.radians)


@dataclass(frozen=True)
class Dewarp:
    """Slides points along one axis, by `shift(s) + t * stretch(s)` at place s on the other axis and t on this one.

    That covers rows that slope, fan out towards a vanishing point, or curve. The polynomials take s / `unit`.
    """

    axis: int  # of the coordinate that moves: 0 for x, 1 for y
    shift: Array
    stretch: Array
    unit: float

    def inward(self, points: Array) -> Array:
        shift, gain = self._terms(points)
        moved = points.astype(float)
        moved[..., self.axis] = points[..., self.axis] * gain + shift
        return moved

    def outward(self, points: Array) -> Array:
        shift, gain = self._terms(points)
        moved = points.astype(float)
        moved[..., self.axis] = (points[..., self.axis] - shift) / gain
        return moved

    def _terms(self, points: Array) -> tuple[Array, Array]:
        place = points[..., 1 - self.axis] / self.unit
        held = place.clip(-_REACH_UNITS, _REACH_UNITS)  # a polynomial runs wild beyond the ink that it was fitted to
        return self.unit * polyval(held, self.shift), np.maximum(1 + polyval(held, self.stretch), _LEAST_GAIN)


def is_dewarped(view: View) -> bool:
    return any(isinstance(warp, Dewarp) for warp in view.warps)


def quarter_turns(view: View, count: int) -> View:
    """Anticlockwise, with no resampling."""
    if count % 4 == 0:
        return view
    height, width = view.pixels.shape[:2]
    origin = [(0, 0), (width, 0), (width, height), (0, height)][count % 4]
    return view.then(np.ascontiguousarray(np.rot90(view.pixels, count)), Rotation(count * np.pi / 2, origin))


def resample(view: View, warps: Sequence[Warp], ink: Array, scale: float, font_px: float) -> View:
    """The picture through `warps`, outermost first, framed around the points of `ink` and enlarged by `scale`."""
    for warp in warps:
        ink = warp.inward(ink)
    margin = _MARGIN_SHARE * np.ptp(ink, axis=0).max() + _MARGIN_PX
    low, high = ink.min(0) - margin, ink.max(0) + margin
    steps = View(view.pixels, (Shift(low[0], low[1], 1 / scale), *warps[::-1]))
    size = (np.ceil((high - low) * scale / _MAP_STEP_PX) * _MAP_STEP_PX).astype(int).tolist()
    interpolation = cv2.INTER_LINEAR if font_px >= BILINEAR_FONT_PX else cv2.INTER_CUBIC
    paper = (padding_level(view.pixels),) * 3
    if is_dewarped(steps):
        pixels = cv2.remap(view.pixels, _sources(steps, size), None, interpolation, borderValue=paper)
    else:
        origin, *units = steps.to_caller(np.array([[0, 0], [1, 0], [0, 1]]) + 0.5) - 0.5
        matrix, flags = np.column_stack([*(units - origin), origin]), interpolation | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpAffine(view.pixels, matrix, size, flags=flags, borderValue=paper)
    return view.then(pixels, *steps.warps)


def _sources(steps: View, size: list[int]) -> Array:
    """Where each pixel comes from. The map is smooth, so it is computed at every eighth pixel."""
    xs, ys = ((np.arange(-1, side // _MAP_STEP_PX + 1) + 0.5) * _MAP_STEP_PX for side in size)
    coarse = (steps.to_caller(np.stack(np.meshgrid(xs, ys), 2)) - 0.5).astype(np.float32)
    fine = cv2.resize(coarse, None, fx=_MAP_STEP_PX, fy=_MAP_STEP_PX)
    return fine[_MAP_STEP_PX:-_MAP_STEP_PX, _MAP_STEP_PX:-_MAP_STEP_PX]


def _rotate(points: Array, radians: float) -> Array:
    cos, sin, x, y = np.cos(radians), np.sin(radians), points[..., 0], points[..., 1]
    return np.stack([cos * x - sin * y, sin * x + cos * y], -1)
