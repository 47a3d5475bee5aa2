"""Turns a labelled table into FastTab's input and targets."""

import math
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.imaging import grey_levels
from edgetab.core.structure import OrientationLogits, cell_index_map
from edgetab.core.types import Array, Pixels
from edgetab.networks.fasttab.merging import HAS_TEXT, IN_HEADER, JOINS_LEFT, JOINS_UP
from edgetab.networks.fasttab.pooling import STRIDE, pooling_matrices
from edgetab.networks.fasttab.prepare import MARGIN
from edgetab.networks.shapes import to_patches
from edgetab.tools import distort
from training.batching import Sample
from training.labelled import LabelledTable
from training.render.captions import Exhibit, with_captions
from training.render.charts import draw_chart
from training.render.prose import draw_prose
from training.targets import content_runs, content_target
from training.warp import leftover_tilt
from training.wear import relight, reproduce

HEIGHTS, WIDTHS = (64, 96, 144, 208, 288, 400, 560, 800), (192, 256, 336, 416, 512, 656, 880)
FONT_PX = (7.3, 11.0)
WIDTH_SHARE = (0.7, 1.08)  # the runtime squeezes pictures, since columns need fewer pixels than rows
MISPOSED_SHARE = 0.09
CAPTIONED_SHARE = 0.3  # get a caption and notes in place of what is around them
LOOSE_SHARE = 0.75  # of the tables that have a page around them
DETECTED_MARGIN_EMS = (1, 3)  # of page around a table, as the runtime leaves it
UNKNOWN = -1


