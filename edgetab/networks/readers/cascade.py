"""QuickRead takes every line, and PP-OCR those on which QuickRead's confidence is low."""

import logging
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from edgetab.core.line_crops import LineCrop
from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN
from edgetab.networks.readers.ctc import Reading

type ReadLines = Callable[[Sequence[LineCrop]], list[Reading]]
# What QuickRead gets wrong without knowing it: a letter among digits, a comma for a point, a bit of rule.
_SUSPECT = re.compile(rf"{UNKNOWN}|\d[SOolI]\b|\b[SOolI]\.?\d|^[lI]$|[_|]$|\d,\d\d?\b")
_PLAIN = str.maketrans({raised: plain for plain, raised in SUPERSCRIPTS.items()} | dict.fromkeys("–—−", "-"))
_SUSPECT_WEIGHT = 0.6  # on QuickRead's confidence
_log = logging.getLogger(__name__)


class Readers(NamedTuple):
    quick: ReadLines
    thorough: ReadLines
    best: ReadLines  # the one for a table's text


def cascade(
    lines: Sequence[LineCrop], quick: ReadLines, thorough: ReadLines, accepted_confidence: float
) -> list[Reading]:
    readings = quick(lines)
    uncertain = [
        n for n, (text, confidence) in enumerate(readings) if confidence < accepted_confidence or _SUSPECT.search(text)
    ]
    if uncertain:
        _log.debug("%d of %d lines fall back to the second reader", len(uncertain), len(lines))
        for n, second in zip(uncertain, thorough([lines[n] for n in uncertain]), strict=True):
            readings[n] = _reconcile(readings[n], second)
    return readings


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
