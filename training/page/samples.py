"""Turns labelled pages into the input and targets of the page network."""

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from edgetab.core.crop import inked_box
from edgetab.core.imaging import grey_levels, scaled
from edgetab.core.types import Array, Pixels
from edgetab.networks.page.blocks import MASK_STRIDE
from edgetab.networks.page.model import MAX_ENLARGEMENT
from edgetab.networks.shapes import to_patches
from training.batching import Sample
from training.labelled import LabelledPage
from training.page.network import FONT_PX, MASKS
from training.render.page import alone, compose, paste, paste_chart
from training.sources import KNOWN_TABLES, Sources, endless
from training.warp import Warp
from training.wear import add_grain, relight, reproduce, shade

HEIGHTS, WIDTHS = (128, 224, 320, 384, 448, 576, 768), (224, 288, 352, 448, 608)  # a larger page is cut, as into tiles
_SUBPIXEL_BITS = 3


def _scale(page: LabelledPage, rnd: Random) -> float:
    """Now and then far off, since the runtime's first guess at the font may be."""
    spread = 0.4 if rnd.random() < 0.1 else 0.15
    return min(FONT_PX * math.exp(rnd.gauss(0, spread)) / page.font_px, MAX_ENLARGEMENT)


def pages(sources: Sources, rnd: Random) -> Iterator[LabelledPage]:
    """Endless. With no labelled pages, they are composed from tables."""
    loaders = sources.page_loaders(KNOWN_TABLES)
    # Pages bring their own tables. Those of --canonical come with no page, so they are put on one.
    labelled, tables = endless(loaders, rnd), (replace(sources, data=()) if sources.canonical else sources).tables(rnd)
    while True:
        luck = rnd.random()
        if loaders and (luck < 0.55 or sources.real_share == 1):
            yield next(labelled)
        elif luck > 0.95:
            yield alone(next(tables), rnd.random() < 0.5, rnd)
        elif not loaders:
            yield compose(tables, rnd)
        elif luck < 0.61:
            yield paste_chart(next(labelled), rnd)
        elif luck < 0.85:
            yield paste(next(labelled), next(tables), rnd)
        elif luck < 0.91:
            yield _around_a_table(next(labelled), rnd)
        else:
            yield _stacked(next(labelled), next(labelled))


def _around_a_table(page: LabelledPage, rnd: Random) -> LabelledPage:
    """A careless crop, such as a screenshot."""
    if not len(tables := page.regions["tables"]):
        return page
    reach = page.font_px * np.array([rnd.uniform(0, rnd.choice([0.5, 3, 8])) for _ in range(4)])
    return _cropped(page, tables[rnd.randrange(len(tables))] + reach * [-1, -1, 1, 1])


def _without_margins(page: LabelledPage, rnd: Random) -> LabelledPage:
    """Blank paper teaches little, and the runtime cuts it off too."""
    box = inked_box(page.grey)
    return page if box is None else _cropped(page, box + page.font_px * rnd.uniform(0.5, 3) * np.array([-1, -1, 1, 1]))


def _cropped(page: LabelledPage, box: Array) -> LabelledPage:
    x0, y0, x1, y1 = box.clip(0).astype(int).tolist()
    if min((grey := page.grey[y0:y1, x0:x1]).shape) < page.font_px:
        return page

    def cropped(boxes: Array) -> Array:
        boxes = (boxes - [x0, y0, x0, y0]).clip(0, grey.shape[::-1] * 2)
        return boxes[(boxes[:, 2:] - boxes[:, :2]).min(1) > page.font_px / 2]

    regions = {kind: cropped(boxes) for kind, boxes in page.regions.items()}
    return replace(page, grey=grey, regions=regions, unsure=cropped(page.unsure))


def _stacked(upper: LabelledPage, lower: LabelledPage) -> LabelledPage:
    """The foot of one page above the head of another, as in a long screenshot."""
    scale, top = upper.font_px / lower.font_px, len(upper.grey)
    parts = upper.grey, scaled(lower.grey, scale)
    width = max(part.shape[1] for part in parts)
    grey = np.vstack([np.pad(part, ((0, 0), (0, width - part.shape[1])), constant_values=255) for part in parts])

    def both(above: Array, below: Array) -> Array:
        return np.vstack([above, below * scale + [0, top, 0, top]])

    regions = {kind: both(upper.regions[kind], lower.regions[kind]) for kind in upper.regions if kind in lower.regions}
    is_born_digital = upper.is_born_digital and lower.is_born_digital
    return LabelledPage(grey, upper.font_px, regions, both(upper.unsure, lower.unsure), [], is_born_digital)


