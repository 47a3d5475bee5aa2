"""Makes pages of tables with no layout engine: alone, pasted onto a real page, or among plain prose."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from edgetab.core.imaging import resize, scaled
from edgetab.core.types import Array, Pixels
from training.labelled import EXHIBIT_KINDS, LabelledPage, LabelledTable
from training.render.captions import bare, cut_out, with_captions
from training.render.charts import draw_chart
from training.render.prose import draw_list, draw_prose

_EM = 13


def _fitted(table: LabelledTable, font_px: float, room: tuple[float, float]) -> tuple[Pixels, float]:
    scale = min(font_px / table.font_px, room[0] / table.grey.shape[1], room[1] / len(table.grey))
    return resize(table.grey, *(max(1, int(side * scale)) for side in table.grey.shape[::-1])), scale


def paste(page: LabelledPage, table: LabelledTable, rnd: Random) -> LabelledPage:
    """Now and then twice, side by side or one above the other, as a table in two parts stands."""
    size = rnd.uniform(0.75, 1.1) if rnd.random() < 0.9 else rnd.uniform(0.45, 1.6)  # as a screenshot on a slide
    font_px, (height, width) = page.font_px * size, page.grey.shape
    if rnd.random() < 0.35:
        table = _spread_out(table, rnd.uniform(0.5, 0.8) * width * table.font_px / font_px, rnd)
    table, regions = with_captions(table, rnd) if rnd.random() < 0.65 else bare(table)
    small, scale = _fitted(table, font_px, (0.85 * width, 0.5 * height))
    regions = {kind: boxes * scale for kind, boxes in regions.items()}
    axis, gap = rnd.randrange(2), round(font_px * rnd.uniform(0.7, 3))
    if rnd.random() < 0.35 and 2 * small.shape[axis] + gap < (0.6 * height, 0.95 * width)[axis]:
        shift = (small.shape[axis] + gap) * np.array([axis, 1 - axis] * 2)
        regions = {kind: np.vstack([boxes, boxes + shift]) for kind, boxes in regions.items()}
        between = np.full((len(small), gap) if axis else (gap, small.shape[1]), 255, np.uint8)
        small = np.concatenate([small, between, small], axis)
    return _with_block(page, small, regions, rnd)


def _spread_out(table: LabelledTable, width: float, rnd: Random) -> LabelledTable:
    """Its first few columns, with the first gutter stretched, as a table that is made to fill the page has it.

    With two columns it would look like a list of contents.
    """
    ends = table.extents(1)
    if table.drawn is not None or len(ends) < 3 or np.isnan(ends).any() or np.isnan(table.boxes).all():
        return table
    if len(ends) > (kept := rnd.choice([3, 4, 9])):
        table = table.cropped(0, 0, round((ends[kept - 1, 1] + ends[kept, 0]) / 2), len(table.grey))
    x, repeats = round((ends[0, 1] + ends[1, 0]) / 2), np.ones(table.grey.shape[1], int)
    if not 0 < x < len(repeats) or ((table.boxes[:, 0] < x) & (table.boxes[:, 2] > x)).any():
        return table
    repeats[x] += max(round(width) - len(repeats), 0)
    boxes = table.boxes.copy()
    boxes[:, ::2] = np.minimum(boxes[:, ::2], len(repeats)) + (repeats[x] - 1) * (boxes[:, ::2] > x)
    return replace(table, grey=np.repeat(table.grey, repeats, 1), boxes=boxes)


def paste_chart(page: LabelledPage, rnd: Random) -> LabelledPage:
    chart = draw_chart(rnd, _EM, rnd.randint(18 * _EM, 55 * _EM), rnd.randint(14 * _EM, 30 * _EM))
    scale = min(page.font_px / _EM * rnd.uniform(0.6, 1), *(0.8 * np.divide(page.grey.shape, chart.shape)))
    return _with_block(page, scaled(chart, scale), {}, rnd)


def _with_block(page: LabelledPage, block: Pixels, regions: dict[str, Array], rnd: Random) -> LabelledPage:
    """Clear a part of the page that holds no table, and put the block there. `regions` lie on the block."""
    grey, (height, width) = page.grey.copy(), block.shape
    known = {kind: page.regions[kind] for kind in EXHIBIT_KINDS if kind in page.regions}
    before, after = (round(page.font_px * rnd.uniform(0.5, 2.5)) for _ in range(2))
    taken, x = np.vstack([*known.values(), page.unsure]), rnd.randint(0, grey.shape[1] - width)
    places = (rnd.randint(0, len(grey) - height) for _ in range(10))
    free = (y for y in places if not ((taken[:, 1] < y + height + after) & (taken[:, 3] > y - before)).any())
    if (y := next(free, None)) is None:
        return page
    is_beside_text = width < 0.5 * grey.shape[1] and rnd.random() < 0.6
    across = slice(max(x - before, 0), x + width + after) if is_beside_text else slice(None)
    grey[max(0, y - before) : y + height + after, across] = 255
    grey[y : y + height, x : x + width] = block
    for kind in known.keys() & regions.keys():
        known[kind] = np.vstack([known[kind], regions[kind] + [x, y, x, y]])
    return replace(page, grey=grey, regions=known)


def compose(tables: Iterator[LabelledTable], rnd: Random) -> LabelledPage:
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
                table = cut_out(next(tables))
                block, _ = _fitted(table, _EM * rnd.uniform(0.75, 1.05), (room, end - y))
                if block.shape[1] < 0.5 * _EM / table.font_px * table.grey.shape[1]:
                    y += _EM
                    continue
                x = left + round((room - block.shape[1]) * rnd.choice([0, 0.5, 0.5]))
                boxes.append([x, y, x + block.shape[1], y + len(block)])
            else:
                block, x = _filler(room, end - y, rnd), left
            grey[y : y + len(block), x : x + block.shape[1]] = block
            y += len(block) + round(_EM * rnd.uniform(0.2, 2.5))
    return LabelledPage(grey, _EM, {"tables": np.reshape(boxes, (-1, 4))})


def _filler(width: int, most_height: int, rnd: Random) -> Pixels:
    luck = rnd.random()
    if luck < 0.15 and most_height > 12 * _EM:
        size = rnd.randint(14 * _EM, width), min(most_height, rnd.randint(12 * _EM, 28 * _EM))
        return draw_chart(rnd, rnd.choice([_EM, 10]), *size)
    return (draw_list if luck > 0.85 else draw_prose)(
        rnd, _EM, width, min(most_height, _EM * rnd.choice([2, 2, 4, 8, 20]))
    )


def alone(table: LabelledTable, on_a_page: bool, rnd: Random) -> LabelledPage:
    """A crop of one table, or one that has a sheet to itself."""
    table, regions = with_captions(table, rnd) if rnd.random() < 0.4 else bare(table)
    grey = table.grey
    left, top, right, bottom = (
        round(table.font_px * rnd.uniform(0, 8 if on_a_page else rnd.choice([0, 3]))) for _ in range(4)
    )
    if on_a_page:
        bottom = max(bottom, round((grey.shape[1] + left + right) * rnd.choice([0.72, 1.35])) - top - len(grey))
    padded = np.pad(grey, ((top, bottom), (left, right)), constant_values=255)
    shift = np.array([left, top, left, top])
    return LabelledPage(padded, table.font_px, {kind: boxes + shift for kind, boxes in regions.items()})
