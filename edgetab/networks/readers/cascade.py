"""QuickRead takes every line, WideRead those in doubt, FullRead those in other scripts, and PP-OCR what is left."""

import logging
import re
from collections.abc import Sequence

from edgetab.core.font_size import CRISP_FONT_PX
from edgetab.core.line_crops import LineCrop
from edgetab.core.symbols import UNKNOWN
from edgetab.networks.readers import Found, ReadLines, read_some
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.readers.other_scripts import WIDE_ONLY, WORD, in_full_scripts, in_wide_scripts
from edgetab.networks.readers.reconcile import SUSPECT, agree, likelier, reconcile

_GREEK_WORD = re.compile(r"[α-ω]\w*[α-ω]")  # QuickRead knows a few Greek letters, as symbols
_AMBIGUOUS = re.compile(r"\bI[a-z]|^[*•]$")  # Ibs or lbs, * or •: the two small readers err alike
_REPEATED = 0.7  # the confidence at which WideRead confirms QuickRead
_log = logging.getLogger(__name__)


def cascade(
    lines: Sequence[LineCrop], quick: ReadLines, wide: ReadLines, full: ReadLines, thorough: ReadLines, accepted: float
) -> list[Reading]:
    """`accepted` is the confidence at which a reading needs no second opinion."""
    first = dict(enumerate(quick(lines)))
    doubtful = [n for n, (text, confidence) in first.items() if confidence < accepted or SUSPECT.search(text)]
    worded = [n for n, (text, _) in first.items() if _has_letters(text)]
    declined = [n for n in worded if UNKNOWN in first[n].text or _GREEK_WORD.search(first[n].text)]
    second = read_some(wide, lines, {*doubtful, *declined})
    third = read_some(full, lines, (n for n, (text, _) in second.items() if UNKNOWN in text))
    usable = _usable(first, second, lines, accepted)
    settled = (
        {n: reading for n, reading in usable.items() if _is_beyond_doubt(first[n], reading, accepted)}
        | in_wide_scripts({n: second[n] for n in declined}, wide, lines, worded)
        | in_full_scripts(third, full, lines, {*worded, *doubtful})
    )
    if left := [n for n in doubtful if n not in settled]:
        _log.debug("%d of %d lines fall back to PP-OCR", len(left), len(lines))
    for n, last in read_some(thorough, lines, left).items():
        best = reconcile(first[n], last)
        if n in third and set(third[n].text.split()) == {UNKNOWN}:  # PP-OCR would not own up to an unknown script
            best = Reading(best.text, min(best.confidence, 1 - third[n].confidence))
        settled[n] = likelier(best, usable[n]) if n in usable else best
    return list((first | settled).values())


def _has_letters(text: str) -> bool:
    return UNKNOWN in text or any(map(str.isalpha, text))


def _usable(quick: Found, wide: Found, lines: Sequence[LineCrop], accepted: float) -> Found:
    """WideRead's readings that may stand in a Latin table. One that repeats QuickRead's gains confidence."""
    is_foreign = any(UNKNOWN in text and confidence >= accepted for text, confidence in wide.values())
    usable = {}
    for n, (text, confidence) in wide.items():
        is_new = UNKNOWN in quick[n].text and not text.isascii()
        is_too_small = lines[n].em < CRISP_FONT_PX and not is_new  # there it drops points
        may_be_han = is_foreign and UNKNOWN in quick[n].text and not WORD.search(text)  # 口 looks like ☐
        if text and not (UNKNOWN in text or WIDE_ONLY.search(text) or is_too_small or may_be_han):
            is_repeated = confidence >= _REPEATED and agree(text, quick[n].text)
            usable[n] = Reading(quick[n].text, max(confidence, accepted)) if is_repeated else wide[n]
    return usable


def _is_beyond_doubt(quick: Reading, wide: Reading, accepted: float) -> bool:
    """Whether PP-OCR can be spared. A figure needs both small readers' word, but a sign that QuickRead lacks cannot."""
    if wide.confidence < accepted or _AMBIGUOUS.search(wide.text):
        return False
    if _has_letters(wide.text):
        return not SUSPECT.search(wide.text) and not (UNKNOWN in quick.text and wide.text.isascii())  # ł may pass for l
    return wide.text == quick.text or (len(wide.text) == 1 and not wide.text.isascii())
