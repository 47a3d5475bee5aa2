"""Works out how a picture is tilted, foreshortened and curled, from where its ink lies.

Straight rows and columns pile their ink into sharp peaks when it is summed along them. Each step here searches for
the warp that sharpens those peaks most, and keeps it only if the gain is too large to be chance.
"""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyint, polyvander

from edgetab.core.imaging import grey_levels, scaled
from edgetab.core.types import Array, Pixels
from edgetab.core.warps import Dewarp, Rotation

_SIDE_PX, _POINTS = 1100, 9000
_LEAST_GAIN = 1.06  # gains are ratios of sharpness
_ROW_DEGREE, _FAN_DEGREE = 4, 3
_MOST_FAN = 0.25  # a fan is the share by which line spacing grows from the middle to an edge
_STRONG_QUANTILE = 0.99  # of the edges' contrast
_INK_CONTRAST, _INK_SHARE = 24, 0.3  # in grey levels, and as a share of a strong edge's
_OUTLINE_CONTRAST, _OUTLINE_SHARE = 16, 0.12  # the same, for the faintest ink that is kept in frame
_LEAST_POINTS = 50
_ROUGH_STEP_DEGREES = 0.75
_ROUGH_POINTS, _ROUGH_GRAINS = 2500, 2.5  # for the first search: a count, and its bins' size
_FINE_REACH_DEGREES, _FINE_STEPS = 0.8, 33
_ROTATION_GAIN = 1.15  # over the nearest quarter turn
_BINS_PER_EM = 6
_ROW_FAN, _FAN_STEPS_PER_EM, _MOST_FAN_STEPS = 0.2, 0.25, 14
_SLOPE_EMS, _SLOPE_STEPS = 2.5, 11  # the rise of a row from its middle to its end
_START_POINTS = 3000  # for choosing where a climb starts
_OUTLIER_SLOPE = 0.02  # a block this far from the fit counts half
_BLOCKS, _LEAST_BLOCK_EMS = (14, 6), (5, 8)  # across and down
_BLOCK_SLOPE, _BLOCK_SLOPE_STEPS = 0.36, 49
_LEAN_STEPS, _MOST_LEAN, _LEAN = 15, 0.45, 0.15  # leans are slopes of the columns
_COLUMN_FAN, _COLUMN_FAN_STEPS = 0.18, 13
_COLUMN_GAIN = 1.12
_CLIMB_SHARES = [0.4, 0.2, 0.2, 0.1, 0.05]  # each round's step, as a share of the reach
_COARSE_BINS = 1.5  # times the usual size, for columns and for choosing where a climb starts
_COLUMN_BIN_EMS = 0.5
_COLUMN_REACH_EMS = 2
_CACHED_POINTS = 30_000  # so many are binned at once, which keeps them in the processor's cache


class InkPoints(NamedTuple):
    """A picture's ink as points, in its own pixels."""

    points: Array  # a random sample
    outline: Array  # around all of it
    grain: float  # the size of the pixels in which they were found


