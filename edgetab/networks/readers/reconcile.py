"""Makes one reading of two readers'."""

import re
from difflib import SequenceMatcher

from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN
from edgetab.networks.readers.ctc import Reading

# What QuickRead gets wrong without knowing it: a letter among digits, a comma for a point, a bit of rule.
SUSPECT = re.compile(rf"{UNKNOWN}|\d[SOolI]\b|\b[SOolI]\.?\d|^[lI]$|[_|]$|\d,\d\d?\b")
_PLAIN = str.maketrans({raised: plain for plain, raised in SUPERSCRIPTS.items()} | dict.fromkeys("–—−", "-"))
_SUSPECT_WEIGHT = 0.6  # on QuickRead's confidence


def reconcile(quick: Reading, thorough: Reading) -> Reading:
    """The more confident reader's characters, with the spaces of both, and QuickRead's dashes and superscripts."""
    if not thorough.text:
        return Reading(quick.text, quick.confidence * (UNKNOWN not in quick.text))
    trust = 0 if UNKNOWN in quick.text else quick.confidence * (_SUSPECT_WEIGHT if SUSPECT.search(quick.text) else 1)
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


def agree(text: str, other: str) -> bool:
    """But for what print leaves in doubt: spaces, dashes and raised digits."""
    return text.translate(_PLAIN).replace(" ", "") == other.translate(_PLAIN).replace(" ", "")


def likelier(first: Reading, second: Reading) -> Reading:
    """The more confident. If the other says something else, its odds count against this one's."""
    best, other = sorted((first, second), key=lambda reading: -reading.confidence)
    if agree(first.text, second.text):
        return Reading(first.text, best.confidence)
    if other.confidence <= 0.5:
        return best
    ours, theirs = best.confidence * (1 - other.confidence), other.confidence * (1 - best.confidence)
    return Reading(best.text, ours / (ours + theirs) if theirs else best.confidence)
