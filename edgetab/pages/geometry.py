"""Works out how a picture is tilted, foreshortened and curled, from where its ink lies.

Straight rows and columns pile their ink into sharp peaks when it is summed along them. Each step here searches for
the warp that sharpens those peaks most, and keeps it only if the gain is too large to be chance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyint, polyvander

from edgetab.arrays import Array, Pixels
from edgetab.pages.warps import Bend, Turn
from edgetab.survey import grey_levels, resize
from edgetab.view import Warp

_SIDE, _POINTS = 900, 9000
_LEAST_GAIN = 1.06
_ROW_DEGREE, _FAN_DEGREE = 4, 3


@dataclass(frozen=True)
class Distortion:
    warps: list[Warp]  # outermost first
    ink: Array  # points around all the ink, in the picture's pixels
    font_px: float


def find_distortion(grey: Pixels, font_px: Callable[[Turn], float]) -> Distortion | None:
    """None if the picture is straight, or a quarter turn from it. `font_px` measures the text once it is turned."""
    points, hull, pixel = _ink_points(grey)
    if len(points) < 50:
        return None
    turn = _best_turn(points, pixel)
    em, upright = font_px(turn), turn.inward(points)
    bin_px = max(pixel, em / 6)
    warps: list[Warp] = [turn]
    for fit in (_bend_rows, _bend_columns):
        if bend := fit(upright, em, bin_px):
            warps.append(bend)
            upright = bend.inward(upright)
    nearest_quarter = Turn(round(turn.radians / (np.pi / 2)) * np.pi / 2, turn.centre).inward(points)
    is_moved = np.ptp(upright - nearest_quarter, axis=0).max() > 0.3 * em
    gain = max(_sharpness(upright[:, axis], bin_px) / _sharpness(nearest_quarter[:, axis], bin_px) for axis in (0, 1))
    return Distortion(warps, hull, em) if is_moved and gain > _LEAST_GAIN else None


def _ink_points(grey: Pixels) -> tuple[Array, Array, float]:
    """A sample of the ink, its outline, and the size of the pixels in which they were found."""
    scale = min(1.0, _SIDE / max(grey.shape))
    small = resize(grey, *(max(1, round(side * scale)) for side in grey.shape[::-1]))
    strokes = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    strong = grey_levels(strokes, [0.99])[0]
    points = np.argwhere(strokes > max(24, 0.3 * strong))[:, ::-1]
    faint = cv2.findNonZero((strokes > max(16, 0.12 * strong)).view(np.uint8))
    random = np.random.default_rng(0)
    points = points[random.permutation(len(points))[:_POINTS]]
    hull = np.empty((0, 2)) if faint is None else cv2.convexHull(faint).reshape(-1, 2)
    outline = np.concatenate([hull + share * (np.roll(hull, 1, 0) - hull) for share in np.arange(0, 1, 0.125)])
    # Without the jitter, the pixel grid itself would look like rows at 0 and 45 degrees.
    return (points + random.uniform(-0.5, 0.5, points.shape)) / scale, outline / scale, 1 / scale


def _sharpness(places: Array, bin_px: float, detail: int = 12) -> float:
    """The energy of the peaks in a histogram of `places`, less that of its broad shape."""
    bins = (places - places.min()) / bin_px + detail
    whole, size = bins.astype(int), int(bins.max()) + 2 + detail
    part = np.bincount(whole, bins - whole, size)
    counts = np.bincount(whole, minlength=size) - part + np.roll(part, 1)
    peaks = np.convolve(counts, [0.25, 0.5, 0.25], "same") - np.convolve(counts, np.ones(2 * detail + 1) / (2 * detail + 1), "same")
    return float(np.square(peaks).sum()) + 1e-9


def _best_turn(points: Array, pixel: float) -> Turn:
    """Lines of text are the sharpest direction, even when columns are not."""
    centre = (points.min(0) + points.max(0)) / 2
    x, y = (points - centre).T

    def best(angles: Array, count: int, bin_px: float) -> float:
        return float(max(angles, key=lambda a: _sharpness(y[:count] * np.cos(a) - x[:count] * np.sin(a), bin_px, 6)))

    angle = best(np.radians(np.arange(-90, 90, 0.75)), 2500, 2.5 * pixel)
    angle = best(angle + np.radians(np.linspace(-0.8, 0.8, 17)), _POINTS, pixel)
    return Turn(angle, (centre[0], centre[1]))


def _bend_rows(points: Array, em: float, bin_px: float) -> Bend | None:
    """Start from the slopes of small blocks of text, since a search from flat would lock onto the wrong rows."""
    unit = float(np.abs(points[:, 0]).max())
    places, slopes, weights = _local_slopes(points, em, bin_px)
    best, best_score = None, _sharpness(points[:, 1], bin_px)
    for degree, fan_degree in ((1, 1), (2, 2), (_ROW_DEGREE, _FAN_DEGREE)):
        x, y = (places / unit).T
        basis = np.hstack([polyvander(x, degree - 1), polyvander(x, fan_degree - 1) * y[:, None]])
        trust = weights
        for _ in range(4):
            ridge = 1e-3 * trust.sum() * np.eye(basis.shape[1]) * (np.arange(basis.shape[1]) > 0) * 0.1 + 1e-9 * np.eye(basis.shape[1])
            fitted = np.linalg.solve(basis.T * trust @ basis + ridge, basis.T * trust @ slopes)
            trust = weights / (1 + ((slopes - basis @ fitted) / 0.02) ** 2)
        bend, score = _refine(points, Bend(1, -polyint(fitted[:degree]), -polyint(fitted[degree:]), unit), em, bin_px)
        if score > _LEAST_GAIN * best_score:
            best, best_score = bend, score
    return best


def _local_slopes(points: Array, em: float, bin_px: float) -> tuple[Array, Array, Array]:
    """Each block's centre, the slope at which its ink piles up most, and how clear that choice was."""
    size = np.maximum(np.ptp(points, axis=0) / [14, 6], [5 * em, 8 * em])
    cells = ((points - points.min(0)) / size).astype(int)
    blocks = np.unique(cells[:, 0] * 64 + cells[:, 1], return_inverse=True)[1]
    counts = np.bincount(blocks)
    centres = np.stack([np.bincount(blocks, axis) / counts for axis in points.T], 1)
    x, y = (points - centres[blocks]).T
    length = 2 * int((size[1] + 0.4 * size[0]) / bin_px) + 4
    candidates, scores = np.linspace(-0.36, 0.36, 49), []
    for slope in candidates:
        bins = blocks * length + ((y - slope * x) / bin_px + length / 2).astype(int)
        piles = np.bincount(bins, minlength=len(counts) * length).reshape(-1, length)
        scores.append(np.square(piles[:, 1:] + piles[:, :-1]).sum(1))
    smooth = cv2.GaussianBlur(np.array(scores, float), (1, 5), 0)
    return centres, candidates[smooth.argmax(0)], counts * (smooth.max(0) / smooth.mean(0) - 1) ** 2


