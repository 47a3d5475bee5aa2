"""Pages for the detector: real ones, real ones with tables pasted in, composed ones, and bare crops of tables."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from edgetab.arrays import Array, Pixels
from edgetab.image import load_image, to_grey
from edgetab.pages.detector import SIDE
from edgetab.shapes import to_patches
from edgetab.survey import resize
from training.batching import Sample
from training.labelled import LabelledTable
from training.render.charts import draw_chart
from training.render.damage import relight
from training.render.prose import draw_list, draw_prose

Page = tuple[Pixels, Array]  # with a box for each table
_EM = 13


def pages(archives: Sequence[Path], tables: Iterator[LabelledTable], rnd: Random) -> Iterator[Sample]:
    """An archive is a zip with a `labels.jsonl` of `{"image": name, "tables": [[x0, y0, x1, y1], ...]}`."""
    real = [
        (archive, json.loads(line))
        for archive in map(zipfile.ZipFile, archives)
        for line in archive.read("labels.jsonl").splitlines()
    ]

    def real_page() -> Page:
        archive, label = rnd.choice(real)
        return to_grey(load_image(archive.read(label["image"]))), np.reshape(label["tables"], (-1, 4))

    while True:
        kind = rnd.choices(
            ["real", "pasted", "composed", "crop", "full"], [42 * bool(real), 14 * bool(real), 25, 8, 11]
        )[0]
        if kind in ("real", "pasted"):
            page = real_page() if kind == "real" else _paste(real_page(), next(tables), rnd)
        else:
            page = compose(tables, rnd) if kind == "composed" else _alone(next(tables), kind == "full", rnd)
        yield _sample(*page, rnd)


def _tight(table: LabelledTable, rnd: Random) -> tuple[Pixels, Array]:
    """A table's picture, and the box around its text and outer rules."""
    if np.isnan(table.boxes).all():
        return table.grey, np.array([0, 0, *table.grey.shape[::-1]])
    box = np.r_[np.nanmin(table.boxes[:, :2], 0), np.nanmax(table.boxes[:, 2:], 0)]
    if table.drawn is None:
        x0, y0, x1, y1 = (box + table.font_px * rnd.uniform(0.3, 0.8) * np.array([-1, -1, 1, 1])).clip(0).astype(int)
        grey = table.grey[y0:y1, x0:x1]
        return grey, np.array([0, 0, *grey.shape[::-1]])
    (ys, xs), (ruled_ys, _) = table.drawn.bounds, table.drawn.ruled
    is_ruled = [ruled_ys.any(), ruled_ys[0], ruled_ys.any(), ruled_ys[-1]]
    return table.grey, np.where(is_ruled, [xs[0], ys[0], xs[-1], ys[-1]], box)


def _fitted(table: LabelledTable, font_px: float, room: tuple[float, float], rnd: Random) -> tuple[Pixels, Array]:
    grey, box = _tight(table, rnd)
    scale = min(font_px / table.font_px, room[0] / grey.shape[1], room[1] / len(grey))
    return resize(grey, *(max(1, int(side * scale)) for side in grey.shape[::-1])), box * scale


def _paste(page: Page, table: LabelledTable, rnd: Random) -> Page:
    """Clear a band of the page that holds no table, and put one there."""
    grey, boxes = page
    small, box = _fitted(table, rnd.uniform(5.5, 8.5), (0.85 * grey.shape[1], 0.5 * len(grey)), rnd)
    x, y = rnd.randint(0, grey.shape[1] - small.shape[1]), rnd.randint(0, len(grey) - len(small))
    top, bottom = max(0, y - rnd.randint(4, 20)), y + len(small) + rnd.randint(4, 20)
    if ((boxes[:, 1] < bottom) & (boxes[:, 3] > top)).any():
        return page
    grey[top:bottom] = 255
    grey[y : y + len(small), x : x + small.shape[1]] = small
    return grey, np.vstack([boxes, box + np.array([x, y, x, y])])


