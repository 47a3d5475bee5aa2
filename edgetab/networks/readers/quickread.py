"""QuickRead, edgetab's own small recogniser for Latin text and numbers."""

from itertools import pairwise

import numpy as np

from edgetab.core.line_crops import LineCrop
from edgetab.core.types import Array, Pixels
from edgetab.networks.readers import ctc, strip
from edgetab.networks.readers.strip_reader import StripReader
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import Sessions
from edgetab.runtime.protocol import Backend

_FALLBACK_ERROR = 0.2  # a probability of error that sends a line to the second reader
_NARROW = "Iiljtfr1"


class QuickRead(StripReader):
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        super().__init__(model, backend, ("read",))
        self.thresholds = QuickReadThresholds.of(model)
        self._is_wide = np.array([char.isalnum() and char.isascii() and char not in _NARROW for char in self._alphabet])
        self._is_letter, self._space = np.array([char.isalpha() for char in self._alphabet]), self._alphabet.index(" ")

    def _decode(self, classes: Array, probabilities: Array, edges: list[int]) -> list[ctc.Reading]:
        errors = ctc.error_probabilities(classes, probabilities, self._kinds)
        self._merge_repeats(classes, probabilities, errors)
        self._insert_spaces(classes, probabilities, errors)
        worst = np.maximum.reduceat(errors, edges[:-1]).tolist()
        texts = (ctc.decode(classes[start:end, 0], self._alphabet) for start, end in pairwise(edges))
        return [ctc.Reading(text, 1 - error) for text, error in zip(texts, worst, strict=True)]

    def _fit(self, line: LineCrop) -> Pixels:
        return strip.fit_line(line.ink, line.em)

    def _best_two(self, sessions: Sessions, pixels: Pixels, frames: slice) -> tuple[Array, Array]:
        outputs = sessions.run("read", strip=pixels)
        return np.array(outputs["classes"])[0, frames], np.array(outputs["chances"])[0, frames]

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