def _bend_columns(points: Array, em: float, bin_px: float) -> Bend | None:
    unit, sample = float(np.abs(points[:, 1]).max()), points[:3000]
    half_width = float(np.abs(points[:, 0]).max())
    leans = np.linspace(-1, 1, 15) * min(0.45, 0.25 * half_width / unit + 0.15)
    bends = (Bend(0, np.array([0, lean, 0]), np.array([0, fan]), unit) for lean, fan in product(leans, np.linspace(-0.18, 0.18, 13)))
    start = max(bends, key=lambda bend: _score(sample, bend, 0.6 * em))
    bend, score = _refine(points, start, 2 * em, 1.5 * bin_px)
    return bend if score > 1.15 * _sharpness(points[:, 0], 1.5 * bin_px) else None


def _score(points: Array, bend: Bend, bin_px: float) -> float:
    """Measured at the original spread, or squeezing the picture would pass for sharpening it."""
    moved = bend.inward(points)[:, bend.axis]
    return _sharpness(moved, bin_px * moved.std() / points[:, bend.axis].std())


def _refine(points: Array, bend: Bend, reach: float, bin_px: float) -> tuple[Bend, float]:
    """Climb, one Legendre term at a time, in steps that shrink from about `reach` pixels."""
    along, across = points[:, bend.axis], points[:, 1 - bend.axis] / bend.unit
    moves = []
    for is_stretch, size in enumerate((len(bend.shift), len(bend.stretch))):
        for degree in range(1, size):
            terms = np.pad(np.polynomial.legendre.leg2poly(np.eye(size)[degree]), (0, size - 1 - degree))
            terms = terms / (np.abs(along).max() if is_stretch else bend.unit)
            moves.append((is_stretch, terms, np.polyval(terms[::-1], across) * (along if is_stretch else bend.unit)))
    coefficients, places, spread = [bend.shift, bend.stretch], bend.inward(points)[:, bend.axis], along.std()
    best = _sharpness(places, bin_px * places.std() / spread)
    for step in reach * np.array([0.4, 0.2, 0.2, 0.1, 0.05]):
        for is_stretch, terms, offsets in moves:
            for amount in (step, -step):
                for _ in range(4):
                    tried = places + amount * offsets
                    if (score := _sharpness(tried, bin_px * tried.std() / spread)) <= best:
                        break
                    best, places, coefficients[is_stretch] = score, tried, coefficients[is_stretch] + amount * terms
    return Bend(bend.axis, coefficients[0], coefficients[1], bend.unit), best
