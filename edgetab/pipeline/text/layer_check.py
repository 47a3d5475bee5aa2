"""Tells a sound text layer from one whose codes are not the letters shown, as a font with no Unicode map gives."""

import re
from difflib import SequenceMatcher

import numpy as np

from edgetab.core.crop import Survey
from edgetab.core.structure import Layout
from edgetab.core.symbols import UNKNOWN
from edgetab.core.view import bounds
from edgetab.pipeline.text.lines import Line
from edgetab.pipeline.text.matching import Words
from edgetab.pipeline.text.ocr import ReadLines

_MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SPOT_CHECKS = 6


def is_meaningless(text: str) -> bool:
    return bool(_MEANINGLESS.search(text))


def cells_left_out(words: Words, layout: Layout) -> set[int]:
    """The cells in which FastTab sees a line of text that no word covers, such as a picture or a form's field."""
    mask = layout.line_mask
    marks = mask.pixels().copy()
    boxes = bounds((words.quads - mask.covers[:2]) / mask.step) + np.array([-3, -2, 4, 3])
    for x0, y0, x1, y1 in boxes.clip(0).astype(int).tolist():
        marks[y0:y1, x0:x1] = 0
    x, y = mask.to_survey(np.argwhere(marks)[:, ::-1] + 0.5).T
    cells = layout.owners()[layout.ys[1:-1].searchsorted(y), layout.xs[1:-1].searchsorted(x)]
    return set(np.flatnonzero((np.bincount(cells, minlength=len(layout.spans)) >= 4) & layout.has_text).tolist())


def is_sound(words: Words, picture: Survey, read: ReadLines) -> bool:
    """Reads a few of the words from the picture. `words` are in the survey's pixels."""
    if not words.texts or sum(map(is_meaningless, words.texts)) > 0.3 * len(words.texts):
        return False
    boxes = (bounds(words.quads) + np.array([-1, -1, 2, 2])).astype(int).clip(0)
    latin = [n for n, text in enumerate(words.texts) if len(text) > 2 and max(text) < "\u0250"]
    chosen, lines = [], []
    for n in latin[:: len(latin) // _SPOT_CHECKS + 1]:
        x0, y0, x1, y1 = boxes[n].tolist()
        crop = picture.grey[y0:y1, x0:x1]
        if crop.size and len(crop) < min(2 * picture.font_px, crop.shape[1]) and np.median(crop) > 140:
            chosen.append(words.texts[n])
            lines.append(Line(crop.max() - crop, picture.font_px, (x0, y0, x1, y1)))
    agreements = [
        SequenceMatcher(None, text, reading.text).ratio()
        for text, reading in zip(chosen, read(lines), strict=True)
        if reading.confidence > 0.5 or reading.text.count(UNKNOWN) > len(reading.text) / 2
    ]
    return len(agreements) < 3 or max(agreements) > 0.6
