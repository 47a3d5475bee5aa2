"""Starts a reader's classifier from the shapes of the glyphs, since most classes are seen seldom."""

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw

from edgetab.core.types import Array
from training.fonts import first_with, font
from training.readers.network import Reader

_STYLES = (
    ("Noto Sans", "Noto Sans CJK SC", "Noto Sans Arabic", "Noto Sans Devanagari", "Garuda", "DejaVu Sans"),
    ("Liberation Serif", "Noto Serif CJK SC", "Noto Naskh Arabic", "FreeSerif"),
)
_PX, _SIDE, _GRID = 24, 32, 8
_LENGTH = 1.2  # of each class's weights
_NOISE = 0.02  # parts the classes that look the same, or have no glyph


def start_from_glyphs(reader: Reader) -> None:
    """Each class's weights become the principal components of its glyph's edges, half whitened."""
    shapes = torch.tensor(np.array([_edges(char) for char in reader.alphabet[1:]]))
    directions, strengths, _ = torch.linalg.svd(shapes - shapes.mean(0), full_matrices=False)
    weights = (directions * strengths.sqrt())[:, : reader.chars_out.in_features]
    reader.chars_out.weight.data = _LENGTH * torch.nn.functional.normalize(weights) + _NOISE * torch.randn_like(weights)


def _edges(char: str) -> Array:
    """How strong the glyph's edges are in four directions, on a coarse grid, over a plain font and one with serifs."""
    total = np.zeros((_GRID, _GRID, 4), np.float32)
    for pattern in filter(None, (first_with(char, patterns) for patterns in _STYLES)):
        picture = Image.new("L", (_SIDE, _SIDE))
        ImageDraw.Draw(picture).text((_SIDE / 2, _SIDE * 0.78), char, 255, font(pattern, _PX), anchor="ms")
        dx, dy = (cv2.Sobel(np.asarray(picture), cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        edges = np.dstack([abs(dx), abs(dy), abs(dx + dy), abs(dx - dy)])
        edges = (edges * np.array([1, 1, 0.71, 0.71], np.float32)) ** 4 / (dx**2 + dy**2 + 1)[..., None] ** 1.5
        total += cv2.resize(cv2.GaussianBlur(edges, (0, 0), 1.2), (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    return np.sqrt(total.ravel() / max(float(total.sum()), 1))
