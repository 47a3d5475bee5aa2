"""Chooses where each table's text comes from."""

import logging

from edgetab.core.words import Words
from edgetab.io.page import Page
from edgetab.networks.readers.cascade import Readers
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.records import CellTexts, Prediction
from edgetab.pipeline.text.layer_check import cells_left_out, is_meaningless, is_valid
from edgetab.pipeline.text.matching import match_words
from edgetab.pipeline.text.ocr import read_cells

_log = logging.getLogger(__name__)


def read_text(
    prediction: Prediction, page: Page, readers: Readers, words: Words | None, is_wanted: bool
) -> CellTexts | None:
    """The caller's `words` come first, then the page's text layer, then OCR. None if the layer is not valid."""
    if words is not None:
        _log.debug("text comes from the caller's %d words", len(words.texts))
        return _from_words(prediction, words, words.seen_in(prediction.view))
    if not is_wanted:
        return CellTexts()
    if page.read_words:
        return _from_layer(prediction, page.read_words(), readers)
    _log.debug("text comes from OCR")
    return read_cells(prediction, readers.best)


def _from_layer(prediction: Prediction, words: Words, readers: Readers) -> CellTexts | None:
    """Cells whose text the layer lacks are read from the picture."""
    placed = words.seen_in(prediction.view)
    within = placed.within(prediction.crop.grey.shape)
    words, placed = words.take(within), placed.take(within)
    if not is_valid(placed, prediction.crop, readers.quick):
        return None
    _log.debug("text comes from the text layer")
    texts = _from_words(prediction, words, placed)
    garbled = {cell for cell, reading in texts.readings.items() if is_meaningless(reading.text)}
    if lacking := garbled | (cells_left_out(placed, prediction.structure) - texts.readings.keys()):
        _log.debug("%d cell(s) that the layer lacks or garbles fall back to OCR", len(lacking))
        texts.readings.update(read_cells(prediction, readers.best, lacking).readings)
    return texts


def _from_words(prediction: Prediction, words: Words, placed: Words) -> CellTexts:
    """`words` are in the caller's coordinates, and `placed` are the same in the crop's pixels."""
    texts, outside = match_words(placed, prediction.crop, prediction.structure)
    return CellTexts({cell: Reading(text, 1.0) for cell, text in texts.items()}, words.take(outside).with_boxes())
