"""Puts the words of one cell in reading order."""

import re
from itertools import groupby
from statistics import mode

from edgetab.core.results import Word
from edgetab.core.symbols import RIGHT_TO_LEFT
from edgetab.core.types import Box
from edgetab.pipeline.text.joining import join_lines, join_words

_LATIN = re.compile("[A-Za-z]")
_TURNED_ASPECT, _SHORT_WORD_LETTERS = 1.3, 3  # a longer word this much taller than wide is turned
_LINE_OVERLAP_SHARE = 0.45  # of the shorter word's height


def in_reading_order(found: list[tuple[Word, int]]) -> str:
    """Each word comes with the quarter turns that would set it upright."""
    if len(found) == 1:
        return found[0][0].text
    turns = mode(turns for _, turns in found)
    words = [Word(_turned(word.bbox, turns), word.text) for word, _ in found]
    is_tall = [
        y1 - y0 > _TURNED_ASPECT * (x1 - x0) for (x0, y0, x1, y1), text in words if len(text) > _SHORT_WORD_LETTERS
    ]
    if is_tall and all(is_tall):  # turned text in plain boxes, whose order only its source knows
        return join_words(word.text for word in words)
    return join_lines(join_words(_line_order(line)) for line in _by_line(words))


def as_lines(words: list[Word]) -> list[Word]:
    """Upright words as lines, from the top down."""
    return [Word(_hull(line), join_words(_line_order(line))) for line in _by_line(words)]


def _by_line(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.bbox[1] + word.bbox[3]):
        if lines and any(_share_a_line(word.bbox, other.bbox) for other in lines[-1]):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _hull(words: list[Word]) -> Box:
    x0, y0, x1, y1 = zip(*(word.bbox for word in words), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _turned(box: Box, turns: int) -> Box:
    for _ in range(turns):
        box = box[1], -box[2], box[3], -box[0]
    return box


def _share_a_line(a: Box, b: Box) -> bool:
    return min(a[3], b[3]) - max(a[1], b[1]) >= _LINE_OVERLAP_SHARE * min(a[3] - a[1], b[3] - b[1])


def _line_order(line: list[Word]) -> list[str]:
    """A line runs the way that most of its letters do, and a phrase within it in another script runs its own way."""
    texts = [word.text for word in sorted(line, key=lambda word: word.bbox[0] + word.bbox[2])]
    if not (leftward := len(RIGHT_TO_LEFT.findall(whole := "".join(texts)))):
        return texts
    texts, other = (texts[::-1], _LATIN) if leftward > len(_LATIN.findall(whole)) else (texts, RIGHT_TO_LEFT)
    phrases = groupby(texts, lambda text: bool(other.search(text)))
    return [text for is_other, phrase in phrases for text in list(phrase)[:: -1 if is_other else 1]]
