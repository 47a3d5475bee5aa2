"""Shares a cell's text between its parts, as its ink is shared. Nothing is read again, so typed text is kept."""

import re

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels

_RULE_FILL = 0.9  # a row or column of pixels with this much ink is a rule


def divide_text(text: str, pixels: Pixels, ys: Array, xs: Array) -> list[str]:
    """A text for each part, in reading order. `ys` and `xs` are the parts' boundaries in `pixels`."""
    ink = _ink(pixels[ys[0] : ys[-1], xs[0] : xs[-1]])
    amounts = np.add.reduceat(np.add.reduceat(ink, ys[:-1] - ys[0], 0), xs[:-1] - xs[0], 1).ravel()
    words = re.findall(r"\S+\s*", text)
    lengths = np.array([len(word.strip()) for word in words])
    if not words or not amounts.any():
        return [text] + [""] * (len(amounts) - 1)
    middles = (lengths.cumsum() - lengths / 2) / lengths.sum()
    parts = [""] * len(amounts)
    for word, part in zip(words, (amounts.cumsum() / amounts.sum()).searchsorted(middles), strict=True):
        parts[part] += word
    return [part.strip() for part in parts]


def _ink(pixels: Pixels) -> Array:
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    contrast = cv2.absdiff(grey, np.full_like(grey, np.median(grey)))  # text may be light on dark
    ink = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[1].astype(int)
    return ink * np.outer(ink.mean(1) < _RULE_FILL, ink.mean(0) < _RULE_FILL)
