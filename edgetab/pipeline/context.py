"""A table's caption and notes. The page network marks them roughly, and their lines and labels say where they end."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from edgetab.core.results import Word
from edgetab.core.types import Array
from edgetab.core.view import corners
from edgetab.core.words import Words
from edgetab.networks.readers import Readers
from edgetab.pipeline.bands import Band
from edgetab.pipeline.join.breaks import CAPTION
from edgetab.pipeline.records import CellTexts
from edgetab.pipeline.text.block import Block
from edgetab.pipeline.text.joining import join_lines
from edgetab.pipeline.text.ordering import as_lines

_LINE_GAP_EMS = 1.1  # the most between two lines of a paragraph
_FULL_LINE_EMS = 8  # a line that ends further from the margin ends its paragraph
_NOTE_START = re.compile(r"[*†‡§¶#¹²³⁴-⁹]|\(?(?:\d{1,2}|[a-z])[).]? (?=[A-Z])|(?!https?)[^\W\d]+\.? ?[:：]")
NOTE_LABEL = re.compile(
    r"[*†‡]|(?:sources?|not(?:es?|as?)|quellen?|fuentes?|fontes?|来源|注|出典) ?[:：]", re.IGNORECASE
)
_SENTENCE = re.compile(r" [a-z]{2}")  # goes on after a label, as in "Table 3 shows"

type Lines = list[Word]


class _Context(NamedTuple):
    title_above: Lines
    title_below: Lines
    notes: list[Lines]

    @property
    def by_band(self) -> tuple[Lines, Lines]:
        return self.title_above, [*self.title_below, *chain(*self.notes)]


def with_context(texts: CellTexts, bands: list[Band], em: float, readers: Readers) -> CellTexts:
    """Their text comes from where the table's did."""
    if not bands:
        return texts
    layer = texts.layer
    words = _read(bands, em, readers) if layer is None else [_in_band(layer, band) for band in bands]
    context = _find_context(words, bands, em)
    outside = texts.outside
    for band, some, lines in zip(bands, words, context.by_band, strict=True):
        own = some.take(np.flatnonzero(_lie_in(some.quads.mean(1), _boxes(lines))))
        is_read_again = _lie_in(band.view.from_caller(corners(_boxes(outside)).mean(1)), _boxes(lines))
        outside = [word for word, is_old in zip(outside, is_read_again, strict=True) if not is_old]
        outside += own._replace(quads=band.view.to_caller(own.quads)).with_boxes()
    caption = _text(context.title_below or context.title_above) or None
    return replace(texts, outside=outside, caption=caption, notes=list(map(_text, context.notes)))


def _in_band(layer: Words, band: Band) -> Words:
    words = layer.seen_in(band.view)
    return words.take(np.flatnonzero(_lie_in(words.quads.mean(1), band.box[None])))


def _read(bands: list[Band], em: float, readers: Readers) -> list[Words]:
    """The slower readers are spent only on the lines that are marked, or that turn out to be the table's."""
    blocks = [Block(band.view, band.box, em, readers) for band in bands]
    for block, band in zip(blocks, bands, strict=True):
        block.read_well(_are_marked(block.boxes, np.vstack([band.captions, band.notes])))
    while True:
        words = [block.words for block in blocks]
        chosen = map(_boxes, _find_context(words, bands, em).by_band)
        changes = [block.read_well(_are_marked(block.boxes, own)) for block, own in zip(blocks, chosen, strict=True)]
        if not any(changes):
            return words


def _find_context(words: list[Words], bands: list[Band], em: float) -> _Context:
    above, below = (as_lines(some.with_boxes()) for some in words)
    title = _title_above(above, bands[0], em)
    return _Context(title, *_title_and_notes_below(below, bands[1], title, em))


def _title_above(lines: Lines, band: Band, em: float) -> Lines:
    """From the nearest label down or, if there is none, the marked lines that end at the table."""
    first = len(lines)
    for n in reversed(range(len(lines))):
        is_marked = _is_marked(lines[n], band.captions)
        if starts_with_label(lines[n].text, may_be_sentence=is_marked):
            paragraph = next(_paragraphs(lines[n:], em))
            is_ours = band.box[3] - paragraph[-1].bbox[3] < band.room - (band.box[3] - paragraph[0].bbox[1]) + em
            return lines[n:] if is_ours else lines[max(first, n + len(paragraph)) :]
        if is_marked and first == n + 1:
            first = n
        elif n and not is_marked and lines[n].bbox[1] - lines[n - 1].bbox[3] > 2 * _LINE_GAP_EMS * em:
            break
    return lines[first:]


def _title_and_notes_below(lines: Lines, band: Band, title: Lines, em: float) -> tuple[Lines, list[Lines]]:
    """A title here must have more to show than the one above: a label, or that there is none above."""
    found, notes, end = list[Word](), list[Lines](), band.box[1]
    for paragraph in _paragraphs(lines, em):
        start, best = paragraph[0], found or title
        is_nearer = start.bbox[1] - end + em < band.box[1] + band.room - paragraph[-1].bbox[3]
        if starts_with_label(start.text):
            if not is_nearer or (best and starts_with_label(best[0].text, may_be_sentence=True)):
                break
            found = paragraph
        elif _is_marked(start, band.notes) or (_NOTE_START if notes else NOTE_LABEL).match(start.text):
            notes.append(paragraph)
        elif _is_marked(start, band.captions) and is_nearer and not best:
            found = paragraph
        else:
            break
        end = paragraph[-1].bbox[3]
    return found, notes


def _paragraphs(lines: Lines, em: float) -> Iterator[Lines]:
    margin, paragraph = _boxes(lines)[:, 2].max(initial=0), lines[:1]
    for last, line in pairwise(lines):
        is_apart = line.bbox[1] - last.bbox[3] > _LINE_GAP_EMS * em
        is_short = last.bbox[2] < margin - _FULL_LINE_EMS * em and not CAPTION.fullmatch(last.text.rstrip(".:"))
        if is_apart or is_short or _NOTE_START.match(line.text) or starts_with_label(line.text):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def starts_with_label(text: str, may_be_sentence: bool = False) -> bool:
    label = CAPTION.match(text)
    return label is not None and (may_be_sentence or not _SENTENCE.match(text, label.end()))


def _is_marked(line: Word, blocks: Array) -> bool:
    return bool(_are_marked(_boxes([line]), blocks)[0])


def _are_marked(lines: Array, blocks: Array) -> Array:
    """Whether any of the blocks lies across the middle of each line."""
    left, right, middle = lines[:, :1], lines[:, 2:3], lines[:, 1::2].mean(1, keepdims=True)
    x0, y0, x1, y1 = blocks.T
    return np.asarray(((x0 < right) & (x1 > left) & (y0 < middle) & (y1 > middle)).any(1))


def _boxes(words: list[Word]) -> Array:
    return np.reshape([word.bbox for word in words], (-1, 4))


def _lie_in(points: Array, boxes: Array) -> Array:
    return np.asarray(((points[:, None] >= boxes[:, :2]) & (points[:, None] <= boxes[:, 2:])).all(2).any(1))


def _text(lines: Lines) -> str:
    return join_lines(line.text for line in lines)
