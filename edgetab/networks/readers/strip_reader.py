"""What edgetab's own recognisers share: a table's lines go in as one strip, so no work goes on padding."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from edgetab.core.line_crops import LineCrop
from edgetab.core.types import Array, Pixels
from edgetab.networks.readers import ctc, strip
from edgetab.networks.shapes import round_up
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool, Sessions
from edgetab.runtime.protocol import Backend

CONTEXT_PX = 48  # how far the network sees to each side


class StripReader(ABC):
    def __init__(self, model: ModelFile, backend: Backend, graphs: tuple[str, ...]) -> None:
        self._alphabet = model.settings["alphabet"]
        self._kinds = ctc.kinds_of(self._alphabet)
        _, _, self._height, widest = model.shapes["read"]["strip"][2]
        self._window = widest - 2 * CONTEXT_PX
        self._pool = SessionPool(model, backend, graphs)

    def read(self, lines: Sequence[LineCrop]) -> list[ctc.Reading]:
        if not lines:
            return []
        fitted = [self._fit(line) for line in lines]
        paper = np.zeros((self._height, CONTEXT_PX), np.uint8)
        pixels = np.hstack([paper, *fitted, paper])
        found = []
        with self._pool.acquire() as sessions:
            for start in range(0, pixels.shape[1] - 2 * CONTEXT_PX, self._window):
                part = pixels[:, start : start + self._window + 2 * CONTEXT_PX]
                padded = np.zeros((1, 1, self._height, round_up(part.shape[1], 128)), np.uint8)
                padded[..., : part.shape[1]] = part
                own = slice(CONTEXT_PX // strip.FRAME_PX, (part.shape[1] - CONTEXT_PX) // strip.FRAME_PX)
                found.append(self._best_two(sessions, padded, own))
        classes, probabilities = map(np.concatenate, zip(*found, strict=True))
        return self._decode(classes, probabilities, strip.frame_edges(fitted))

    @abstractmethod
    def _fit(self, line: LineCrop) -> Pixels: ...

    @abstractmethod
    def _best_two(self, sessions: Sessions, pixels: Pixels, frames: slice) -> tuple[Array, Array]:
        """Some frames' likeliest classes, and their probabilities."""

    @abstractmethod
    def _decode(self, classes: Array, probabilities: Array, edges: list[int]) -> list[ctc.Reading]:
        """`edges` are the frames between the lines."""
