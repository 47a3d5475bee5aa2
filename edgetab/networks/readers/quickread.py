"""QuickRead, edgetab's own small recogniser for Latin text and numbers. A table's lines go in as one strip."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from edgetab.core.line_crops import LineCrop
from edgetab.core.types import Array
from edgetab.networks.readers import ctc, strip
from edgetab.networks.shapes import round_up
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import Backend

CONTEXT_PX = 48  # how far the network sees to each side
_FALLBACK_ERROR = 0.2  # a probability of error that sends a line to the second reader
_NARROW = "Iiljtfr1"


class QuickRead:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self.thresholds = QuickReadThresholds.of(model)
        self._alphabet = model.settings["alphabet"]
        self._kinds = ctc.kinds_of(self._alphabet)
        self._is_wide = np.array([char.isalnum() and char.isascii() and char not in _NARROW for char in self._alphabet])
        self._is_letter, self._space = np.array([char.isalpha() for char in self._alphabet]), self._alphabet.index(" ")
        self._window = model.shapes["read"]["strip"][2][3] - 2 * CONTEXT_PX
        self._pool = SessionPool(model, backend, ("read",))

    def read(self, lines: Sequence[LineCrop]) -> list[ctc.Reading]:
        if not lines:
            return []
        fitted = [strip.fit_line(line.ink, line.em) for line in lines]
        paper = np.zeros((strip.HEIGHT, CONTEXT_PX), np.uint8)
        pixels = np.hstack([paper, *fitted, paper])
        found = []
        with self._pool.acquire() as sessions:
            for start in range(0, pixels.shape[1] - 2 * CONTEXT_PX, self._window):
                part = pixels[:, start : start + self._window + 2 * CONTEXT_PX]
                padded = np.zeros((1, 1, strip.HEIGHT, round_up(part.shape[1], 128)), np.uint8)
                padded[..., : part.shape[1]] = part
                outputs = sessions.run("read", strip=padded)
                own = slice(CONTEXT_PX // strip.FRAME_PX, (part.shape[1] - CONTEXT_PX) // strip.FRAME_PX)
                found.append([np.array(outputs[name])[0, own] for name in ("classes", "chances")])
        classes, probabilities = map(np.concatenate, zip(*found, strict=True))
        errors = ctc.error_probabilities(classes, probabilities, self._kinds)
        self._merge_repeats(classes, probabilities, errors)
        self._insert_spaces(classes, probabilities, errors)
        edges = strip.frame_edges(fitted)
        worst = np.maximum.reduceat(errors, edges[:-1]).tolist()
        texts = (ctc.decode(classes[start:end, 0], self._alphabet) for start, end in pairwise(edges))
        return [ctc.Reading(text, 1 - error) for text, error in zip(texts, worst, strict=True)]

    def _merge_repeats(self, classes: Array, probabilities: Array, errors: Array) -> None:
        """A letter seen twice with one blank frame between is most often one letter, since two hardly fit there."""
        best = classes[:, 0]
        gaps = np.flatnonzero((best[1:-1] == 0) & (best[:-2] == best[2:]) & self._is_wide[best[2:]]) + 1
        gaps = gaps[
            np.minimum(probabilities[gaps - 1, 0], probabilities[gaps + 1, 0]) < self.thresholds.repeat_probability
        ]
        best[gaps], errors[gaps] = best[gaps - 1], np.maximum(errors[gaps], _FALLBACK_ERROR)

    def _insert_spaces(self, classes: Array, probabilities: Array, errors: Array) -> None:
        """A narrow space spreads its probability over the frames between two letters, and wins in none of them."""
        if not len(seen := np.flatnonzero(classes[:, 0])):
            return
        spread = np.add.reduceat(probabilities[:, 1] * ((classes[:, 0] == 0) & (classes[:, 1] == self._space)), seen)[
            :-1
        ]
        is_letter = self._is_letter[classes[seen, 0]]
        spread *= is_letter[:-1] & is_letter[1:]
        is_space = spread > self.thresholds.space_probability
        classes[seen[:-1][is_space] + 1] = self._space, 0
        errors[seen[:-1]] = np.maximum(errors[seen[:-1]], np.minimum(2 * spread, _FALLBACK_ERROR) * ~is_space)
