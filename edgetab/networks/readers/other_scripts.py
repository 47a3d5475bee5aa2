"""Finds the lines in scripts that PP-OCR lacks, for which WideRead's or FullRead's reading stands."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mode

from edgetab.core.line_crops import LineCrop
from edgetab.core.symbols import UNKNOWN
from edgetab.networks.readers import Found, ReadLines, read_some
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.readers.scripts import in_their_scripts

WIDE_ONLY = re.compile("[\u0400-\u04ffẠ-ỹΆ-ΐά-ΰςϊ-ώ]")  # Cyrillic, and most Vietnamese and Greek accents
_FULL_ONLY = {
    "Arabic": re.compile("[\u0600-\u06ff]"),
    "Devanagari": re.compile("[\u0900-\u097f]"),
    "Hebrew": re.compile("[\u0590-\u05ff]"),
    "Korean": re.compile("[\u3130-\u318f\uac00-\ud7a3]"),
    "Thai": re.compile("[\u0e00-\u0e7f]"),
}
WORD = re.compile(r"[^\W\d]{2}")  # a lone letter may be a character: 月 looks like Я
_LIKELY, _SURE = 0.3, 0.55  # confidences
_COMMON_SHARE = 0.1  # of the lines with words
_FONT_FACTORS, _SAMPLE_LINES = (0.85, 1.0, 1.2, 1.4), 12
_log = logging.getLogger(__name__)


def in_wide_scripts(found: Found, wide: ReadLines, lines: Sequence[LineCrop], worded: list[int]) -> Found:
    """Where many lines have letters that only WideRead knows, it reads all words: QuickRead takes Сахар for Latin."""
    own = [
        n
        for n, (text, confidence) in found.items()
        if UNKNOWN not in text and confidence > _LIKELY and WIDE_ONLY.search(text) and WORD.search(text)
    ]
    if is_common := len(own) > max(_COMMON_SHARE * len(worded), 1):
        _log.debug("%d of %d lines are Cyrillic, Greek or Vietnamese", len(own), len(worded))
        found = read_some(wide, _at_best_size(wide, lines, own), worded)
    texts = in_their_scripts([reading.text for reading in found.values()])
    return {
        n: Reading(text, confidence)
        for (n, (_, confidence)), text in zip(found.items(), texts, strict=True)
        if UNKNOWN not in text and any(char.isalpha() and not char.isascii() for char in text)
        if is_common or (n in own and confidence >= _SURE)
    }


def in_full_scripts(found: Found, full: ReadLines, lines: Sequence[LineCrop], unsure: set[int]) -> Found:
    """Where most of what WideRead lacks is in one of FullRead's own scripts, it reads every `unsure` line."""
    scripts = {n: _full_script(text) for n, (text, _) in found.items()}
    if (script := mode([*filter(None, scripts.values())] or [None])) is not None:
        own = [n for n in found if scripts[n] == script]
        if len(own) > max(len(found) / 2, _COMMON_SHARE * len(unsure), 1):
            _log.debug("%d of %d lines are in %s script", len(own), len(lines), script)
            found = read_some(full, _at_best_size(full, lines, own), unsure)
            return {
                n: Reading(text, confidence * (UNKNOWN not in text))
                for n, (text, confidence) in found.items()
                if _FULL_ONLY[script].search(text)
            }
    return {n: reading for n, reading in found.items() if scripts[n] and reading.confidence >= _SURE}


def _full_script(text: str) -> str | None:
    """The one that has most of its letters, and at least two. What cannot be read comes out as a mixture."""
    least = max(sum(map(str.isalpha, text)) / 2, 1)
    return next((name for name, letters in _FULL_ONLY.items() if len(letters.findall(text)) > least), None)


def _at_best_size(read: ReadLines, lines: Sequence[LineCrop], own: list[int]) -> list[LineCrop]:
    """With the size of font at which a few of them read best. It was measured as if the letters were Latin."""

    def resized(some: Iterable[LineCrop], factor: float) -> list[LineCrop]:
        return [replace(line, em=factor * line.em) for line in some]

    sample = [lines[n] for n in own[:: len(own) // _SAMPLE_LINES + 1]]
    return resized(lines, max(_FONT_FACTORS, key=lambda f: sum(sure for _, sure in read(resized(sample, f)))))