def make_sample(page: LabelledPage, rnd: Random) -> Sample:
    page = _without_margins(page, rnd) if rnd.random() < 0.85 else page
    scale = _scale(page, rnd)
    width, height = (max(4, round(side * scale * rnd.uniform(0.96, 1.04))) for side in page.grey.shape[::-1])
    grey = reproduce(page.grey, (width, height), page.font_px * scale, rnd)
    gain = np.divide(grey.shape, page.grey.shape)[::-1]
    outlines = {kind: _outlines(boxes) * gain for kind, boxes in (page.regions | {"unsure": page.unsure}).items()}
    if rnd.random() < 0.05:
        grey = ~grey
    quarter_turns = rnd.randint(1, 3) if rnd.random() < 0.14 else 0
    for _ in range(quarter_turns):
        outlines = {kind: points[..., ::-1] * [1, -1] + [0, grey.shape[1]] for kind, points in outlines.items()}
        grey = np.ascontiguousarray(np.rot90(grey))
    skew_degrees, is_flat = 0.0, True
    if (luck := rnd.random()) < 0.4:
        warp = Warp.random(grey.shape, rnd, is_photo=luck < 0.17)
        grey, skew_degrees, is_flat = _photographed(grey, warp, rnd), warp.skew_degrees, warp.is_flat
        outlines = {kind: warp.points(points) for kind, points in outlines.items()}
    canvas, shift = _on_canvas(grey, rnd)
    font_error = math.log(page.font_px * scale / FONT_PX)
    return _targets({kind: points + shift for kind, points in outlines.items()}, canvas.shape) | {
        "image": to_patches(~relight(canvas, rnd)),
        "quarter_turns": np.array([quarter_turns]),
        "geometry": np.array([skew_degrees, is_flat, font_error], np.float32),
        "has_geometry": np.array([page.is_born_digital], np.float32),
    }


def _outlines(boxes: Array) -> Array:
    """Points around each box, enough along its top and bottom to follow a curl."""
    xs = np.linspace(boxes[:, 0], boxes[:, 2], 8, axis=1)
    return np.stack([np.hstack([xs, xs[:, ::-1]]), np.repeat(boxes[:, 1::2], 8, 1)], 2)


def _photographed(grey: Pixels, warp: Warp, rnd: Random) -> Pixels:
    if warp.is_flat:
        lid = rnd.choice([255, 255, grey_levels(grey, [0.7])[0], 30])
        return warp.picture(grey, np.full(warp.size[::-1], lid, np.uint8))
    grain = add_grain(np.full((rnd.randint(2, 60), rnd.randint(2, 60)), rnd.randint(20, 230), np.uint8), 20, rnd)
    photo = shade(warp.picture(grey, cv2.resize(grain, warp.size)), rnd)
    return cv2.convertScaleAbs(photo, alpha=rnd.uniform(0.5, 1))


def _on_canvas(grey: Pixels, rnd: Random) -> tuple[Pixels, Array]:
    """The picture padded or cut to one of a few sizes, and how far it moved in x and y."""
    shape = [
        next((size for size in sizes if size * 1.08 >= side), sizes[-1])
        for sizes, side in zip((HEIGHTS, WIDTHS), grey.shape, strict=True)
    ]
    y, x = (
        rnd.randint(spare, 0) if spare < 0 else rnd.randint(0, spare) * (rnd.random() < 0.3)
        for spare in np.subtract(shape, grey.shape).tolist()
    )
    canvas = np.full(shape, grey_levels(grey, [0.6])[0], np.uint8)
    part = grey[max(-y, 0) :, max(-x, 0) :][: shape[0] - max(y, 0), : shape[1] - max(x, 0)]
    canvas[max(y, 0) :, max(x, 0) :][: len(part), : part.shape[1]] = part
    return canvas, np.array([x, y])


def _targets(outlines: dict[str, Array], shape: tuple[int, ...]) -> Sample:
    """Each of `MASKS` with its weight; which table holds each cell, from 1; and the tables' boxes, after a blank."""
    numbered = {kind: _numbered(points, shape) for kind, points in outlines.items()}
    table_ids, is_sure = numbered["tables"], numbered["unsure"] == 0
    near = np.ones((3, 3), np.uint8)
    edge = cv2.morphologyEx(table_ids, cv2.MORPH_GRADIENT, near)
    numbered["edges"] = edge
    masks = np.stack([numbered.get(kind, np.zeros_like(edge)) > 0 for kind in MASKS], 2)
    near_edge = cv2.dilate(edge, near, iterations=3) > 0
    weights = ((1 + 2 * near_edge) * is_sure)[..., None] * [kind in numbered for kind in MASKS]
    points = outlines["tables"].clip(0, shape[::-1])
    boxes = np.vstack([np.zeros((1, 4)), np.hstack([points.min(1), points.max(1)])])
    return {
        "masks": masks,
        "weights": weights.astype(np.uint8),
        "table_ids": table_ids,
        "boxes": boxes.astype(np.float32),
    }


def _numbered(outlines: Array, shape: tuple[int, ...]) -> Pixels:
    numbers = np.zeros((shape[0] // MASK_STRIDE, shape[1] // MASK_STRIDE), np.uint8)
    for number, points in enumerate(outlines[:255], 1):
        # OpenCV fills every cell that an outline touches, so outlines are drawn in by half a cell.
        inset = points / MASK_STRIDE - 0.5 - 0.5 * np.sign(points - points.mean(0))
        cv2.fillPoly(numbers, [(inset * 2**_SUBPIXEL_BITS).round().astype(np.int32)], number, shift=_SUBPIXEL_BITS)
    return numbers
