"""Which of the four ways up a level table is. FastTab gives a first impression, and reading a few words settles it."""

from dataclasses import replace

import cv2
import numpy as np

from edgetab.core.line_crops import LineCrop
from edgetab.core.view import View
from edgetab.core.warps import quarter_turns
from edgetab.networks.readers.cascade import ReadLines
from edgetab.networks.registry import Models
from edgetab.pipeline.recognize import Prediction, predict
from edgetab.pipeline.text.ocr import legibility

SUSPECT = -5.0  # a pose logit above this is worth a closer look
FAINTLY_SUSPECT = -9.0  # a ruled grid of centred text looks much the same upside down
CLEAR_LOGITS, CLEAR_LEGIBILITY, LEGIBLE = 4.0, 0.15, 0.5
_LOGITS_PER_LEGIBILITY = 30  # the text has the larger say, since FastTab misjudges scripts that it has never seen
_LINES, _LINE_EMS = 6, 6


def orient(
    tools: Models, view: View, prediction: Prediction | None, head_start: float
) -> tuple[Prediction | None, int]:
    """The best way up, and its quarter turns. Most pictures come upright, so that way has a head start, in logits."""
    count = 0
    if prediction is None or prediction.structure.orientation.sideways >= SUSPECT:
        turned = predict(tools.fasttab(), quarter_turns(view, 1))
        if turned and (prediction is None or _is_more_level(tools, turned, prediction, head_start)):
            prediction, count, head_start = turned, 1, 0
    if prediction and _is_upside_down(tools, prediction, head_start):
        return predict(tools.fasttab(), quarter_turns(view, count + 2)), count + 2
    return prediction, count


def _is_more_level(tools: Models, turned: Prediction, prediction: Prediction, head_start: float) -> bool:
    lead = _sidewaysness(prediction) - _sidewaysness(turned)
    if abs(lead) < CLEAR_LOGITS:
        reads = [max(_legibilities(_sample_lines(way), tools.read_lines)) for way in (turned, prediction)]
        lead += _LOGITS_PER_LEGIBILITY * (reads[0] - reads[1])
    return lead > head_start


def _sidewaysness(prediction: Prediction) -> float:
    return prediction.structure.orientation.sideways + 3 * (1 - prediction.structure.mean_confidence)


def _is_upside_down(tools: Models, prediction: Prediction, head_start: float) -> bool:
    """The slow reader is asked only if FastTab has real doubts and the quick one cannot tell."""
    if (logit := prediction.structure.orientation.upside_down) < FAINTLY_SUSPECT:
        return False
    lines, lead = _sample_lines(prediction), 0.0
    trials: list[tuple[ReadLines, list[LineCrop]]] = [(tools.read_quickly, lines)]
    if logit >= SUSPECT:
        trials.append((tools.read_thoroughly, lines[::2]))
    for read, sample in trials:
        if logit < SUSPECT / 2 and legibility(read(sample[: len(sample) // 2])) > LEGIBLE:
            return False
        upright, inverted = _legibilities(sample, read)
        if abs(lead := inverted - upright) > CLEAR_LEGIBILITY:
            return lead > 0
    return logit + _LOGITS_PER_LEGIBILITY * lead > head_start


def _legibilities(lines: list[LineCrop], read: ReadLines) -> tuple[float, float]:
    """As they are, and upside down."""
    readings = read([*lines, *(replace(line, ink=cv2.flip(line.ink, -1)) for line in lines)])
    return legibility(readings[: len(lines)]), legibility(readings[len(lines) :])


def _sample_lines(prediction: Prediction) -> list[LineCrop]:
    """The starts of some of the longer lines of text, cut straight along FastTab's marks."""
    mask, em = prediction.structure.line_mask, prediction.crop.font_px
    marks = cv2.connectedComponentsWithStats(mask.pixels(), connectivity=4)[2][1:]
    longer = marks[np.argsort(-marks[:, 2], kind="stable")[: 3 * _LINES]]
    lines = []
    for x, y, width, height, _ in longer[:: max(len(longer) // _LINES, 1)][:_LINES].tolist():
        left, middle = mask.to_crop(np.array([x - 1, y + height / 2]))
        right = min(mask.to_crop(np.array([x + width + 1, y]))[0], left + _LINE_EMS * em)
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in (left, middle - 0.55 * em, right, middle + 0.55 * em))
        if (pixels := prediction.crop.grey[y0:y1, x0:x1]).size:
            lines.append(LineCrop(cv2.absdiff(pixels, np.full_like(pixels, np.median(pixels))), em, (x0, y0, x1, y1)))
    return lines
