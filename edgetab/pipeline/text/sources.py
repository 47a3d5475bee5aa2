"""Chooses where each table's text comes from."""

import logging
from dataclasses import replace

from edgetab.core.types import Box
from edgetab.core.words import LayerWords, Words
from edgetab.io.page import Page
from edgetab.networks.readers import Readers
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.records import CellTexts, Prediction
from edgetab.pipeline.text.layer_check import Trust, cells_left_out, is_meaningless, over_print, spot_check
from edgetab.pipeline.text.matching import REACH_EMS, match_words
from edgetab.pipeline.text.ocr import read_cells
from edgetab.pipeline.text.reconciling import mend_garbled, reconcile

_MOST_LACKING_SHARE = 0.5  # of the cells with text; if the layer lacks more, the table is a picture
_log = logging.getLogger(__name__)


def read_text(
    prediction: Prediction, page: Page, readers: Readers, words: Words | None, is_wanted: bool, area: Box
) -> CellTexts | None:
    """The caller's `words` come first, then the page's text layer, then OCR. The layer is read within `area`.

    None if it takes OCR, and the page must be rendered more finely for that.
    """
    if words is not None:
        _log.debug("text comes from the caller's %d words", len(words.texts))
        return _from_words(prediction, words, REACH_EMS)
    if not is_wanted:
        return CellTexts()
    if page.read_layer:
        layer = page.read_layer(area)
        return _from_layer(prediction, layer, readers, is_coarse=page.render_finely is not None)
    return _from_ocr(prediction, readers)


def _from_layer(prediction: Prediction, layer: LayerWords, readers: Readers, is_coarse: bool) -> CellTexts | None:
    """Hidden words count only on a scan. Cells whose text the layer lacks are read from the picture."""
    view, crop, structure = prediction.view, prediction.crop, prediction.structure
    shown, hidden = (words.take(words.seen_in(view).within(crop.grey.shape)) for words in (layer.shown, layer.hidden))
    trust = spot_check(shown.seen_in(view), crop, readers.quick)
    if trust is Trust.NONE:
        shown = shown.take([])
    texts = _from_words(prediction, shown)
    left_out = cells_left_out(shown.plus(layer.rules).seen_in(view), crop, structure)
    lacking = left_out - texts.readings.keys()
    is_picture = trust is Trust.NONE or len(lacking) > _MOST_LACKING_SHARE * (len(lacking) + len(texts.readings))
    if is_picture and is_coarse:
        return None
    if is_picture:
        return _from_scan(prediction, shown, hidden, left_out, readers)
    _log.debug("text comes from the text layer")
    if trust is Trust.PART:
        texts.readings.update(mend_garbled(texts.readings, read_cells(prediction, readers.best).readings))
    if lacking := lacking | {cell for cell, reading in texts.readings.items() if is_meaningless(reading.text)}:
        _log.debug("%d cell(s) that the layer lacks or garbles fall back to OCR", len(lacking))
        texts.readings.update(read_cells(prediction, readers.best, lacking).readings)
    return replace(texts, layer=layer.shown) if trust is Trust.ALL else texts


def _from_scan(prediction: Prediction, shown: Words, hidden: Words, left_out: set[int], readers: Readers) -> CellTexts:
    """OCR, checked against a scanner's hidden words. A cell that holds only words typed onto the scan keeps those."""
    texts = _from_ocr(prediction, readers)
    typed = _from_words(prediction, shown).readings
    hidden = hidden.take(over_print(hidden.seen_in(prediction.view), shown.seen_in(prediction.view), prediction.crop))
    if hidden.texts:
        texts.readings.update(reconcile(_from_words(prediction, hidden.plus(shown)).readings, texts.readings))
    texts.readings.update(
        {cell: reading for cell, reading in typed.items() if cell not in left_out and not is_meaningless(reading.text)}
    )
    return texts


def _from_ocr(prediction: Prediction, readers: Readers) -> CellTexts:
    _log.debug("text comes from OCR")
    return replace(read_cells(prediction, readers.best), is_ocr=True)


def _from_words(prediction: Prediction, words: Words, reach_ems: float = 0) -> CellTexts:
    """`words` are in the caller's coordinates."""
    texts, outside = match_words(words.seen_in(prediction.view), prediction.crop, prediction.structure, reach_ems)
    return CellTexts({cell: Reading(text, 1.0) for cell, text in texts.items()}, words.take(outside).with_boxes())