def make_sample(table: LabelledTable, rnd: Random) -> Sample | None:
    """None for a table that is too large, or whose rows or columns cannot be told from its labels."""
    if np.isnan(table.boxes).all():
        return None
    if rnd.random() < MISPOSED_SHARE:
        return _misposed(_crop(table, rnd, is_loose=False), rnd)
    if rnd.random() < CAPTIONED_SHARE:
        table = _to_ink(_cut_short(with_captions(table, rnd), rnd), rnd)
    else:
        table = _crop(table, rnd, is_loose=rnd.random() < LOOSE_SHARE)
    if (placed := _place(table.grey, table.font_px, rnd)) is None:
        return None
    table = table.moved(*placed)
    sample = _blank_sample(table.grey, [0.0] * len(OrientationLogits._fields), rnd)
    for axis, name in enumerate(("rows", "cols")):
        length = table.grey.shape[axis]
        if (runs := content_runs(table.extents(axis), length, inset=1)) is None:
            return None
        bounds = _boundaries(table, axis, runs)
        places = np.arange(length) + 0.5
        sample[name][:, :2] = content_target(runs, length)
        if table.drawn is not None:
            distance = np.abs(places[:, None] - bounds).min(1)
            sample[name][:, 2], sample[name][:, 3] = np.exp(-(distance**2) / 3), 1 - sample[name][:, 0]
        beyond = np.maximum(bounds[0] - places, places - bounds[-1])
        # The table's ends are where it is decided, but its very edge is a matter of taste.
        weight = np.where(np.abs(beyond) < 4 * table.font_px, 1, 0.2) * (np.abs(beyond) > 2)
        sample[f"{name}_outside"] = np.stack([beyond > 0, weight], 1).astype(np.float32)
        sample[name][beyond > 2, 1] = 0.6  # a title taken for a row is as bad as a row split
        sample[f"{name}_bounds"] = bounds.astype(np.float32)
        sample[f"{name}_pool"] = pooling_matrices(_jitter(bounds, runs, rnd), length // STRIDE, len(runs))[0]
    sample["slots"], sample["extents"] = _slots(table)
    if table.drawn is not None:
        sample["lines"], sample["has_lines"] = _line_mask(table.drawn.lines, table.grey.shape), np.ones(1, np.float32)
    return sample


def _crop(table: LabelledTable, rnd: Random, is_loose: bool) -> LabelledTable:
    """A loose crop keeps some of the page around the table."""
    if table.drawn is None or table.drawn.is_on_page:
        if is_loose and table.drawn is not None and rnd.random() < 0.6:
            reach = [rnd.uniform(*DETECTED_MARGIN_EMS) for _ in range(4)]
        elif is_loose and table.drawn is not None:
            reach = [rnd.uniform(0.2, rnd.choice(ems)) for ems in ((1, 2, 7), (1.5, 4, 7)) * 2]
        else:
            most = rnd.choice([0.4, 0.8, 0.8, 1.6] if table.drawn is None else [0.3, 0.6])
            reach = [rnd.uniform(0.1, most) for _ in range(4)]
        box = table.outline() + table.font_px * np.multiply(reach, [-1, -1, 1, 1]) + [0, 0, 1, 1]
        table = table.cropped(*box.clip(0).astype(int).tolist())
    return _to_ink(table, rnd)


def _cut_short(exhibit: Exhibit, rnd: Random) -> LabelledTable:
    """As a detected box and its margin do."""
    table, (_, top, _, bottom) = exhibit.table, exhibit.regions["tables"][0]
    above, below = (table.font_px * rnd.uniform(1, 5) for _ in range(2))
    return table.cropped(0, max(round(top - above), 0), table.grey.shape[1], round(bottom + below))


def _to_ink(table: LabelledTable, rnd: Random) -> LabelledTable:
    """And dark on light, as the runtime has it."""
    if grey_levels(table.grey, [0.5])[0] < 110:
        table = replace(table, grey=~table.grey)
    x, y, width, height = cv2.boundingRect((table.grey < 243).view(np.uint8))
    return table.cropped(x, y, x + width, y + height) if min(width, height) > 4 and rnd.random() < 0.9 else table


def _place(grey: Pixels, font_px: float, rnd: Random) -> tuple[Pixels, tuple[float, float], tuple[int, int]] | None:
    """The picture scaled onto one of a few canvases, with its scale and shift."""
    height, width = grey.shape
    scale = math.exp(rnd.uniform(*map(math.log, FONT_PX))) / font_px
    width_share = rnd.uniform(*WIDTH_SHARE)
    scale = min(scale, HEIGHTS[-1] / height, WIDTHS[-1] / (width * width_share))
    if scale * font_px < 7 or min(height, width) * scale < 4:
        return None
    canvas = [
        next((size for size in sizes if size * 1.1 >= side * scale + 2 * MARGIN), sizes[-1])
        for sizes, side in ((WIDTHS, width * width_share), (HEIGHTS, height))
    ]
    columns = min(canvas[0] - 2 * MARGIN, round(width * width_share * scale))
    rows = min(canvas[1] - 2 * MARGIN, round(height * scale * rnd.uniform(0.97, 1.1)))
    x, y = (
        min(MARGIN if rnd.random() < 0.8 else rnd.randint(0, 24), spare)
        for spare in (canvas[0] - columns, canvas[1] - rows)
    )
    small = reproduce(grey, (columns, rows), font_px * rows / height, rnd)
    if rnd.random() < 0.15:
        small = leftover_tilt(small, font_px * rows / height, rnd)
    pixels = np.full(canvas[::-1], grey_levels(small, [0.9])[0], np.uint8)
    pixels[y : y + rows, x : x + columns] = small
    return pixels, (columns / width, rows / height), (x, y)


def _blank_sample(grey: Pixels, pose: list[float], rnd: Random) -> Sample:
    """A picture whose every target but the pose has no weight."""
    sample = {
        "image": to_patches(~relight(grey, rnd)),
        "pose": np.array(pose, np.float32),
        "lines": np.zeros((len(grey) // STRIDE, grey.shape[1] // STRIDE, 16), np.uint8),
        "has_lines": np.zeros(1, np.float32),
        "slots": np.zeros((1, 1, 2, 4), np.int8),
        "extents": np.zeros((1, 1, 2), np.int64),
    }
    for name, length in zip(("rows", "cols"), grey.shape, strict=True):
        sample[name], sample[f"{name}_bounds"] = np.zeros((length, 4), np.float32), np.zeros(1, np.float32)
        sample[f"{name}_outside"] = np.zeros((length, 2), np.float32)
        sample[f"{name}_pool"] = pooling_matrices(np.array([0, length]), length // STRIDE, 1)[0]
    return sample


def _misposed(table: LabelledTable, rnd: Random) -> Sample | None:
    """A picture that must be turned or straightened first, or that is no table."""
    grey, em = table.grey[: round(36 * table.font_px), : round(70 * table.font_px)], table.font_px
    fault = rnd.choices(OrientationLogits._fields, (4.5, 2, 4, 1.7))[0]
    pose = {name: float(name == fault) for name in OrientationLogits._fields}
    if fault == "prose":
        draw, least_height = (draw_prose, 70) if rnd.random() < 0.7 else (draw_chart, 220)
        grey, em = draw(rnd, 17, rnd.randint(350, 1000), rnd.randint(least_height, 500)), 17
    elif fault == "crooked":
        least = 0.8 * em / grey.shape[1]  # less than this, the network is taught to bear
        tilt = rnd.choice([-1, 1]) * least * (1 + rnd.random() ** 2 * max(0.08 / least - 1, 0))
        shifts = np.array([[rnd.uniform(-0.08, 0.08) for _ in range(2)] for _ in range(4)])
        shifts[rnd.randrange(4), 0] = rnd.choice([-1, 1]) * rnd.uniform(0.06, 0.12)
        grey = rnd.choice([
            lambda: distort.turn(grey, math.degrees(math.atan(tilt))),
            lambda: distort.turn(grey, rnd.choice([-1, 1]) * rnd.uniform(5, 60)),
            lambda: distort.keystone(grey, shifts),
            lambda: distort.curl(grey, 1.3 * tilt, rnd.random() < 0.5),
        ])()  # fmt: skip
        pose |= {"upside_down": UNKNOWN, "sideways": UNKNOWN}
    else:
        grey = np.ascontiguousarray(np.rot90(grey, 2 if fault == "upside_down" else rnd.choice([1, 3])))
        pose["upside_down"] = 1 if fault == "upside_down" else UNKNOWN
    picture = crop_to_ink(grey)  # for the scale that the runtime would choose
    placed = picture and _place(picture.grey, picture.font_px, rnd)
    return _blank_sample(placed[0], list(pose.values()), rnd) if placed else None


def _boundaries(table: LabelledTable, axis: int, runs: Array) -> Array:
    """On the rule where there is one, else midway between the lines' text."""
    length = table.grey.shape[axis]
    starts, ends = np.r_[0, runs[:, 1]], np.r_[runs[:, 0], length]
    bounds = np.r_[runs[0, 0] - 3, (runs[:-1, 1] + runs[1:, 0]) / 2, runs[-1, 1] + 3]
    if table.drawn is not None:
        bounds = np.where(table.drawn.ruled[axis], table.drawn.bounds[axis], bounds)
    return bounds.clip(starts + 0.5, ends - 0.5)


def _jitter(bounds: Array, runs: Array, rnd: Random) -> Array:
    """The span net must bear with a boundary anywhere in its gap."""
    bounds = bounds + np.array([rnd.uniform(-0.7, 0.7) for _ in bounds])
    if rnd.random() < 0.4:
        bounds[1:-1] = runs[:-1, 1] + (runs[1:, 0] - runs[:-1, 1]) * [rnd.betavariate(3, 3) for _ in runs[1:]]
    return bounds


def _slots(table: LabelledTable) -> tuple[Array, Array]:
    """Each slot's four answers with their weights, and the row and column span that each slot anchors."""
    owners, head = cell_index_map(table.spans), table.header_rows
    answers, known = np.zeros((*owners.shape, 4), np.int8), np.ones((*owners.shape, 4), np.int8)
    answers[:, 1:, JOINS_LEFT], answers[1:, :, JOINS_UP] = owners[:, 1:] == owners[:, :-1], owners[1:] == owners[:-1]
    answers[..., HAS_TEXT] = ~np.isnan(table.boxes[owners, 0])
    answers[: head or 0, :, IN_HEADER] = 1
    known[:, 0, JOINS_LEFT], known[0, :, JOINS_UP], known[..., IN_HEADER] = 0, 0, head is not None
    if table.canonical:  # these merges may be the convention's, not the table's
        row, col, end_row, end_col = np.moveaxis(table.spans[owners], 2, 0)
        in_head = row < (head or 0)
        made = ((end_row - row > 1) & (in_head | (col == 0))) | (~in_head & (end_col - col == owners.shape[1]))
        known[..., :IN_HEADER] &= ~made[..., None] | ~answers[..., :IN_HEADER].astype(bool)
    extents = np.ones((*owners.shape, 2), np.int64)
    extents[table.spans[:, 0], table.spans[:, 1]] = table.spans[:, 2:] - table.spans[:, :2]
    return np.stack([answers, known], 2), extents


def _line_mask(lines: Array, shape: tuple[int, ...]) -> Array:
    """The middle half of each line's height, at half resolution."""
    mask = np.zeros((shape[0] // 2, shape[1] // 2), np.uint8)
    trimmed = (lines + (lines[:, 3:] - lines[:, 1:2]) * [0, 0.25, 0, -0.25]) / 2
    for x0, y0, x1, y1 in trimmed.round().clip(0).astype(int).tolist():
        mask[y0:y1, x0:x1] = 1
    return to_patches(mask)
