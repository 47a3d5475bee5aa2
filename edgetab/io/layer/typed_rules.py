"""Finds the characters that stand for lines: leaders, and rules typed with + - | or box-drawing characters."""

import re

import numpy as np

from edgetab.core.leaders import blank_leaders
from edgetab.core.types import Array
from edgetab.io.layer.letters import Letters, group_boxes, touching_pairs

_LEADER_GAP_EMS = 1.5  # dots further apart are the entries of different cells
_DASHES = "-=_~*─━═╌┄"
_STROKE = re.compile(rf"[{_DASHES}+|:\u2500-\u257f]+")
_SURELY_A_RULE = re.compile(
    r"[-=─━═]{8,}|[-=─━═+|:]*(?:[-=─━═]{2}:?[+|\u2502-\u254f\u2551-\u256c])[-=─━═+|:]*(?![\d.])"
)
_LEAST_DASHES = 4  # fewer stand for a missing value
_BARS = [ord(bar) for bar in "|¦"]
_CORNERS = [code for code in range(0x2500, 0x2580) if chr(code) not in _DASHES]
_BAR_SLACK_EMS = 0.15  # sideways, between the bars of one rule
_BAR_GAP_EMS, _WIDE_BAR_GAP_EMS = 0.5, 2.0  # from one bar down to the next


def find_leaders(letters: Letters) -> Array:
    boxes, objects = letters.upright_boxes, letters.objects
    codes = letters.codes.copy()
    # A point that opens a text object and has its digits there too is a figure's, however close the leader comes.
    opens_figure = (objects != np.roll(objects, 1)) & (objects == np.roll(objects, -1)) & (codes == ord("."))
    codes[opens_figure & np.isin(np.roll(codes, -1), list(b"0123456789"))] = ord("0")
    gaps = np.abs(boxes[:, 0] - np.roll(boxes[:, 2], 1))
    spaces = np.where(gaps > _LEADER_GAP_EMS * letters.ems, ord("\t"), ord(" "))
    starts = letters.word_starts
    line = np.insert(codes, starts, spaces[starts]).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    blanked = np.frombuffer(blank_leaders(line).encode("utf-32-le", "surrogatepass"), "<u4")
    return np.asarray(blanked[np.arange(len(codes)) + (~letters.is_joined).cumsum()] == ord(" "))


def find_rules(letters: Letters) -> Array:
    is_rule = _horizontal_rules(letters) | np.isin(letters.codes, _CORNERS)
    return np.asarray(is_rule | _vertical_rules(letters, is_rule))


def _horizontal_rules(letters: Letters) -> Array:
    """Long or jointed strokes, and shorter ones on a line that holds nothing else."""
    is_rule, text, starts = np.zeros(len(letters), bool), letters.text, letters.word_starts
    if not any(len(stroke) >= _LEAST_DASHES for stroke in _STROKE.findall(text)):
        return is_rule
    spans = list(zip(starts.tolist(), [*starts[1:].tolist(), len(text)], strict=True))
    is_stroke = np.array([bool(_STROKE.fullmatch(text, *span)) for span in spans])
    boxes, turns = group_boxes(letters.upright_boxes, starts), letters.turns[starts]
    middles, reach = (boxes[:, 1] + boxes[:, 3]) / 2, letters.ems[starts] / 2
    for n, (start, end) in enumerate(spans):
        for match in _SURELY_A_RULE.finditer(text, start, end):
            is_rule[match.start() : match.end()] = True
        if is_stroke[n] and end - start >= _LEAST_DASHES:
            in_line = (np.abs(middles - middles[n]) < reach[n]) & (turns == turns[n])
            if is_stroke[in_line].all():
                is_rule |= in_line.repeat(np.diff(starts, append=len(text)))
    return is_rule


def _vertical_rules(letters: Letters, is_horizontal: Array) -> Array:
    """Bars that stand one over another: nearly touching, or further apart in a table that is evidently typed."""
    is_rule = np.zeros(len(letters), bool)
    if not (bars := np.flatnonzero(np.isin(letters.codes, _BARS))).size:
        return is_rule
    boxes, ems = letters.upright_boxes, letters.ems[bars]
    middles = (boxes[bars, 0] + boxes[bars, 2]) / 2
    is_frame = middles.min() < boxes[:, 0].min() + ems.min() and middles.max() > boxes[:, 2].max() - ems.min()
    gaps = ems * (_WIDE_BAR_GAP_EMS if is_frame or is_horizontal.any() else _BAR_GAP_EMS)
    lines = np.column_stack([middles, boxes[bars, 1], middles, boxes[bars, 3]])
    reach = np.column_stack([_BAR_SLACK_EMS * ems, gaps])
    joints = boxes[is_horizontal & np.isin(letters.codes, [ord("+"), *_CORNERS])]
    first, _ = touching_pairs(lines + np.hstack([-reach, reach]), np.vstack([lines, joints]))
    is_rule[bars] = np.bincount(first, minlength=len(bars)) > 1  # each touches itself
    return is_rule
