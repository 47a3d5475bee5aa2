"""Turns a labelled table into the narrow TableMASTER's input and targets."""

from dataclasses import replace
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.tablemaster.canvas import SIDE, trimmed_canvas
from edgetab.tablemaster.grammar import Cursor
from edgetab.tablemaster.vocabulary import Vocabulary
from training.labelled import LabelledTable
from training.tablemaster.counter import MAX_LINES

MAX_TOKENS = 500
LEAST_FONT_PX = 4.5
VOCABULARY = Vocabulary()
Sample = dict[str, Array]


def cut(table: LabelledTable, rnd: Random) -> LabelledTable:
    """Crop to the text with a little margin, often keeping only some of a long table's rows."""
    n_rows = int(table.spans[:, 2].max())
    first, end = 0, n_rows
    if n_rows > 12 and rnd.random() < 0.6:  # a short table teaches as much for less work
        clear = [r for r in range(table.header_rows + 1, n_rows) if not any((table.spans[:, 0] < r) & (r < table.spans[:, 2]))]
        if len(clear) > 2:
            first, end = sorted(rnd.sample(clear, 2)) if rnd.random() < 0.2 else (0, rnd.choice(clear))
    kept = (table.spans[:, 0] >= first) & (table.spans[:, 0] < end)
    boxes, spans = table.boxes[kept], table.spans[kept] - [first, 0, first, 0]
    most = table.font_px * rnd.choice([0.4, 0.8, 0.8, 1.5])
    above, below = (rnd.uniform(0, most if is_edge else 2) for is_edge in (first == 0, end == n_rows))
    low = np.fmin.reduce(boxes[:, :2], initial=1e6) - [rnd.uniform(0, most), above]
    high = np.fmax.reduce(boxes[:, 2:], initial=0) + np.array([rnd.uniform(0, most), below]) + 1
    (x0, y0), (x1, y1) = low.clip(0).astype(int), high.astype(int)
    grey, header_rows = table.grey[y0:y1, x0:x1], table.header_rows * (first == 0)
    return replace(table, grey=grey, spans=spans, boxes=boxes - [x0, y0, x0, y0], header_rows=header_rows)


def weather(grey: Pixels, rnd: Random) -> Pixels:
    """Random ink strength, paper tone, blur and noise."""
    ink = np.linspace(1, 0, 256) ** rnd.uniform(0.6, 1.5) * (rnd.uniform(0.5, 1) if rnd.random() < 0.2 else 1)
    paper = rnd.uniform(200, 255) if rnd.random() < 0.12 else 255
    grey = cv2.LUT(grey, (paper * (1 - ink)).astype(np.uint8))
    if rnd.random() < 0.15:
        grey = cv2.GaussianBlur(grey, (3, 3), rnd.uniform(0.4, 0.8))
    if rnd.random() < 0.1:
        noise = np.random.default_rng(rnd.getrandbits(32)).normal(0, rnd.uniform(0, 8), grey.shape)
        grey = (grey + noise).clip(0, 255).astype(np.uint8)
    return grey


def content_target(extents: Array, length: int) -> Array | None:
    """Per pixel, whether it is inside a line's text, and a weight that makes narrow runs count."""
    if np.isnan(extents).any() or len(extents) >= MAX_LINES:
        return None
    low, high = extents[:, 0] + 0.5, extents[:, 1] - 0.5
    lack = np.maximum(3 - (low[1:] - high[:-1]), 0) / 2
    low[1:] += lack
    high[:-1] -= lack
    lack = np.maximum(3 - (high - low), 0) / 2
    runs = np.diff(np.r_[0, np.stack([low - lack, high + lack], 1).ravel(), length].round().astype(int))
    if runs.min() < 2:
        return None
    weight = np.repeat(np.clip(8 / runs, 0.15, 2.5), runs)
    edges = runs.cumsum()[:-1]
    weight[np.r_[edges, edges - 1]] *= 0.3
    return np.stack([np.repeat(np.arange(len(runs)) % 2, runs), weight], 1).astype(np.float32)


def spell(table: LabelledTable) -> tuple[list[str], list[int]]:
    """The table's tokens, and the place of each cell's first token."""
    tokens, places, current = ["<SOS>", "<thead>" if table.header_rows else "<tbody>", "<tr>"], [], 0
    for (row, col, end_row, end_col), box in zip(table.spans.tolist(), table.boxes, strict=True):
        while current < row:
            current += 1
            tokens += ["</tr>", *["</thead>", "<tbody>"] * (current == table.header_rows), "<tr>"]
        places.append(len(tokens))
        if spans := [f' {name}span="{n}"' for name, n in (("row", end_row - row), ("col", end_col - col)) if n > 1]:
            tokens += ["<td", *spans, ">", "</td>"]
        else:
            tokens.append("<eb></eb>" if np.isnan(box[0]) else "<td></td>")
    return [*tokens, "</tr>", "</tbody>", "<EOS>"], places


def make_sample(table: LabelledTable, rnd: Random) -> Sample | None:
    """None for a table that the model cannot see or spell."""
    table = cut(table, rnd)
    if min(table.grey.shape) < 8 or table.header_rows >= table.spans[:, 2].max():
        return None
    stretch = rnd.uniform(0.85, 1.15)
    canvas = trimmed_canvas(weather(cv2.resize(table.grey, None, fx=1, fy=stretch), rnd))
    table = replace(table, boxes=canvas.to_canvas(table.boxes * [1, stretch, 1, stretch]))
    rows, cols = (content_target(table.extents(axis), canvas.pixels.shape[axis]) for axis in (0, 1))
    tokens, places = spell(table)
    is_legible = table.font_px * canvas.scale[0] >= LEAST_FONT_PX
    if rows is None or cols is None or not is_legible or len(tokens) > MAX_TOKENS or set(tokens) - set(VOCABULARY.ids):
        return None
    ids = [VOCABULARY.ids[token] for token in tokens]
    cursors = accumulate(ids[1:], lambda at, i: at.after(VOCABULARY.roles[i], VOCABULARY.spans[i]), initial=Cursor())
    boxes = np.zeros((len(ids), 4), np.float32)
    low, high = table.boxes[:, :2], table.boxes[:, 2:]
    boxes[places] = np.nan_to_num(np.c_[(low + high) / 2, high - low]) / SIDE
    return {
        "image": canvas.pixels.transpose(2, 0, 1),
        "rows": rows,
        "cols": cols,
        "tokens": np.array(ids),
        "slots": np.array([(cursor.row, cursor.col) for cursor in cursors]),
        "boxes": boxes,
    }
