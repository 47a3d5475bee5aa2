"""Which of the four ways up a level table is. FastTab's logits come first, and reading a few words settles it."""

import logging

import cv2
import numpy as np

from edgetab.core.line_crops import LineCrop, crop_line
from edgetab.core.view import View
from edgetab.core.warps import quarter_turns
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.readers import Readers, ReadLines
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.records import Prediction
from edgetab.pipeline.text.ocr import legibility

_CLEAR_LEAD, _LEGIBLE = 0.15, 0.5  # legibilities, from 0 to 1
_SAMPLE_LINES, _SAMPLE_WIDTH_EMS, _HALF_LINE_EMS = 6, 6, 0.55
_log = logging.getLogger(__name__)


def orient(
    fasttab: FastTab, readers: Readers, view: View, prediction: Prediction | None, prior_logits: float
) -> tuple[Prediction | None, int]:
    """The best way up, and its quarter turns. `prediction` is for `view` as it is, which `prior_logits` favour."""
    count = 0
    if prediction is None or prediction.structure.orientation.sideways >= fasttab.thresholds.suspect_logit:
        turned = predict(fasttab, quarter_turns(view, 1))
        if turned and (prediction is None or _level_lead(turned, prediction, readers) > prior_logits):
            prediction, count, prior_logits = turned, 1, 0
    if prediction and _is_upside_down(prediction, readers, prior_logits):
        count += 2
        prediction = predict(fasttab, quarter_turns(view, count))
    if count:
        _log.debug("rotated by %d degrees, to set the text upright", 90 * count)
    return prediction, count


def _level_lead(turned: Prediction, unturned: Prediction, readers: Readers) -> float:
    """In logits: how much more level the turned picture looks."""
    thresholds, lead = turned.thresholds, _sideways_logit(unturned) - _sideways_logit(turned)
    if abs(lead) < thresholds.clear_lead_logits:
        reads = [max(_legibilities(_sample_lines(way), readers.best)) for way in (turned, unturned)]
        lead += thresholds.logits_per_legibility * (reads[0] - reads[1])
    return lead


def _sideways_logit(prediction: Prediction) -> float:
    structure = prediction.structure
    return structure.orientation.sideways + prediction.thresholds.logits_per_confidence * (
        1 - structure.mean_confidence
    )


def _is_upside_down(prediction: Prediction, readers: Readers, prior_logits: float) -> bool:
    """The slow reader is asked only if FastTab's logit is high and the quick one cannot tell."""
    thresholds, logit = prediction.thresholds, prediction.structure.orientation.upside_down
    if logit < thresholds.faintly_suspect_logit:
        return False
    lines, lead = _sample_lines(prediction), 0.0
    checks = [(readers.quick, lines)]
    if logit >= thresholds.suspect_logit:
        checks.append((readers.thorough, lines[::2]))
    for read, sample in checks:
        if logit < thresholds.suspect_logit / 2 and legibility(read(sample[: len(sample) // 2])) > _LEGIBLE:
            return False
        upright, inverted = _legibilities(sample, read)
        if abs(lead := inverted - upright) > _CLEAR_LEAD:
            return lead > 0
    return logit + thresholds.logits_per_legibility * lead > prior_logits


def _legibilities(lines: list[LineCrop], read: ReadLines) -> tuple[float, float]:
    """As they are, and upside down."""
    readings = read([*lines, *(line.upside_down() for line in lines)])
    return legibility(readings[: len(lines)]), legibility(readings[len(lines) :])


def _sample_lines(prediction: Prediction) -> list[LineCrop]:
    """The starts of some of the longer lines of text, cut straight along the line mask."""
    mask, em = prediction.structure.line_mask, prediction.crop.font_px
    found = cv2.connectedComponentsWithStats(mask.pixels(), connectivity=4)[2][1:]
    longer = found[np.argsort(-found[:, 2], kind="stable")[: 3 * _SAMPLE_LINES]]
    lines = []
    for x, y, width, height, _ in longer[:: max(len(longer) // _SAMPLE_LINES, 1)][:_SAMPLE_LINES].tolist():
        left, middle = mask.to_crop(np.array([x - 1, y + height / 2]))
        right = min(mask.to_crop(np.array([x + width + 1, y]))[0], left + _SAMPLE_WIDTH_EMS * em)
        box = left, middle - _HALF_LINE_EMS * em, right, middle + _HALF_LINE_EMS * em
        if line := crop_line(prediction.crop, [max(round(edge), 0) for edge in box]):
            lines.append(line)
    return lines
