"""A PDF page's text layer, as words in points from the top left of the page as it is shown."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import groupby, pairwise, repeat
from typing import Any

import numpy as np

from edgetab.core.symbols import RIGHT_TO_LEFT
from edgetab.core.types import Array, Box
from edgetab.core.unicode import well_formed
from edgetab.core.view import corners
from edgetab.core.words import LayerWords, Words
from edgetab.io.layer.annotations import CheckBox
from edgetab.io.layer.calls import LOCK
from edgetab.io.layer.contents import Contents, switched_off
from edgetab.io.layer.gaps import with_gaps_filled
from edgetab.io.layer.letters import Letters, group_boxes, read_letters, touching_pairs
from edgetab.io.layer.superscripts import with_superscripts
from edgetab.io.layer.typed_rules import find_leaders, find_rules
from edgetab.io.layer.visibility import Visibility

_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures, and Arabic's joined shapes
_OVERPRINT_PT = 1.0
_OVERPRINT_WORDS = 8  # how many earlier printings of a word are compared
_log = logging.getLogger(__name__)


class TextLayer:
    """Nothing is read until it is asked for, since most pages have no table."""

    def __init__(self, page: Any, contents: Contents, visibility: Visibility, check_boxes: list[CheckBox]) -> None:
        self._page, self._contents, self._visibility = page, contents, visibility
        self._tick_boxes = contents.as_shown(np.reshape([box.rect for box in check_boxes], (-1, 4)))
        self._ticks = ["☑" if box.is_checked else "☐" for box in check_boxes]

    @cached_property
    def all_words(self) -> Words:
        """The whole page's, shown or not."""
        return _words(self._letters)

    def words_in(self, area: Box) -> LayerWords:
        """The words that reach into an area, parted by whether they are shown."""
        with LOCK:
            shown, hidden = self._by_visibility(area)
        if self._ticks and len(shown):  # a tick's own glyph is some letter of a symbol font
            is_tick = np.zeros(len(shown), bool)
            is_tick[touching_pairs(np.tile(corners(shown.boxes).mean(1), 2), self._tick_boxes)[0]] = True
            shown = shown.take(~is_tick)
        (shown, rules), (hidden, _) = _without_lines(shown), _without_lines(hidden)
        ticks = Words(corners(self._tick_boxes), self._ticks)
        return LayerWords(_words(with_superscripts(with_gaps_filled(shown))).plus(ticks), _words(hidden), _words(rules))

    @cached_property
    def _letters(self) -> Letters:
        with LOCK:
            return read_letters(self._page, self._contents)

    def _by_visibility(self, area: Box) -> tuple[Letters, Letters]:
        """PDFium omits a letter that lies on its twin, so text that overlaps hidden text is read again without it."""
        letters, shown, hidden = _words_reaching(self._letters, area), [], []
        with ExitStack() as stack:
            while True:
                is_shown, is_overlaid = self._visibility.judge(letters)
                settled = np.unique(letters.objects[is_overlaid])
                is_settled = np.isin(letters.objects, settled) | (not len(settled))
                shown.append(letters.take(is_settled & is_shown))
                hidden.append(letters.take(is_settled & ~is_shown))
                if not len(settled):
                    return Letters.concatenate(shown), Letters.concatenate(hidden)
                stack.enter_context(switched_off(self._contents.handles[settled]))
                letters = _words_reaching(read_letters(self._page, self._contents), area)


def _words_reaching(letters: Letters, area: Box) -> Letters:
    is_inside = ((letters.boxes[:, 2:] >= area[:2]) & (letters.boxes[:, :2] <= area[2:])).all(1)
    word = (~letters.is_joined).cumsum()
    return letters.take(np.bincount(word, is_inside)[word] > 0)


def _without_lines(letters: Letters) -> tuple[Letters, Letters]:
    """The text less its leaders and typed rules, and those rules."""
    if not len(letters):
        return letters, letters
    if (is_rule := find_rules(letters)).any():
        _log.debug("%d characters in the text layer are typed rules", is_rule.sum())
    return letters.take(~is_rule & ~find_leaders(letters)), letters.take(is_rule)


def _words(letters: Letters) -> Words:
    if not len(letters):
        return Words(np.empty((0, 4, 2)), [])
    starts, text = letters.word_starts, letters.text
    boxes = group_boxes(letters.boxes, starts)
    texts = [
        word if (word := text[start:end]).isascii() else _logical_order(word, letters.boxes[start:end])
        for start, end in pairwise([*starts.tolist(), len(letters)])
    ]
    quads = corners(boxes)[np.arange(len(texts))[:, None], (letters.turns[starts, None] + np.arange(4)) % 4]
    return Words(quads, texts).take(_printed_once(texts, boxes))


def _printed_once(texts: list[str], boxes: Array) -> Iterator[int]:
    """The words' indices, less the second printing by which some programs make bold type."""
    seen: dict[str, list[list[float]]] = defaultdict(list)
    for index, (word, corner) in enumerate(zip(texts, boxes[:, :2].tolist(), strict=True)):
        if min(map(math.dist, seen[word][-_OVERPRINT_WORDS:], repeat(corner)), default=math.inf) > _OVERPRINT_PT:
            seen[word].append(corner)
            yield index


def _logical_order(word: str, boxes: Array) -> str:
    """A PDF may store right-to-left text in either order, so that goes by where each letter stands."""
    if RIGHT_TO_LEFT.search(word):
        # The letters of a ligature share a box. They come backwards if PDFium has reversed the word.
        middles = boxes[:, 0] + boxes[:, 2]
        shown = [
            word[n] for n in np.lexsort((np.arange(len(word)) * (1 if middles[0] < middles[-1] else -1), -middles))
        ]
        parts = groupby(shown, lambda letter: unicodedata.bidirectional(letter) in ("L", "EN", "AN", "CS", "ET"))
        word = "".join("".join(part)[:: -1 if runs_rightwards else 1] for runs_rightwards, part in parts)
    word = well_formed(word)  # PDFium may give a letter as two halves
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), word)
