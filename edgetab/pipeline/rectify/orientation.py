"""Which of the four ways up a level table is. FastTab gives a first impression, and reading a few words settles it."""

from dataclasses import replace

import cv2
import numpy as np

from edgetab.core.view import View
from edgetab.core.warps import quarter_turns
from edgetab.networks.registry import Toolkit
from edgetab.pipeline.recognize import Sighting, sight
from edgetab.pipeline.text.lines import Line
from edgetab.pipeline.text.ocr import ReadLines, legibility

SUSPECT = -5.0  # a pose logit above this is worth a closer look
FAINTLY_SUSPECT = -9.0  # a ruled grid of centred text looks much the same upside down
CLEAR_LOGITS, CLEAR_LEGIBILITY, LEGIBLE = 4.0, 0.15, 0.5
_LOGITS_PER_LEGIBILITY = 30  # the text has the larger say, since FastTab misjudges scripts that it has never seen
_LINES, _LINE_EMS = 6, 6


def orient(tools: Toolkit, view: View, seen: Sighting | None, head_start: float) -> tuple[Sighting | None, int]:
    """The best way up, and its quarter turns. Most pictures come upright, so that way has a head start, in logits."""
    count = 0
    if seen is None or seen.layout.pose.sideways >= SUSPECT:
        turned = sight(tools.fasttab(), quarter_turns(view, 1))
        if turned and (seen is None or _is_more_level(tools, turned, seen, head_start)):
            seen, count, head_start = turned, 1, 0
    if seen and _is_upside_down(tools, seen, head_start):
        return sight(tools.fasttab(), quarter_turns(view, count + 2)), count + 2
    return seen, count


def _is_more_level(tools: Toolkit, turned: Sighting, seen: Sighting, head_start: float) -> bool:
    lead = _sidewaysness(seen) - _sidewaysness(turned)
    if abs(lead) < CLEAR_LOGITS:
        reads = [max(_legibilities(_sample_lines(way), tools.read_lines)) for way in (turned, seen)]
        lead += _LOGITS_PER_LEGIBILITY * (reads[0] - reads[1])
    return lead > head_start


def _sidewaysness(seen: Sighting) -> float:
    return seen.layout.pose.sideways + 3 * (1 - seen.layout.sureness)


def _is_upside_down(tools: Toolkit, seen: Sighting, head_start: float) -> bool:
    """The slow reader is asked only if FastTab has real doubts and the quick one cannot tell."""
    if (logit := seen.layout.pose.upside_down) < FAINTLY_SUSPECT:
        return False
    lines, lead = _sample_lines(seen), 0.0
    trials: list[tuple[ReadLines, list[Line]]] = [(tools.read_quickly, lines)]
    if logit >= SUSPECT:
        trials.append((tools.read_thoroughly, lines[::2]))
    for read, sample in trials:
        if logit < SUSPECT / 2 and legibility(read(sample[: len(sample) // 2])) > LEGIBLE:
            return False
        upright, inverted = _legibilities(sample, read)
        if abs(lead := inverted - upright) > CLEAR_LEGIBILITY:
            return lead > 0
    return logit + _LOGITS_PER_LEGIBILITY * lead > head_start


def _legibilities(lines: list[Line], read: ReadLines) -> tuple[float, float]:
    """As they are, and upside down."""
    readings = read([*lines, *(replace(line, ink=cv2.flip(line.ink, -1)) for line in lines)])
    return legibility(readings[: len(lines)]), legibility(readings[len(lines) :])


def _sample_lines(seen: Sighting) -> list[Line]:
    """The starts of some of the longer lines of text, cut straight along FastTab's marks."""
    mask, em = seen.layout.line_mask, seen.picture.font_px
    marks = cv2.connectedComponentsWithStats(mask.pixels(), connectivity=4)[2][1:]
    longer = marks[np.argsort(-marks[:, 2], kind="stable")[: 3 * _LINES]]
    lines = []
    for x, y, width, height, _ in longer[:: max(len(longer) // _LINES, 1)][:_LINES].tolist():
        left, middle = mask.to_survey(np.array([x - 1, y + height / 2]))
        right = min(mask.to_survey(np.array([x + width + 1, y]))[0], left + _LINE_EMS * em)
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in (left, middle - 0.55 * em, right, middle + 0.55 * em))
        if (crop := seen.picture.grey[y0:y1, x0:x1]).size:
            lines.append(Line(cv2.absdiff(crop, np.full_like(crop, np.median(crop))), em, (x0, y0, x1, y1)))
    return lines
