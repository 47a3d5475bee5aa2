"""Turns a labelled table into the narrow TableMASTER's input and targets."""

from dataclasses import replace
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from edgetab.networks.tablemaster.canvas import SIDE, trimmed_canvas
from edgetab.networks.tablemaster.decoding import MAX_TOKENS
from edgetab.networks.tablemaster.encoding import encode
from edgetab.networks.tablemaster.grammar import Cursor
from edgetab.networks.tablemaster.vocabulary import Vocabulary
from training.batching import Sample
from training.labelled import LabelledTable, as_drawn
from training.tablemaster.counter import MAX_LINES
from training.targets import content_runs, content_target
from training.wear import relight

LEAST_FONT_PX = 4.5
VOCABULARY = Vocabulary()


def cut(table: LabelledTable, rnd: Random) -> LabelledTable:
    """Crop to the text with a little margin, often keeping only some of a long table's rows."""
    n_rows, head = int(table.spans[:, 2].max()), table.header_rows or 0
    first, end = 0, n_rows
    if n_rows > 12 and rnd.random() < 0.6:  # a short table teaches as much for less work
        clear = [r for r in range(head + 1, n_rows) if not any((table.spans[:, 0] < r) & (r < table.spans[:, 2]))]
        if len(clear) > 2:
            first, end = sorted(rnd.sample(clear, 2)) if rnd.random() < 0.2 else (0, rnd.choice(clear))
    kept = (table.spans[:, 0] >= first) & (table.spans[:, 0] < end)
    boxes, spans = table.boxes[kept], table.spans[kept] - [first, 0, first, 0]
    most = table.font_px * rnd.choice([0.4, 0.8, 0.8, 1.5])
    above, below = (rnd.uniform(0, most if is_edge else 2) for is_edge in (first == 0, end == n_rows))
    low = np.fmin.reduce(boxes[:, :2], initial=1e6) - [rnd.uniform(0, most), above]
    high = np.fmax.reduce(boxes[:, 2:], initial=0) + np.array([rnd.uniform(0, most), below]) + 1
    (x0, y0), (x1, y1) = low.clip(0).astype(int), high.astype(int)
    grey, header_rows = table.grey[y0:y1, x0:x1], head * (first == 0)
    return replace(table, grey=grey, spans=spans, boxes=boxes - [x0, y0, x0, y0], header_rows=header_rows, drawn=None)


def make_sample(table: LabelledTable, rnd: Random) -> Sample | None:
    """None for a table that the model cannot see or spell."""
    table = cut(as_drawn(table), rnd)
    if min(table.grey.shape) < 8 or (table.header_rows or 0) >= table.spans[:, 2].max():
        return None
    stretch = rnd.uniform(0.85, 1.15)
    canvas = trimmed_canvas(relight(cv2.resize(table.grey, None, fx=1, fy=stretch), rnd))
    table = table.moved(canvas.pixels[..., 0], (canvas.scale[0], canvas.scale[1] * stretch), (canvas.margin,) * 2)
    rows, cols = (content_runs(table.extents(axis), table.grey.shape[axis], inset=0.5) for axis in (0, 1))
    tokens, places = encode(table.spans, ~np.isnan(table.boxes[:, 0]), table.header_rows or 0)
    is_spellable = len(tokens) <= MAX_TOKENS and table.spans.max() < MAX_LINES and not set(tokens) - set(VOCABULARY.ids)
    if rows is None or cols is None or table.font_px < LEAST_FONT_PX or not is_spellable:
        return None
    ids = [VOCABULARY.ids[token] for token in tokens]
    cursors = accumulate(ids[1:], lambda at, i: at.after(VOCABULARY.roles[i], VOCABULARY.spans[i]), initial=Cursor())
    boxes = np.zeros((len(ids), 4), np.float32)
    low, high = table.boxes[:, :2], table.boxes[:, 2:]
    boxes[places] = np.nan_to_num(np.c_[(low + high) / 2, high - low]) / SIDE
    return {
        "image": canvas.pixels.transpose(2, 0, 1),
        "rows": content_target(rows, len(table.grey)),
        "cols": content_target(cols, SIDE),
        "is_token": np.ones(len(ids), bool),
        "tokens": np.array(ids),
        "slots": np.array([(cursor.row, cursor.col) for cursor in cursors]),
        "boxes": boxes,
    }
