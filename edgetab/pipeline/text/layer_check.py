"""Tells a valid text layer from one whose codes are not the letters shown, as a font with no Unicode map gives."""

import logging
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.line_crops import LineCrop, crop_line
from edgetab.core.paper import DARKEST_PAPER
from edgetab.core.structure import TableStructure
from edgetab.core.symbols import UNKNOWN
from edgetab.core.view import bounds
from edgetab.core.words import Words
from edgetab.networks.readers.cascade import ReadLines

_MEANINGLESS = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SPOT_CHECKS, _LEAST_CHECKS = 6, 3  # words
_MOST_GARBLED_SHARE = 0.3
_LEAST_CONFIDENCE = 0.5  # of a reading that is to be compared
_LEAST_SIMILARITY = 0.6  # from 0 to 1
_TALLEST_WORD_EMS = 2
_WORD_PADDING = [-3, -2, 4, 3]  # in the line mask's pixels
_LEAST_UNCOVERED_PIXELS = 4  # of the line mask
_log = logging.getLogger(__name__)


def is_meaningless(text: str) -> bool:
    return bool(_MEANINGLESS.search(text))


def cells_left_out(words: Words, structure: TableStructure) -> set[int]:
    """The cells in which FastTab sees a line of text that no word covers, such as a picture or a form's field."""
    mask = structure.line_mask
    line_mask = mask.pixels().copy()
    boxes = bounds((words.quads - mask.covers[:2]) / mask.step) + np.array(_WORD_PADDING)
    for x0, y0, x1, y1 in boxes.clip(0).astype(int).tolist():
        line_mask[y0:y1, x0:x1] = 0
    x, y = mask.to_crop(np.argwhere(line_mask)[:, ::-1] + 0.5).T
    cells = structure.cell_map()[structure.ys[1:-1].searchsorted(y), structure.xs[1:-1].searchsorted(x)]
    return set(
        np.flatnonzero(
            (np.bincount(cells, minlength=len(structure.spans)) >= _LEAST_UNCOVERED_PIXELS) & structure.has_text
        ).tolist()
    )


def is_valid(words: Words, crop: Crop, read: ReadLines) -> bool:
    """Reads a few of the words from the picture. `words` are in the crop's pixels."""
    garbled = sum(map(is_meaningless, words.texts))
    if not words.texts or garbled > _MOST_GARBLED_SHARE * len(words.texts):
        _log.debug("the text layer has %d words in this table, %d of them garbled", len(words.texts), garbled)
        return False
    samples = dict(_sample_words(words, crop))
    agreements = [
        SequenceMatcher(None, words.texts[n], reading.text).ratio()
        for n, reading in zip(samples, read(list(samples.values())), strict=True)
        if reading.confidence > _LEAST_CONFIDENCE or reading.text.count(UNKNOWN) > len(reading.text) / 2
    ]
    if len(agreements) < _LEAST_CHECKS or max(agreements) > _LEAST_SIMILARITY:
        return True
    _log.debug("none of %d words in the text layer matches the picture", len(agreements))
    return False


def _sample_words(words: Words, crop: Crop) -> Iterator[tuple[int, LineCrop]]:
    """Level Latin words on light paper, with their indices."""
    boxes = (bounds(words.quads) + np.array([-1, -1, 2, 2])).astype(int).clip(0)
    latin = [n for n, text in enumerate(words.texts) if len(text) > 2 and max(text) < "\u0250"]
    for n in latin[:: len(latin) // _SPOT_CHECKS + 1]:
        x0, y0, x1, y1 = box = boxes[n].tolist()
        # So tight a box may be mostly ink, so its lightest pixel is the paper.
        line = crop_line(crop, box, paper=np.max)
        is_level = line and len(line.ink) < min(_TALLEST_WORD_EMS * crop.font_px, line.ink.shape[1])
        if line and is_level and np.median(crop.grey[y0:y1, x0:x1]) > DARKEST_PAPER:
            yield n, line
