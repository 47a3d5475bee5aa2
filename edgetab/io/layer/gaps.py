"""Puts back letters that were drawn apart from their word, such as the point of 54.5, into the gap left for them."""

import numpy as np

from edgetab.io.layer.letters import TOUCHING_EMS, Letters, group_boxes, touching_pairs, upright

_SAME_LINE_EMS = 0.05  # between two baselines


def with_gaps_filled(letters: Letters) -> Letters:
    if not len(letters):
        return letters
    starts = np.flatnonzero(letters.is_run_start)
    boxes = group_boxes(upright(letters.loose_boxes, letters.turns), starts)
    ems, baselines = letters.ems[starts], letters.baselines[starts]
    hosts = np.flatnonzero(letters.objects[starts[1:]] == letters.objects[starts[1:] - 1])  # the runs before a gap
    gaps = np.column_stack([boxes[hosts, 2], baselines[hosts], boxes[hosts + 1, 0], baselines[hosts]])
    slack = np.outer(ems, (0, -_SAME_LINE_EMS, 0, _SAME_LINE_EMS))
    run, gap = touching_pairs(np.column_stack([boxes[:, 0], baselines, boxes[:, 2], baselines]) + slack, gaps)
    fits = np.abs(boxes[run, ::2] - gaps[gap, ::2]).max(1) < TOUCHING_EMS * ems[run]
    fits &= gaps[gap, 2] - gaps[gap, 0] > (boxes[run, 2] - boxes[run, 0]) / 2
    fits &= letters.objects[starts[run]] != letters.objects[starts[hosts[gap] + 1]]
    run, host = run[fits], hosts[gap[fits]]
    places, is_joined = np.arange(len(starts), dtype=float), letters.is_joined.copy()
    places[run] = host + 0.5
    is_joined[starts[run]] = is_joined[starts[host + 1]] = True
    return letters.reordered(places.repeat(np.diff(starts, append=len(letters))), is_joined)
