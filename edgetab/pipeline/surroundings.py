"""Measures the print around a table, from the page's text layer or else its ink."""

from itertools import compress

import cv2
import numpy as np

from edgetab.core.imaging import kernel, scaled
from edgetab.core.paper import on_light_paper
from edgetab.core.results import TableData
from edgetab.core.surroundings import Line, Surroundings
from edgetab.core.types import Array, Box, Pixels
from edgetab.core.view import bounds
from edgetab.io.page import Page
from edgetab.pipeline.join.breaks import describe_line
from edgetab.pipeline.join.columns import column_edges, is_upright

_LEAST_PAGE_PX, _MOST_TABLE_SHARE = 600, 0.85  # a smaller or fuller picture is a crop
_THUMBNAIL_PX = 900  # along the longer side
_INK_WINDOW_PX, _INK_CONTRAST = 25, 25  # the contrast is in grey levels
_GLYPH_HEIGHT_PX, _MOST_GLYPH_WIDTH_PX = (3, 36), 100  # in the thumbnail; others are dust, rules and pictures
_INK_GAP_PX = 15  # in the thumbnail; a wider gap breaks a line
_WORD_GAP_HEIGHTS = 2.5  # the same, between words


def measure(table: TableData, page: Page) -> Surroundings | None:
    """None for a crop, or a table that is turned on its page."""
    size = np.tile(page.view.extent, 2)
    x0, y0, x1, y1 = (table.bbox / size).tolist()
    is_crop = min(page.pixels.shape[:2]) < _LEAST_PAGE_PX or (x1 - x0) * (y1 - y0) > _MOST_TABLE_SHARE
    if (is_crop and not page.read_words) or not is_upright(table):
        return None

    def as_boxes(lines: Array) -> list[Box]:
        return list(map(tuple, (lines / size).round(4).tolist()))

    if page.read_words:
        words = page.read_words()
        boxes = bounds(words.quads)
        lines, texts = _lines_of_words(boxes, words.texts)
        is_around = np.abs(lines[:, 1::2].sum(1) - table.bbox[1] - table.bbox[3]) > table.bbox[3] - table.bbox[1]
        found = list(map(describe_line, as_boxes(lines[is_around]), compress(texts, is_around)))
    else:
        boxes, lines = (found * size for found in _glyphs_and_lines(page.view.pixels))
        found = list(map(Line, as_boxes(lines)))
    found.sort(key=lambda line: line.bbox[1])
    above = tuple(line for line in found if line.bbox[1] + line.bbox[3] < 2 * y0)
    below = tuple(line for line in found if line.bbox[1] + line.bbox[3] > 2 * y1)
    return Surroundings(y0, y1, above, below, _text_centres(table, boxes))


def _lines_of_words(boxes: Array, texts: list[str]) -> tuple[Array, list[str]]:
    if not texts:
        return np.zeros((0, 4)), []
    height, middles = np.median(boxes[:, 3] - boxes[:, 1]), boxes[:, 1::2].mean(1)
    downwards = middles.argsort()
    rows = np.empty(len(boxes), int)
    rows[downwards] = np.cumsum(np.diff(middles[downwards], prepend=-np.inf) > height / 2)
    order = np.lexsort((boxes[:, 0], rows))
    boxes, rows, texts = boxes[order], rows[order], [texts[n] for n in order.tolist()]
    is_break = (np.diff(rows) > 0) | (boxes[1:, 0] - boxes[:-1, 2] > _WORD_GAP_HEIGHTS * height)
    starts = [0, *(np.flatnonzero(is_break) + 1).tolist()]
    lines = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    return lines, [" ".join(texts[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _glyphs_and_lines(grey: Pixels) -> tuple[Array, Array]:
    """Their boxes, in shares of the page."""
    thumbnail, _ = on_light_paper(scaled(grey, min(1, _THUMBNAIL_PX / max(grey.shape))))
    ink = cv2.adaptiveThreshold(
        thumbnail, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, _INK_WINDOW_PX, _INK_CONTRAST
    )
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    width, height = stats[:, 2:4].T  # the paper comes first, and is too large for a glyph
    is_glyph = (height >= _GLYPH_HEIGHT_PX[0]) & (height <= _GLYPH_HEIGHT_PX[1]) & (width <= _MOST_GLYPH_WIDTH_PX)
    smeared = cv2.morphologyEx(is_glyph.view(np.uint8).take(labels), cv2.MORPH_CLOSE, kernel(_INK_GAP_PX, 1))
    outlines, _ = cv2.findContours(smeared, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    lines = np.reshape(list(map(cv2.boundingRect, outlines)), (-1, 4))

    def as_shares(rectangles: Array) -> Array:
        corners = np.hstack([rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:4]])
        return np.asarray(corners / np.tile(thumbnail.shape[::-1], 2))

    return as_shares(stats[is_glyph]), as_shares(lines)


def _text_centres(table: TableData, boxes: Array) -> tuple[float, ...]:
    xs, ys = boxes[:, ::2].mean(1), boxes[:, 1::2].mean(1)
    xs = np.sort(xs[(ys > table.bbox[1]) & (ys < table.bbox[3])])
    edges = column_edges(table)
    firsts = xs.searchsorted(edges).tolist()
    return tuple(
        float((xs[(first + end) // 2] - left) / (right - left)) if end > first else 0.5
        for first, end, left, right in zip(firsts, firsts[1:], edges, edges[1:], strict=False)
    )
