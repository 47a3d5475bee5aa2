"""Chooses between a doubtful text layer and our own reading, cell by cell."""

import logging
import unicodedata
from difflib import SequenceMatcher
from functools import cache

from edgetab.core.symbols import UNKNOWN
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.text.layer_check import SURE_CONFIDENCE, is_meaningless
from edgetab.runtime.modelfile import ModelFile

_UNSURE_CONFIDENCE = 0.5
_GOOD_LAYER_SHARE = 0.95  # of the cells that we are sure of, in which a good layer agrees
_DISPUTED_CONFIDENCE = 0.75  # at most, for a cell that is read in two ways
_GARBLED_SIMILARITY = 0.5  # from 0 to 1; a misreading is closer than this, and wrong codes are not
_ALIKE = str.maketrans("–—−‐‘’“”", "----''\"\"", " ")
_log = logging.getLogger(__name__)


def reconcile(hidden: dict[int, Reading], ours: dict[int, Reading]) -> dict[int, Reading]:
    """For the cells in which a scanner's hidden OCR has text."""
    theirs = {cell: reading.text for cell, reading in hidden.items() if not is_meaningless(reading.text)}
    foreign = {cell for cell, text in theirs.items() if not _can_read(text)}
    agreed = {cell for cell, text in theirs.items() if cell in ours and _plain(text) == _plain(ours[cell].text)}
    sure = {cell for cell in theirs.keys() & ours.keys() - foreign if ours[cell].confidence > SURE_CONFIDENCE}
    is_good = len(sure & agreed) >= _GOOD_LAYER_SHARE * len(sure)
    _log.debug(
        "the hidden text matches the ink in %d of %d cells, and %d are in a script that we read poorly",
        len(agreed), len(theirs), len(foreign),
    )  # fmt: skip
    chosen = {}
    for cell, text in theirs.items():
        own = ours.get(cell, Reading("", 0.0))
        if cell in agreed:  # a scanner puts spaces within figures, and we lose them between words
            is_ours = not any(map(str.isalpha, text)) or text.isascii() > own.text.isascii()
            chosen[cell] = Reading(own.text if is_ours else text, max(own.confidence, SURE_CONFIDENCE))
        elif cell in foreign or (is_good and own.confidence < SURE_CONFIDENCE):
            chosen[cell] = Reading(text, _DISPUTED_CONFIDENCE)
        elif UNKNOWN in own.text:
            chosen[cell] = Reading(text, _UNSURE_CONFIDENCE)
        elif own.text:
            chosen[cell] = Reading(own.text, min(own.confidence, _DISPUTED_CONFIDENCE))
    return chosen


def mend_garbled(layer: dict[int, Reading], ours: dict[int, Reading]) -> dict[int, Reading]:
    """Our reading of the cells whose codes are not the letters shown, as when one of a table's fonts has no map."""
    mended = {
        cell: own
        for cell, own in ours.items()
        if cell in layer
        and own.confidence > _UNSURE_CONFIDENCE
        and SequenceMatcher(None, _plain(layer[cell].text).lower(), _plain(own.text).lower()).ratio()
        < _GARBLED_SIMILARITY
        and _can_read(layer[cell].text)
    }
    _log.debug("%d cell(s) of the text layer are not what is shown, and fall back to OCR", len(mended))
    return mended


def _plain(text: str) -> str:
    """Without what print leaves in doubt, or a scanner does not record."""
    return unicodedata.normalize("NFKC", text).translate(_ALIKE)


def _can_read(text: str) -> bool:
    """Whether PP-OCR knows all of its letters and digits. WideRead alone is not good enough to overrule a layer."""
    return text.isascii() or all(char in _alphabet() for char in _plain(text) if char.isalnum())


@cache
def _alphabet() -> frozenset[str]:
    return frozenset(ModelFile.open("ppocr").settings["alphabet"])
