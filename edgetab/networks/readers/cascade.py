"""QuickRead takes every line, WideRead those with letters that it lacks, and PP-OCR those that are still in doubt."""

import logging
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from edgetab.core.font_size import CRISP_FONT_PX
from edgetab.core.line_crops import LineCrop, with_least_em
from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.readers.scripts import in_their_scripts

type ReadLines = Callable[[Sequence[LineCrop]], list[Reading]]
# What QuickRead gets wrong without knowing it: a letter among digits, a comma for a point, a bit of rule.
_SUSPECT = re.compile(rf"{UNKNOWN}|\d[SOolI]\b|\b[SOolI]\.?\d|^[lI]$|[_|]$|\d,\d\d?\b")
_PLAIN = str.maketrans({raised: plain for plain, raised in SUPERSCRIPTS.items()} | dict.fromkeys("–—−", "-"))
_WIDE_ONLY = re.compile("[\u0400-\u04ffẠ-ỹΆ-ΐά-ΰςϊ-ώ]")  # PP-OCR lacks Cyrillic, and most Vietnamese and Greek accents
_GREEK_WORD = re.compile(r"[α-ω]\w*[α-ω]")  # QuickRead knows a few Greek letters, as symbols
_WORD = re.compile(r"[^\W\d]{2}")  # a lone letter may be a character: 月 looks like Я
_LIKELY, _SURE = 0.3, 0.55  # confidences
_WIDE_EM_SHARE = 1.1
_COMMON_SHARE = 0.1  # of the lines with words
_SUSPECT_WEIGHT = 0.6  # on QuickRead's confidence
_log = logging.getLogger(__name__)


class Readers(NamedTuple):
    quick: ReadLines
    thorough: ReadLines
    best: ReadLines  # the one for a table's text


def cascade(
    lines: Sequence[LineCrop], quick: ReadLines, wide: ReadLines, thorough: ReadLines, accepted_confidence: float
) -> list[Reading]:
    readings = quick(lines)
    settled = _read_widely(lines, readings, wide, accepted_confidence)
    uncertain = [
        n
        for n, (text, confidence) in enumerate(readings)
        if n not in settled and (confidence < accepted_confidence or _SUSPECT.search(text))
    ]
    settled |= _confirmed({n: readings[n] for n in uncertain}, lines, wide, accepted_confidence)
    if uncertain := [n for n in uncertain if n not in settled]:
        _log.debug("%d of %d lines fall back to the second reader", len(uncertain), len(lines))
        for n, second in zip(uncertain, thorough([lines[n] for n in uncertain]), strict=True):
            readings[n] = _reconcile(readings[n], second)
    return [settled.get(n, reading) for n, reading in enumerate(readings)]


def _confirmed(
    quick: dict[int, Reading], lines: Sequence[LineCrop], wide: ReadLines, accepted_confidence: float
) -> dict[int, Reading]:
    """QuickRead's figures that WideRead repeats with confidence. In small print, and on I and l, the two err alike."""
    figures = [n for n, (text, _) in quick.items() if lines[n].em >= CRISP_FONT_PX and not _has_letters(text)]
    if not figures:
        return {}
    return {
        n: Reading(quick[n].text, max(quick[n].confidence, confidence))
        for n, (text, confidence) in zip(figures, wide([lines[n] for n in figures]), strict=True)
        if confidence >= accepted_confidence and text.translate(_PLAIN) == quick[n].text.translate(_PLAIN)
    }


def _has_letters(text: str) -> bool:
    return UNKNOWN in text or any(map(str.isalpha, text))


def _read_widely(
    lines: Sequence[LineCrop], quick: list[Reading], wide: ReadLines, accepted_confidence: float
) -> dict[int, Reading]:
    """By index, the lines for which WideRead's reading stands.

    Where many have letters that only it knows, it reads all the words, since QuickRead takes Сахар for Latin.
    """
    worded = [n for n, (text, _) in enumerate(quick) if _has_letters(text)]
    if not (declined := [n for n in worded if UNKNOWN in quick[n].text or _GREEK_WORD.search(quick[n].text)]):
        return {}
    # Cyrillic has few tall letters, so its font is measured too small, and its words would seem capitals.
    sized = dict(zip(worded, with_least_em([lines[n] for n in worded], _WIDE_EM_SHARE), strict=True))

    def read(indices: list[int]) -> dict[int, Reading]:
        return dict(zip(indices, wide([sized[n] for n in indices]), strict=True))

    found = read(declined)
    own = {
        n
        for n, (text, confidence) in found.items()
        if UNKNOWN not in text and confidence > _LIKELY and _WIDE_ONLY.search(text) and _WORD.search(text)
    }
    if is_common := len(own) > max(_COMMON_SHARE * len(worded), 1):
        _log.debug("%d of %d lines are Cyrillic, Greek or Vietnamese", len(own), len(worded))
        found |= read([n for n in worded if n not in found])
    texts = in_their_scripts([reading.text for reading in found.values()])
    has_unknown = any(UNKNOWN in text for text in texts)  # so a lone sign may be a character: 口 looks like ☐

    def stands(n: int, text: str, confidence: float) -> bool:
        if UNKNOWN in text or text.isascii():
            return False
        if any(char.isalpha() and not char.isascii() for char in text):
            return is_common or (n in own and confidence >= _SURE)
        return not has_unknown and UNKNOWN in quick[n].text and confidence >= accepted_confidence

    readings = {n: found[n]._replace(text=text) for n, text in zip(found, texts, strict=True)}
    return {n: reading for n, reading in readings.items() if stands(n, *reading)}


def _reconcile(quick: Reading, thorough: Reading) -> Reading:
    """The more confident reader's characters, with the spaces of both, and QuickRead's dashes and superscripts."""
    if not thorough.text:
        return Reading(quick.text, quick.confidence * (UNKNOWN not in quick.text))
    trust = 0 if UNKNOWN in quick.text else quick.confidence * (_SUSPECT_WEIGHT if _SUSPECT.search(quick.text) else 1)
    is_ours = trust > max(thorough.confidence, 0)
    ours, theirs = (re.findall(r" ?\S", reading.text) for reading in (quick, thorough))
    a, b = ([char[-1].translate(_PLAIN) for char in chars] for chars in (ours, theirs))
    text = ""
    for kind, start, end, other_start, other_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        own, other = "".join(ours[start:end]), "".join(theirs[other_start:other_end])
        is_dropped_mark = kind == "delete" and not any(char.isalnum() or char == UNKNOWN for char in own)
        if kind == "replace" and own[0] == " ":
            other = f" {other.lstrip()}"
        if kind == "equal":
            pairs = zip(ours[start:end], theirs[other_start:other_end], strict=True)
            own = "".join(their if their[0] == " " and their[1].isalpha() else our for our, their in pairs)
        text += own if kind == "equal" or is_dropped_mark or is_ours else other
    return Reading(text.strip(), quick.confidence if is_ours else thorough.confidence)