def compose(tables: Iterator[LabelledTable], rnd: Random) -> Page:
    """Paragraphs, lists, charts and tables, down one or two columns."""
    width, height = (round(_EM * rnd.uniform(*ems)) for ems in ((52, 75), (75, 95)))
    if rnd.random() < 0.2:
        width, height = height, width
    grey, boxes = np.full((height, width), 255, np.uint8), []
    margin, columns, share = (
        round(width * rnd.uniform(0.04, 0.14)),
        rnd.choice([1, 1, 2]),
        rnd.choice([0, 0.3, 0.5, 0.6]),
    )
    room = (width - 2 * margin - 2 * _EM * (columns - 1)) // columns
    for left in range(margin, width - margin - room + 1, room + 2 * _EM):
        y, end = margin, height - margin if rnd.random() < 0.7 else rnd.randint(height // 3, height - margin)
        while end - y > 5 * _EM:
            if rnd.random() < share:
                table = next(tables)
                block, box = _fitted(table, _EM * rnd.uniform(0.75, 1.05), (room, end - y), rnd)
                if block.shape[1] < 0.5 * _EM / table.font_px * table.grey.shape[1]:
                    y += _EM
                    continue
                x = left + round((room - block.shape[1]) * rnd.choice([0, 0.5, 0.5]))
                boxes.append(box + np.array([x, y, x, y]))
            else:
                block, x = _filler(room, end - y, rnd), left
            grey[y : y + len(block), x : x + block.shape[1]] = block
            y += len(block) + round(_EM * rnd.uniform(0.2, 2.5))
    return grey, np.reshape(boxes, (-1, 4))


def _filler(width: int, most_height: int, rnd: Random) -> Pixels:
    luck = rnd.random()
    if luck < 0.15 and most_height > 12 * _EM:
        size = rnd.randint(14 * _EM, width), min(most_height, rnd.randint(12 * _EM, 28 * _EM))
        return draw_chart(rnd, rnd.choice([_EM, 10]), *size)
    return (draw_list if luck > 0.85 else draw_prose)(
        rnd, _EM, width, min(most_height, _EM * rnd.choice([2, 2, 4, 8, 20]))
    )


def _alone(table: LabelledTable, on_a_page: bool, rnd: Random) -> Page:
    """A crop of one table, or one that has a sheet to itself."""
    grey, box = _tight(table, rnd)
    left, top, right, bottom = (
        round(table.font_px * rnd.uniform(0, 8 if on_a_page else rnd.choice([0, 3]))) for _ in range(4)
    )
    if on_a_page:
        bottom = max(bottom, round((grey.shape[1] + left + right) * rnd.choice([0.72, 1.35])) - top - len(grey))
    return np.pad(grey, ((top, bottom), (left, right)), constant_values=255), (box + np.array([left, top, left, top]))[
        None
    ]


def _sample(grey: Pixels, boxes: Array, rnd: Random) -> Sample:
    if rnd.random() < 0.12:  # pages come in on their sides and upside down
        for _ in range(rnd.randint(1, 3)):
            boxes = np.stack([boxes[:, 1], grey.shape[1] - boxes[:, 2], boxes[:, 3], grey.shape[1] - boxes[:, 0]], 1)
            grey = np.ascontiguousarray(np.rot90(grey))
    scale = min(SIDE / max(grey.shape), 2)
    size = [max(4, round(side * scale * rnd.uniform(0.85, 1))) for side in grey.shape[::-1]]
    canvas = np.full(
        [
            SIDE if side > 0.75 * SIDE else SIDE * 3 // 4 if side > SIDE * 3 // 8 else SIDE * 3 // 8
            for side in size[::-1]
        ],
        255,
        np.uint8,
    )
    x, y = (
        rnd.randint(0, spare) * (rnd.random() < 0.5) for spare in (canvas.shape[1] - size[0], len(canvas) - size[1])
    )
    canvas[y : y + size[1], x : x + size[0]] = resize(grey, *size)
    boxes = (boxes * np.tile(np.divide(size, grey.shape[::-1]), 2) + [x, y, x, y]) / 4
    inside, edge = np.zeros((2, len(canvas) // 4, canvas.shape[1] // 4), np.uint8)
    for x0, y0, x1, y1 in boxes.round().clip(0).astype(int).tolist():
        inside[y0:y1, x0:x1] = 1
        cv2.rectangle(edge, (x0, y0), (x1 - 1, y1 - 1), 1)
        cv2.rectangle(edge, (x0 - 1, y0 - 1), (x1, y1), 1)
    weight = 1 + 2 * cv2.dilate(edge, np.ones((7, 7), np.uint8))
    return {"image": to_patches(~relight(canvas, rnd)), "mask": np.stack([inside, edge, weight], 2)}
