"""PaddleOCR's text recognisers: the bundled one, or any other that the user names."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from edgetab.core.bidi import logical_order
from edgetab.core.files import StrPath, read_bytes, reason
from edgetab.core.line_crops import LineCrop
from edgetab.core.types import Array
from edgetab.errors import EdgetabError
from edgetab.networks.readers import ctc
from edgetab.networks.shapes import round_up
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.onnx_metadata import read_metadata
from edgetab.runtime.pool import SessionPool, Sessions
from edgetab.runtime.protocol import Backend

HEIGHT, INK_HEIGHT, SIDE_GAP = 48, 40, 8
LEAST_WIDTH, MOST_WIDTH = 48, 2048
SHAPES = {"read": {"x": [[1, 3, HEIGHT, width] for width in (LEAST_WIDTH, 320, MOST_WIDTH)]}}
_LEAST_LINE_EMS = 1.15
_LEAST_CONTRAST = 32  # grey levels; fainter ink is not stretched to black


def wrap_onnx(path: StrPath) -> ModelFile:
    """A PP-OCR recognition graph as a model. Its dictionary is in its metadata, or in a .txt file beside it."""
    graph, beside = read_bytes(path), Path(path).with_suffix(".txt")
    try:
        notes = read_metadata(graph)
    except ValueError as error:
        raise EdgetabError(f"{path} is not an ONNX model ({reason(error)}). Name a PP-OCR recogniser.") from error
    try:
        characters = notes.get("character") or beside.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise EdgetabError(f"{path} carries no dictionary. Put the model's own, in UTF-8, at {beside}.") from error
    settings = {"alphabet": ["", *characters.removesuffix("\n").split("\n"), " "]}
    return ModelFile("ppocr", "onnx", "fp32", settings, {"file": Path(path).name}, {"read": {"onnx": graph}}, SHAPES)


class PPOCR:
    def __init__(self, model: ModelFile, backend: Backend) -> None:
        self._alphabet = model.settings["alphabet"]
        self._kinds = ctc.kinds_of(self._alphabet)
        self._pool = SessionPool(model, backend, ("read",))

    def read(self, lines: Sequence[LineCrop]) -> list[ctc.Reading]:
        """One line at a time, each at its own width: on a CPU, a batch gains less than its padding costs."""
        readings = []
        with self._pool.acquire() as sessions:
            for line in lines:
                parts = [self._run(sessions, part) for part in _parts(_fit(line))]
                classes, probabilities = map(np.concatenate, zip(*parts, strict=True))
                error = float(ctc.error_probabilities(classes, probabilities, self._kinds).max())
                readings.append(ctc.Reading(logical_order(ctc.decode(classes[:, 0], self._alphabet)), 1 - error))
        return readings

    def _run(self, sessions: Sessions, ink: Array) -> tuple[Array, Array]:
        pixels = np.ones((1, 3, HEIGHT, max(LEAST_WIDTH, round_up(ink.shape[1], 16))), np.float32)
        pixels[..., : ink.shape[1]] -= ink * np.float32(2 / 255)
        outputs = sessions.run("read", x=pixels)
        if "classes" in outputs:  # the bundled graph ranks the classes itself
            if (classes := np.array(outputs["classes"])[0]).max() >= len(self._alphabet):
                raise EdgetabError("This recogniser's manifest is damaged: its alphabet is too short. Rebuild it.")
            return classes, np.array(outputs["chances"])[0]
        scores = np.asarray(next(iter(outputs.values())))[0]
        if scores.ndim != 2 or not 0 <= len(self._alphabet) - scores.shape[1] <= 1:  # some models have no space
            raise EdgetabError(
                f"The recogniser gives scores of shape {scores.shape}, but its dictionary has "
                f"{len(self._alphabet) - 2} characters. Use the dictionary that the model was trained with."
            )
        classes = np.argpartition(-scores, (0, 1), 1)[:, :2]
        return classes, np.take_along_axis(scores, classes, 1)


def _fit(line: LineCrop) -> Array:
    """The line's own ink sets the scale. The font size only keeps a lone dash or dot from being blown up."""
    scale = INK_HEIGHT / max(len(line.ink), _LEAST_LINE_EMS * line.em)
    size = [max(1, round(side * scale)) for side in line.ink.shape[::-1]]
    ink = cv2.resize(line.ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    top = (HEIGHT - len(ink)) // 2
    ink = cv2.convertScaleAbs(ink, alpha=255 / max(int(ink.max()), _LEAST_CONTRAST))
    return cv2.copyMakeBorder(ink, top, HEIGHT - len(ink) - top, SIDE_GAP, SIDE_GAP, cv2.BORDER_CONSTANT)


def _parts(ink: Array) -> list[Array]:
    """A line too long for one run, cut at its widest gaps."""
    parts = []
    while ink.shape[1] > MOST_WIDTH:
        darkness = np.convolve(ink[:, MOST_WIDTH // 2 : MOST_WIDTH].sum(0), np.hanning(15), "valid")
        cut = MOST_WIDTH // 2 + 7 + int(darkness.argmin())
        parts.append(ink[:, : cut + 3])
        ink = ink[:, cut - 3 :]
    return [*parts, ink]
