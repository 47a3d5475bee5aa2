"""WideRead and FullRead, which take lines as the picture shows them, at the scale of their font."""

import unicodedata
from itertools import pairwise

import cv2
import numpy as np

from edgetab.core.bidi import logical_order
from edgetab.core.line_crops import LineCrop
from edgetab.core.types import Array, Pixels
from edgetab.networks.readers import ctc
from edgetab.networks.readers.cutter import GAP_PX, cut_line
from edgetab.networks.readers.strip_reader import StripReader
from edgetab.networks.shapes import round_up
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import Sessions
from edgetab.runtime.protocol import Backend

SURELY_BLANK = 5.0  # a logit; such frames are spared the classifier
LEAST_FRAMES = 32
_TALLEST_LINE_EMS = 1.4  # taller ink is in a larger font


class Reader(StripReader):
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        super().__init__(model, backend, ("read", "classify"))

    def _decode(self, classes: Array, probabilities: Array, edges: list[int]) -> list[ctc.Reading]:
        errors = np.maximum.reduceat(ctc.error_probabilities(classes, probabilities, self._kinds), edges[:-1])
        texts = (
            logical_order(ctc.search(classes[a:b], probabilities[a:b], self._alphabet)) for a, b in pairwise(edges)
        )
        return [
            ctc.Reading(unicodedata.normalize("NFC", text), 1 - error)
            for text, error in zip(texts, errors.tolist(), strict=True)
        ]

    def _fit(self, line: LineCrop) -> Pixels:
        (height, width), em = line.scene.shape, max(line.em, len(line.ink) / _TALLEST_LINE_EMS)
        box = 0, (height - em) / 2, width, (height + em) / 2
        crop = cut_line(np.ascontiguousarray(line.scene), box, self._height)
        return cv2.copyMakeBorder(crop, 0, 0, GAP_PX, GAP_PX, cv2.BORDER_CONSTANT)

    def _best_two(self, sessions: Sessions, pixels: Pixels, frames: slice) -> tuple[Array, Array]:
        outputs = sessions.run("read", strip=pixels)
        blank, embeddings = (np.asarray(outputs[name])[frames] for name in ("blank", "embeddings"))
        classes, probabilities = np.zeros((len(blank), 2), int), np.tile([1.0, 0.0], (len(blank), 1))
        if count := len(busy := np.flatnonzero(blank < SURELY_BLANK)):
            padded = np.resize(busy, round_up(count, LEAST_FRAMES))
            found = sessions.run("classify", blank=blank[padded], embeddings=embeddings[padded])
            classes[busy], probabilities[busy] = (np.asarray(found[name])[:count] for name in ("classes", "chances"))
        return classes, probabilities
