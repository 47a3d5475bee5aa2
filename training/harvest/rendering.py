"""Renders a page upright, at a scale that suits its text."""

import ctypes
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from pypdfium2 import raw

from edgetab.core.types import Array, Pixels
from training.harvest.drawing import Drawing, read_drawing
from training.harvest.glyphs import Glyphs, read_glyphs

MOST_PIXELS = 2_500_000
_USUAL_FONT_PT = 10.0
_FEW_GLYPHS = 20
_SCAN_PAGE_SHARE = 0.6  # that one picture covers
_EM_PER_LETTER_HEIGHT = 1.4  # of a scan's taller letters


@dataclass(frozen=True)
class RenderedPage:
    """All in the pixels of `grey`."""

    grey: Pixels
    font_px: float
    glyphs: Glyphs
    drawing: Drawing
    is_scan: bool  # or its text is drawn as outlines: either way the text layer does not say what is seen


def render_page(page: Any, font_px: float) -> RenderedPage:
    """The main font comes out at `font_px` to the em, unless that takes too many pixels. Turns `page` upright."""
    glyphs = read_glyphs(page.get_textpage())
    has_text = len(glyphs) >= _FEW_GLYPHS
    if has_text and (turns := _quarter_turns(glyphs.moved(_to_pixels(page, 1000, 1000)))):
        page.set_rotation((page.get_rotation() - 90 * turns) % 360)
    font_pt = max(float(np.median(glyphs.ems)), 1.0) if has_text else _USUAL_FONT_PT
    scale = min(font_px / font_pt, (MOST_PIXELS / max(np.prod(page.get_size()), 1)) ** 0.5)
    bitmap = page.render(scale, grayscale=True)
    grey = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
    to_pixels = _to_pixels(page, bitmap.width, bitmap.height)
    drawing = read_drawing(page, to_pixels)
    covered = (np.prod(drawing.pictures[:, 2:] - drawing.pictures[:, :2], axis=1) > _SCAN_PAGE_SHARE * grey.size).any()
    is_scan = not has_text or glyphs.painted.mean() < 0.5 or (covered and drawing.text_is_covered)
    font_px = font_pt * scale if has_text else _font_px_of_scan(grey)
    return RenderedPage(grey, font_px, glyphs.moved(to_pixels), drawing, bool(is_scan))


def _quarter_turns(glyphs: Glyphs) -> int:
    """Clockwise, of most of the text."""
    angles = np.arctan2(glyphs.axes[:, 0, 1], glyphs.axes[:, 0, 0])
    return int(np.bincount(np.round(angles / (np.pi / 2)).astype(int) % 4).argmax())


def _to_pixels(page: Any, width: int, height: int) -> Array:
    """The matrix through the page's crop box and rotation."""
    x, y, points = ctypes.c_double(), ctypes.c_double(), []
    corners = [(0, 0), (width, 0), (0, height)]
    for corner in corners:
        raw.FPDF_DeviceToPage(page.raw, 0, 0, width, height, 0, *corner, x, y)
        points.append((x.value, y.value, 1))
    return np.linalg.solve(points, [(*corner, 1) for corner in corners])


def _font_px_of_scan(grey: Pixels) -> float:
    """0 for a page with no print."""
    _, ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    heights = cv2.connectedComponentsWithStats(ink)[2][1:, cv2.CC_STAT_HEIGHT]
    heights = heights[(heights >= 5) & (heights <= 60)]
    return _EM_PER_LETTER_HEIGHT * float(np.percentile(heights, 75)) if len(heights) >= 5 * _FEW_GLYPHS else 0.0
