"""Reads a table's cells. QuickRead takes every line, and PP-OCR those that QuickRead is unsure of."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from edgetab.core.crop import Survey
from edgetab.core.structure import Layout
from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN
from edgetab.networks.readers.ctc import Reading
from edgetab.pipeline.text.joining import join_lines
from edgetab.pipeline.text.lines import OUTSIDE, Line, cut_passages
from edgetab.table import Word

type ReadLines = Callable[[Sequence[Line]], list[Reading]]
SURE = 0.85
# What QuickRead gets wrong without knowing it: a letter among digits, a comma for a point, a bit of rule.
_SUSPECT = re.compile(rf"{UNKNOWN}|\d[SOolI]\b|\b[SOolI]\.?\d|^[lI]$|[_|]$|\d,\d\d?\b")
_MINUS = re.compile(r"(?<![\w%)\]])[–−](?=[$€£]?\.?\d)|^[–−] (?=\.?\d)")
_LEADER = re.compile(r"(?<=\S) ?(?:[.·…] ?){4,}$")
_PLAIN = str.maketrans({raised: plain for plain, raised in SUPERSCRIPTS.items()} | dict.fromkeys("–—−", "-"))


@dataclass(frozen=True)
class CellTexts:
    readings: dict[int, Reading]  # by cell index; a cell without text is absent
    outside: list[Word]  # in the survey's pixels


def read_cells(picture: Survey, layout: Layout, read: ReadLines, only: set[int] | None = None) -> CellTexts:
    passages = cut_passages(picture, layout, only)
    upright = _read_each([passage.candidates[0] for passage in passages], read)
    doubted = [n for n, passage in enumerate(passages) if len(passage.candidates) > 1 and _is_doubtful(upright[n])]
    turned = iter(_read_each([lines for n in doubted for lines in passages[n].candidates[1:]], read))
    for n in doubted:
        # The upright reading has a head start, since a turned one can pass for a short word.
        if _merit(best := max(islice(turned, len(passages[n].candidates) - 1), key=_merit)) > 1.5 * _merit(upright[n]):
            upright[n] = best
    texts = CellTexts({}, [])
    for passage, readings in zip(passages, upright, strict=True):
        lines = [_LEADER.sub("", _MINUS.sub("-", reading.text)) for reading in readings]
        if passage.cell == OUTSIDE:
            texts.outside.extend(
                Word(line.box, text) for line, text in zip(passage.candidates[0], lines, strict=True) if text
            )
        else:
            texts.readings[passage.cell] = Reading(join_lines(lines), min(reading.confidence for reading in readings))
    return texts


def legibility(readings: list[Reading]) -> float:
    """From 0 to 1: how surely some lines read."""
    return _merit(readings) / (sum(len(reading.text) for reading in readings) + 4)


def cascade(quick: ReadLines, thorough: ReadLines) -> ReadLines:
    def read(lines: Sequence[Line]) -> list[Reading]:
        readings = quick(lines)
        unsure = [n for n, (text, confidence) in enumerate(readings) if confidence < SURE or _SUSPECT.search(text)]
        for n, second in zip(unsure, thorough([lines[n] for n in unsure]) if unsure else [], strict=True):
            readings[n] = _reconcile(readings[n], second)
        return readings

    return read


def _read_each(passages: list[list[Line]], read: ReadLines) -> list[list[Reading]]:
    results = iter(read([line for lines in passages for line in lines]))
    return [list(islice(results, len(lines))) for lines in passages]


def _is_doubtful(readings: list[Reading]) -> bool:
    """Turned text, read upright, comes out as scraps of a letter or two."""
    return any(confidence < 0.9 or len(text) < 2 for text, confidence in readings)


def _merit(readings: list[Reading]) -> float:
    """How much text a way of reading explains, and how surely. One letter alone explains little."""
    letters = (sum(char.isalnum() * (1 + (char > "\u2e80")) for char in reading.text) for reading in readings)
    return sum(max(count - 0.6, 0) * reading.confidence for count, reading in zip(letters, readings, strict=True))


def _reconcile(quick: Reading, thorough: Reading) -> Reading:
    """The surer reader's characters, with the spaces of both, and QuickRead's dashes and superscripts."""
    if not thorough.text:
        return Reading(quick.text, quick.confidence * (UNKNOWN not in quick.text))
    trust = 0 if UNKNOWN in quick.text else quick.confidence * (0.6 if _SUSPECT.search(quick.text) else 1)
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
