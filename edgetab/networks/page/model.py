"""Runs the page network at the scale of the page's text, in tiles if the page is tall or dense."""

import logging
import math
from itertools import product

import cv2
import numpy as np

from edgetab.core.crop import inked_box
from edgetab.core.imaging import resize
from edgetab.core.paper import on_light_paper
from edgetab.core.types import Array, Pixels
from edgetab.networks.page import Detection, confident
from edgetab.networks.page.blocks import MASK_STRIDE, find_blocks
from edgetab.networks.page.votes import find_boxes, unite_tiles
from edgetab.networks.shapes import to_patches
from edgetab.networks.thresholds import PageThresholds
from edgetab.networks.tiles import tile_ranges
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import Backend

_DEFAULT_FONT_PX = 6.5  # the page is scaled so that most of its text is this high, unless the manifest says otherwise
MAX_ENLARGEMENT = 2.0
SIZE_STEP = 64  # pixels; the network's sizes are multiples of it
_SQUEEZE = 0.95  # the share of its length to which a side may shrink, to fit a smaller size
_TILE_OVERLAP_PX = 256
_MARGIN_PX = 10  # of blank paper, around the ink
_LEAST_SIDE_EMS = 50  # for the first pass: the network can measure text that is too large, but not a blur
_STACK_ASPECT = 2  # a taller picture may be several pages, so its height says nothing of its text
_MOST_PASSES = 3
_log = logging.getLogger(__name__)


class PageNet:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._thresholds = PageThresholds.of(model)
        self.certain_score = self._thresholds.certain_score
        self._font_px = float(model.settings.get("font_px", _DEFAULT_FONT_PX))
        if not 3 <= self._font_px <= 20:
            raise ValueError(f"font_px is {self._font_px}")
        _, height, width, _ = model.shapes["page"]["patches"][2]
        self._largest_tile = 4 * height, 4 * width
        if any(side < 2 * _TILE_OVERLAP_PX or side % SIZE_STEP for side in self._largest_tile):
            raise ValueError(f"the largest tile is {self._largest_tile} pixels")
        self._pool = SessionPool(model, backend, ("page",))

    def predict(self, grey: Pixels, font_px: float) -> Detection:
        """The network says how large the text is. If the guess was far off, it runs again at the right scale."""
        if (inked := inked_box(grey)) is None:
            return Detection(np.empty((0, 4)), np.empty(0), font_px)
        height, width = grey.shape
        side = width if height > _STACK_ASPECT * width else max(height, width)
        scale = self._scale(min(font_px, side / _LEAST_SIDE_EMS))
        for _ in range(_MOST_PASSES):
            detection = self._forward(grey, inked, scale)
            font_px = detection.font_px
            if abs(math.log(self._scale(font_px) / scale)) <= self._thresholds.font_error:
                break
            _log.debug("the page's text is %.0f px high, not %.0f: detecting again", font_px, self._font_px / scale)
            scale = self._scale(font_px)
        return detection

    def _forward(self, grey: Pixels, inked: Array, scale: float) -> Detection:
        margin = _MARGIN_PX / scale * np.array([-1, -1, 1, 1])
        x0, y0, x1, y1 = (inked + margin).clip(0, grey.shape[::-1] * 2).astype(int).tolist()
        ink, gain = _prepare(grey[y0:y1, x0:x1], scale)
        downs, acrosses = (
            tile_ranges(side, limit, _TILE_OVERLAP_PX)
            for side, limit in zip(ink.shape, self._largest_tile, strict=True)
        )
        found, geometry, weights = [], [], []
        context = np.zeros((len(ink) // MASK_STRIDE, ink.shape[1] // MASK_STRIDE, 2), np.float32)
        with self._pool.acquire() as sessions:
            for down, across in product(downs, acrosses):
                tile = np.ascontiguousarray(ink[down.whole(), across.whole()])
                outputs = sessions.run("page", patches=to_patches(tile)[None])
                votes = (np.asarray(outputs[name])[0] for name in ("inside", "reaches", "quality"))
                found.append((down, across, confident(find_boxes(*votes), self._thresholds.least_score)))
                if "context" in outputs:
                    own = np.asarray(outputs["context"])[
                        0, down.own_within(MASK_STRIDE), across.own_within(MASK_STRIDE)
                    ]
                    context[down.own(MASK_STRIDE), across.own(MASK_STRIDE)] = own
                geometry.append(np.array(outputs["geometry"])[0])
                weights.append(float(tile.std()) + 1e-3)  # a blank tile knows nothing of the text
        _, flat_logit, log_font = np.average(geometry, 0, weights).tolist()
        boxes, blocks = unite_tiles(found), find_blocks(context, self._thresholds.context_probability)
        for rows in (boxes, *blocks):
            rows[:, :4] = (rows[:, :4] / np.tile(gain, 2) + [x0, y0, x0, y0]).clip(0, grey.shape[::-1] * 2)
        font_px = self._font_px * math.exp(log_font) / gain[1]
        return Detection(boxes[:, :4], boxes[:, 4], font_px, flat_logit > self._thresholds.flat_logit, *blocks)

    def _scale(self, font_px: float) -> float:
        return min(self._font_px / font_px, MAX_ENLARGEMENT)


def _prepare(grey: Pixels, scale: float) -> tuple[Pixels, tuple[float, float]]:
    """Padded ink, in which 0 is white, and its pixels for each of the page's, in x and y."""
    wanted = [max(1, round(side * scale)) for side in grey.shape]
    height, width = (math.ceil(side * _SQUEEZE / SIZE_STEP) * SIZE_STEP for side in wanted)
    rows, cols = min(wanted[0], height), min(wanted[1], width)
    small, paper = on_light_paper(resize(grey, cols, rows))
    ink = ~cv2.copyMakeBorder(small, 0, height - rows, 0, width - cols, cv2.BORDER_CONSTANT, value=paper)
    return ink, (cols / grey.shape[1], rows / len(grey))