def find_ink_points(grey: Pixels) -> InkPoints | None:
    scale = min(1.0, _SIDE_PX / max(grey.shape))
    strokes = cv2.morphologyEx(scaled(grey, scale), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    strong = grey_levels(strokes, [_STRONG_QUANTILE])[0]
    points = cv2.findNonZero((strokes > max(_INK_CONTRAST, _INK_SHARE * strong)).view(np.uint8))
    if points is None or len(points) < _LEAST_POINTS:
        return None
    random = np.random.default_rng(0)
    sample = random.choice(points.reshape(-1, 2), min(_POINTS, len(points)), replace=False)
    hull = _hull(strokes > max(_OUTLINE_CONTRAST, _OUTLINE_SHARE * strong))
    outline = np.concatenate([hull + share * (np.roll(hull, 1, 0) - hull) for share in np.arange(0, 1, 0.125)])
    # Without the jitter, the pixel grid itself would look like rows at 0 and 45 degrees.
    return InkPoints((sample + random.uniform(-0.5, 0.5, sample.shape)) / scale, outline / scale, 1 / scale)


def _hull(inked: Array) -> Array:
    """Only each row's ends can lie on it, and they are far fewer to sort."""
    rows = np.flatnonzero(inked.any(1))
    ends = inked.argmax(1)[rows], inked.shape[1] - 1 - cv2.flip(inked.view(np.uint8), 1).argmax(1)[rows]
    return cv2.convexHull(np.column_stack([np.concatenate(ends), np.tile(rows, 2)]).astype(np.int32)).reshape(-1, 2)


def find_rotation(ink_points: InkPoints) -> Rotation:
    """The sharpest direction, which is that of the rows or else of the columns. Its angle is exact if it is square."""
    centre = (ink_points.points.min(0) + ink_points.points.max(0)) / 2
    x, y = np.ascontiguousarray((ink_points.points - centre).T, np.float32)

    def sharpness(angles: Array, count: int = _POINTS, coarseness: float = 1) -> Array:
        turns = angles.astype(np.float32)[:, None]  # a matrix product would wake BLAS's threads
        return _sharpness(y[:count] * np.cos(turns) - x[:count] * np.sin(turns), coarseness * ink_points.grain, 6)

    rough = np.radians(np.arange(-90, 90, _ROUGH_STEP_DEGREES))
    fine = rough[sharpness(rough, _ROUGH_POINTS, _ROUGH_GRAINS).argmax()] + np.radians(
        np.linspace(-_FINE_REACH_DEGREES, _FINE_REACH_DEGREES, _FINE_STEPS)
    )
    scores = sharpness(fine)
    angle = float(fine[scores.argmax()])
    square = Rotation(angle).quarters * np.pi / 2
    is_tilted = scores.max() > _ROTATION_GAIN * sharpness(np.array([square]))[0]
    return Rotation(angle if is_tilted else square, (centre[0], centre[1]))


def find_dewarps(ink_points: InkPoints, rotation: Rotation, em: float, columns: bool = True) -> list[Dewarp]:
    """What remains after `rotation`: a bend of the rows, then one of the columns. Either may be absent."""
    points, bin_px, dewarps = rotation.inward(ink_points.points), max(ink_points.grain, em / _BINS_PER_EM), []
    for fit in (_dewarp_rows, _dewarp_columns) if columns else (_dewarp_rows,):
        if dewarp := fit(points, em, bin_px):
            dewarps.append(dewarp)
            points = dewarp.inward(points)
    return dewarps


def _sharpness(places: Array, bin_px: float, detail: int = 12) -> Array:
    """For each row of `places`: the energy of the peaks in its histogram, less that of the broad shape."""
    scores = []
    for start in range(0, len(places), step := max(_CACHED_POINTS // places.shape[1], 1)):
        some = places[start : start + step]
        bins = (some - some.min(1, keepdims=True)) / np.float32(bin_px) + detail
        size, whole = int(bins.max()) + 2 + detail, np.floor(bins)
        indices = (whole.astype(np.intp) + size * np.arange(len(some))[:, None]).ravel()
        part = np.bincount(indices, (bins - whole).ravel(), size * len(some))
        counts = np.bincount(indices, minlength=len(part)) - part
        counts[1:] += part[:-1]
        counts = counts.reshape(-1, size)
        peaks = cv2.GaussianBlur(counts, (3, 1), 0) - cv2.blur(counts, (2 * detail + 1, 1))
        scores.append(np.square(peaks).sum(1))
    return np.concatenate(scores) + 1e-9


def _dewarp_rows(points: Array, em: float, bin_px: float) -> Dewarp | None:
    """Simple bends come first, and a freer one must do clearly better."""
    unit, height = float(np.abs(points[:, 0]).max()), float(np.ptp(points[:, 1]))
    blocks = _local_slopes(points, em, bin_px)
    fans = np.linspace(-_ROW_FAN, _ROW_FAN, 2 * int(np.clip(_FAN_STEPS_PER_EM * height / em, 2, _MOST_FAN_STEPS)) + 1)
    slopes = np.linspace(-_SLOPE_EMS, _SLOPE_EMS, _SLOPE_STEPS) * em / unit
    starts = [_best_fan(points, 1, slopes, fans, unit, _COARSE_BINS * bin_px)]
    starts += [
        _fit_slopes(*blocks, unit, *degrees)
        for degrees in ((1, 1), (2, 2), (_ROW_DEGREE, 1), (_ROW_DEGREE, _FAN_DEGREE))
    ]
    best, best_score = None, _sharpness(points.T[1:], bin_px)[0]
    for start in starts:
        dewarp, score = _refine(points, start, em, bin_px)
        if score > _LEAST_GAIN * best_score and _is_plausible(dewarp):
            best, best_score = dewarp, score
    return best


def _fit_slopes(places: Array, slopes: Array, weights: Array, unit: float, degree: int, fan_degree: int) -> Dewarp:
    """A bend from the slopes of small blocks of text, since a search from flat would lock onto the wrong rows."""
    x, y = (places / unit).T
    basis, trust = np.hstack([polyvander(x, degree - 1), polyvander(x, fan_degree - 1) * y[:, None]]), weights
    for _ in range(4):
        ridge = (1e-4 * trust.sum() + 1e-9) * np.eye(basis.shape[1])
        fitted = np.linalg.solve(basis.T * trust @ basis + ridge, basis.T * trust @ slopes)
        trust = weights / (1 + ((slopes - basis @ fitted) / _OUTLIER_SLOPE) ** 2)
    return Dewarp(1, -polyint(fitted[:degree]), -polyint(fitted[degree:]), unit)


def _is_plausible(dewarp: Dewarp) -> bool:
    """No camera fans lines out by more than this, but a few rows can be made to line up by chance."""
    return bool(np.abs(np.polyval(dewarp.stretch[::-1], np.linspace(-1, 1, 9))).max() < _MOST_FAN)


def _local_slopes(points: Array, em: float, bin_px: float) -> tuple[Array, Array, Array]:
    """Each block's centre, the slope at which its ink piles up most, and how clear that choice was."""
    size = np.maximum(np.ptp(points, axis=0) / _BLOCKS, np.multiply(_LEAST_BLOCK_EMS, em))
    cells = ((points - points.min(0)) / size).astype(int)
    blocks = np.unique(cells[:, 0] * 64 + cells[:, 1], return_inverse=True)[1]
    counts = np.bincount(blocks)
    centres = np.stack([np.bincount(blocks, axis) / counts for axis in points.T], 1)
    x, y = (points - centres[blocks]).T
    length = 2 * int((size[1] + 0.4 * size[0]) / bin_px) + 4
    candidates, scores = np.linspace(-_BLOCK_SLOPE, _BLOCK_SLOPE, _BLOCK_SLOPE_STEPS), []
    for slope in candidates:
        bins = blocks * length + ((y - slope * x) / bin_px + length / 2).astype(int)
        piles = np.bincount(bins, minlength=len(counts) * length).reshape(-1, length)
        scores.append(np.square(piles[:, 1:] + piles[:, :-1]).sum(1))
    smooth = cv2.GaussianBlur(np.array(scores, float), (1, 5), 0)
    return centres, candidates[smooth.argmax(0)], counts * (smooth.max(0) / smooth.mean(0) - 1) ** 2


def _dewarp_columns(points: Array, em: float, bin_px: float) -> Dewarp | None:
    unit, half_width = np.abs(points).max(0)[::-1].tolist()
    leans = np.linspace(-1, 1, _LEAN_STEPS) * min(_MOST_LEAN, _LEAN * half_width / unit + _LEAN)
    fans = np.linspace(-_COLUMN_FAN, _COLUMN_FAN, _COLUMN_FAN_STEPS)
    start = _best_fan(points, 0, leans, fans, unit, _COLUMN_BIN_EMS * em)
    dewarp, score = _refine(points, start, _COLUMN_REACH_EMS * em, _COARSE_BINS * bin_px)
    needed = _COLUMN_GAIN + em / unit  # the fewer the rows, the easier it is to line them up by chance
    is_sharper = score > needed * _sharpness(points.T[:1], _COARSE_BINS * bin_px)[0]
    return dewarp if is_sharper and _is_plausible(dewarp) else None


def _best_fan(points: Array, axis: int, slopes: Array, fans: Array, unit: float, bin_px: float) -> Dewarp:
    """Of the dewarps that keep lines straight, with each of `slopes` and each of `fans`."""
    along, across = (points[:_START_POINTS, n].astype(np.float32) for n in (axis, 1 - axis))
    fanned = along * (1 + fans.astype(np.float32)[:, None] * across / unit)
    scores = [_score(fanned + slope * across, float(along.std()), bin_px) for slope in slopes.tolist()]
    slope, fan = list(product(slopes, fans))[np.argmax(scores)]
    return Dewarp(axis, np.array([0, slope]), np.array([0, fan]), unit)


def _score(places: Array, spread: float, bin_px: float) -> Array:
    """Measured at the original spread, or squeezing the picture would pass for sharpening it."""
    return _sharpness(places * (np.float32(spread) / places.std(1, keepdims=True)), bin_px)


def _refine(points: Array, dewarp: Dewarp, reach: float, bin_px: float) -> tuple[Dewarp, float]:
    """Climb, one Legendre term at a time, in steps that shrink from about `reach` pixels."""
    along, across = points[:, dewarp.axis], points[:, 1 - dewarp.axis] / dewarp.unit
    moves: list[tuple[int, Array, Array]] = []
    for is_stretch, size in enumerate((len(dewarp.shift), len(dewarp.stretch))):
        for degree in range(1, size):
            terms = np.pad(np.polynomial.legendre.leg2poly(np.eye(size)[degree]), (0, size - 1 - degree))
            terms = terms / (np.abs(along).max() if is_stretch else dewarp.unit)
            offsets = np.polyval(terms[::-1], across) * (along if is_stretch else dewarp.unit)
            moves.append((is_stretch, terms, offsets.astype(np.float32)))
    coefficients, spread = [dewarp.shift, dewarp.stretch], along.std()
    places: Array = dewarp.inward(points)[None, :, dewarp.axis].astype(np.float32)
    best = _score(places, spread, bin_px)[0]
    for step in (float(reach) * share for share in _CLIMB_SHARES):
        for is_stretch, terms, offsets in moves:
            for amount in (step, -step):
                for _ in range(4):
                    tried = places + amount * offsets
                    if (score := _score(tried, spread, bin_px)[0]) <= best:
                        break
                    best, places, coefficients[is_stretch] = score, tried, coefficients[is_stretch] + amount * terms
    return Dewarp(dewarp.axis, coefficients[0], coefficients[1], dewarp.unit), best
