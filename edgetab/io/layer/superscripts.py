"""Turns digits that are set above the line into Unicode superscripts, so that 10³ is not 103."""

import re
from dataclasses import replace

import numpy as np

from edgetab.core.symbols import SUPERSCRIPTS
from edgetab.core.types import Array
from edgetab.io.layer.letters import TOUCHING_EMS, Letters, group_boxes, touching_pairs

# In ems of the text that the superscript belongs to.
_LEAST_RISE_EMS, _MOST_RISE_EMS = 0.18, 0.7
_SMALLER_EMS, _SMALLEST_EMS = 0.9, 0.4
_FULL_SIZE_RISE_EMS = 0.28  # the least rise of a superscript that is no smaller than its base
_REACH_EMS = 0.6  # sideways
_OVERHANG_EMS = 0.25  # over a slanted base
_RAISED = str.maketrans(SUPERSCRIPTS | dict.fromkeys("−–", SUPERSCRIPTS["-"]))
_EXPONENT = re.compile(r"[-−–+(]*\d[-−–+()\d,.]*|^[-−–+]$")  # the signs around a raised letter stay as they are


def with_superscripts(letters: Letters) -> Letters:
    if not len(letters):
        return letters
    starts = np.flatnonzero(letters.is_run_start)
    ends, boxes = np.append(starts[1:], len(letters)), group_boxes(letters.upright_boxes, starts)
    bases = _bases(letters, starts, boxes)
    if not (raised := np.flatnonzero(bases >= 0)).size:
        return letters
    codes, is_joined, ems = letters.codes.copy(), letters.is_joined.copy(), letters.ems[starts]
    places = np.arange(len(starts), dtype=float)
    for run in raised[boxes[raised, 0].argsort()].tolist():
        base, start, end = bases[run], starts[run], ends[run]
        text = _EXPONENT.sub(lambda match: match[0].translate(_RAISED), letters.text[start:end])
        codes[start:end] = list(map(ord, text))
        # PDFium takes a change of baseline for a new line, and the superscript may have been drawn last.
        is_movable = text != letters.text[start:end] or base == run - 1
        if is_movable and abs(boxes[run, 0] - boxes[base, 2]) < TOUCHING_EMS * ems[base]:
            is_joined[start], places[run] = True, np.nextafter(places[base], np.inf)
        if run + 1 < len(starts):
            gaps = np.abs(boxes[run + 1, 0::3] - (boxes[run, 2], boxes[base, 3])) / ems[base]
            is_next = gaps[1] < _MOST_RISE_EMS and (is_joined[end] or gaps[0] < TOUCHING_EMS)
            is_joined[end] = is_next and gaps[0] < _REACH_EMS
    return replace(letters, codes=codes).reordered(places.repeat(ends - starts), is_joined)


def _bases(letters: Letters, starts: Array, boxes: Array) -> Array:
    """For each run that is raised, the run that it stands beside. For the rest, -1."""
    ems, turns = letters.ems[starts], letters.turns[starts]
    baselines = letters.baselines[starts]
    run, base = touching_pairs(boxes, boxes + np.outer(ems, (-_REACH_EMS, -_LEAST_RISE_EMS, _REACH_EMS, 0)))
    rise, size = (baselines[base] - baselines[run]) / ems[base], ems[run] / ems[base]
    after, before = (boxes[run, 0] - boxes[base, 2]) / ems[base], (boxes[base, 0] - boxes[run, 2]) / ems[base]
    gaps = np.maximum(after, before)
    is_level = (np.abs(rise) < _LEAST_RISE_EMS / 2) & (np.abs(size - 1) < 1 - _SMALLER_EMS) & (run != base)
    is_small = (size > _SMALLEST_EMS) & (size < _SMALLER_EMS) & (rise > _LEAST_RISE_EMS)
    is_lifted = (size < 1 / _SMALLER_EMS) & (rise > _FULL_SIZE_RISE_EMS) & (np.abs(after) < TOUCHING_EMS)
    is_pair = (
        (is_small | (is_lifted & (size >= _SMALLER_EMS)))
        & (rise < _MOST_RISE_EMS)
        & (gaps > -_OVERHANG_EMS)
        & (before < TOUCHING_EMS)
        & (turns[run] == turns[base])
    )
    bases = np.full(len(starts), -1)
    nearest_last = np.flatnonzero(is_pair)[np.argsort(-gaps[is_pair])]
    bases[run[nearest_last]] = base[nearest_last]
    # An exponent that is set letter by letter soon leaves its base behind.
    is_next = is_level & (np.abs(after) < 2 * TOUCHING_EMS)
    while (follows := is_next & (bases[run] < 0) & (bases[base] >= 0)).any():
        bases[run[follows]] = bases[base[follows]]
    return bases
