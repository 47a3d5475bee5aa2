"""Tells a valid text layer from one whose codes are not the letters shown, as a font with no Unicode map gives."""

import re
from difflib import SequenceMatcher

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.line_crops import LineCrop
from edgetab.core.structure import TableStructure
from edgetab.core.symbols import UNKNOWN
from edgetab.core.view import bounds
from edgetab.core.words import Words
from edgetab.networks.readers.cascade import ReadLines

_MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SPOT_CHECKS = 6


def is_meaningless(text: str) -> bool:
    return bool(_MEANINGLESS.search(text))


def cells_left_out(words: Words, structure: TableStructure) -> set[int]:
    """The cells in which FastTab sees a line of text that no word covers, such as a picture or a form's field."""
    mask = structure.line_mask
    line_mask = mask.pixels().copy()
    boxes = bounds((words.quads - mask.covers[:2]) / mask.step) + np.array([-3, -2, 4, 3])
    for x0, y0, x1, y1 in boxes.clip(0).astype(int).tolist():
        line_mask[y0:y1, x0:x1] = 0
    x, y = mask.to_crop(np.argwhere(line_mask)[:, ::-1] + 0.5).T
    cells = structure.cell_map()[structure.ys[1:-1].searchsorted(y), structure.xs[1:-1].searchsorted(x)]
    return set(np.flatnonzero((np.bincount(cells, minlength=len(structure.spans)) >= 4) & structure.has_text).tolist())


def is_valid(words: Words, crop: Crop, read: ReadLines) -> bool:
    """Reads a few of the words from the picture. `words` are in the crop's pixels."""
    if not words.texts or sum(map(is_meaningless, words.texts)) > 0.3 * len(words.texts):
        return False
    boxes = (bounds(words.quads) + np.array([-1, -1, 2, 2])).astype(int).clip(0)
    latin = [n for n, text in enumerate(words.texts) if len(text) > 2 and max(text) < "\u0250"]
    chosen, lines = [], []
    for n in latin[:: len(latin) // _SPOT_CHECKS + 1]:
        x0, y0, x1, y1 = boxes[n].tolist()
        pixels = crop.grey[y0:y1, x0:x1]
        if pixels.size and len(pixels) < min(2 * crop.font_px, pixels.shape[1]) and np.median(pixels) > 140:
            chosen.append(words.texts[n])
            lines.append(LineCrop(pixels.max() - pixels, crop.font_px, (x0, y0, x1, y1)))
    agreements = [
        SequenceMatcher(None, text, reading.text).ratio()
        for text, reading in zip(chosen, read(lines), strict=True)
        if reading.confidence > 0.5 or reading.text.count(UNKNOWN) > len(reading.text) / 2
    ]
    return len(agreements) < 3 or max(agreements) > 0.6
