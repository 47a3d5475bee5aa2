"""One forward pass of the grid net over a picture, at one scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from edgetab.core.structure import OrientationLogits
from edgetab.core.types import Array
from edgetab.networks.fasttab.pooling import STRIDE
from edgetab.networks.fasttab.prepare import Prepared
from edgetab.networks.tiles import TileRange, tile_ranges
from edgetab.runtime.pool import Sessions
from edgetab.runtime.protocol import Tensor

SHARED_FEATURES = ("features", "row_tokens", "col_tokens")
LEAST_MASK_PIXELS = 20  # of the line mask's pixels: about three letters
_LOGITS = ("row_logits", "col_logits")
_BLANK_TILE_WEIGHT = 0.01  # against 1 for a tile with text


@dataclass(frozen=True)
class Tile:
    place: tuple[TileRange, TileRange]
    features: Mapping[str, Tensor]  # for the span net


@dataclass(frozen=True)
class ForwardPass:
    prepared: Prepared
    tiles: list[Tile]
    logits: list[Array]  # for rows, then columns: pixels x (content, boundary)
    lines: Array
    orientation: OrientationLogits

    @property
    def has_text(self) -> bool:
        return bool(np.count_nonzero(self.lines) >= LEAST_MASK_PIXELS)


def forward_pass(sessions: Sessions, prepared: Prepared, largest_tile: tuple[int, int]) -> ForwardPass:
    """The features of a picture that fits one tile stay in the runtime, until the grid net's next run."""
    height, width = (4 * side for side in prepared.patches.shape[1:3])
    if height > largest_tile[0] or width > largest_tile[1]:
        return _tiled_pass(
            sessions, prepared, tile_ranges(height, largest_tile[0]), tile_ranges(width, largest_tile[1])
        )
    outputs = sessions.run("grid", patches=prepared.patches)
    place = TileRange(0, height, 0, height), TileRange(0, width, 0, width)
    tile = Tile(place, {name: outputs[name] for name in SHARED_FEATURES})
    logits = [np.array(outputs[name])[0] for name in _LOGITS]
    return ForwardPass(prepared, [tile], logits, np.asarray(outputs["lines"])[0] > 0, _orientation(outputs))


def _orientation(outputs: Mapping[str, Tensor]) -> OrientationLogits:
    return OrientationLogits(*np.asarray(outputs["pose"])[0].tolist())


def _tiled_pass(
    sessions: Sessions, prepared: Prepared, downs: list[TileRange], acrosses: list[TileRange]
) -> ForwardPass:
    sides = downs[-1].end, acrosses[-1].end
    totals, weights = [np.zeros((side, 2)) for side in sides], [np.zeros((side, 1)) for side in sides]
    lines = np.zeros((sides[0] // STRIDE, sides[1] // STRIDE, 16), bool)
    tiles, orientations, leading = [], [], [np.zeros(side) for side in sides]
    for down, across in product(downs, acrosses):
        patches = np.ascontiguousarray(prepared.patches[:, down.whole(4), across.whole(4)])
        outputs = sessions.run("grid", patches=patches)
        mask = np.asarray(outputs["lines"])[0] > 0
        lines[down.own(STRIDE), across.own(STRIDE)] = mask[down.own_within(STRIDE), across.own_within(STRIDE)]
        for axis, tile_range in enumerate((down, across)):
            # A tile with no text here has little weight: a sparse column must not be outvoted by its blank parts.
            has_text = cv2.dilate(mask.any((1 - axis, 2)).view(np.uint8)[:, None], np.ones((3, 1), np.uint8))
            weight = np.repeat(has_text + _BLANK_TILE_WEIGHT, STRIDE, 0)[tile_range.own_within()]
            found = np.asarray(outputs[_LOGITS[axis]])[0, tile_range.own_within()]
            totals[axis][tile_range.own()] += weight * found
            if (across, down)[axis].start == 0:
                leading[axis][tile_range.own()] = found[:, 0]
            weights[axis][tile_range.own()] += weight
        tiles.append(Tile((down, across), {name: np.array(outputs[name]) for name in SHARED_FEATURES}))
        orientations.append(_orientation(outputs))
    logits = [total / weight for total, weight in zip(totals, weights, strict=True)]
    for merged, content in zip(logits, leading, strict=True):  # only the first tiles see how far the headings reach
        merged[:, 0] = np.maximum(merged[:, 0], content)
    return ForwardPass(prepared, tiles, logits, lines, OrientationLogits(*np.median(orientations, 0).tolist()))


def mean_logits(passes: list[ForwardPass], axis: int) -> Array:
    """The passes' logits, averaged on the last one's pixels."""
    last = passes[-1]
    places = last.prepared.to_crop(np.arange(len(last.logits[axis])) + 0.5, axis)
    resampled = []
    for forward in passes:
        own_places = forward.prepared.to_network(places, axis) - 0.5
        resampled.append([np.interp(own_places, np.arange(len(kind)), kind) for kind in forward.logits[axis].T])
    return np.mean(resampled, 0).T
