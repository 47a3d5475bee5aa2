"""Sizes a table's rows and columns, and places each line of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array
from training.render.content import Content, Place
from training.render.faces import Face, face
from training.render.style import Style

_NUMBER = re.compile(r"[\s$€£(<>≤≥±+\-−–—]*[\d.,]+")


class Run(NamedTuple):
    text: str
    x: int
    y: int
    is_turned: bool = False


@dataclass(frozen=True)
class Plan:
    """Lists hold one entry for each cell, in reading order."""

    content: Content
    style: Style
    places: list[Place]
    faces: list[Face]
    lines: list[list[list[Run]]]  # a cell's lines; a line has several runs if it is justified
    xs: list[int]
    ys: list[int]
    sections: list[bool]  # for each row, whether only its stub has text

    @property
    def is_tricky(self) -> bool:
        """Whether the body wraps or merges, which is where models go wrong."""
        body = (pair for pair in zip(self.places, self.lines, strict=True) if pair[0].row >= self.content.header_rows)
        return any(len(lines) > 1 or p.end_row - p.row + p.end_col - p.col > 2 for p, lines in body)


def lay_out(content: Content, style: Style, rnd: Random) -> Plan:
    setter = _Setter(content, style)
    widths = setter.stretch(setter.natural_widths(), rnd)
    wrapped, heights = setter.wrap(widths)
    heights += style.em * style.uneven_rows * np.array([rnd.random() ** 3 for _ in heights])
    margins = (round(style.em * (style.margin + 1.5 * notes)) for notes in (0, style.notes[0]))
    xs, ys = (
        (start + np.r_[0, sizes.cumsum()]).round().astype(int).tolist()
        for start, sizes in zip(margins, (widths, heights + setter.above + setter.below), strict=True)
    )
    return Plan(
        content, style, setter.places, setter.faces, list(setter.place(wrapped, xs, ys, rnd)), xs, ys, setter.sections
    )


class _Setter:
    def __init__(self, content: Content, style: Style) -> None:
        self.content, self.style, self.places = content, style, content.places()
        self.texts = [content.texts[place.cell] for place in self.places]
        self.flags = [content.flags[place.cell] for place in self.places]
        self.faces = list(map(self._face, self.places, self.flags))
        self.turned = {
            n: text.partition("\n")[0][:22]
            for n, (text, place) in enumerate(zip(self.texts, self.places, strict=True))
            if style.turned_head
            and text
            and place.end_row == content.header_rows
            and 0 < place.col == place.end_col - 1
        }
        self.texts = ["M" if n in self.turned else text for n, text in enumerate(self.texts)]  # about as wide
        em, head, (n_rows, self.n_cols) = style.em, content.header_rows, content.owners.shape
        self.pad_x, self.pad_y, self.hanging = style.pad_x * em, style.pad_y * em, round(style.hanging * em)
        self.pitch = max(self.faces[0].height, round(style.leading * em))
        self.indents = [round(style.indent * em) * ("n" in flags) for flags in self.flags]
        self.sections = [
            row >= head and not any(content.texts[cell] for cell in cells if cell != cells[0])
            for row, cells in enumerate(content.owners.tolist())
        ]
        self.above, self.below = np.zeros((2, n_rows))
        self.above[: head + 1] = self.below[:head] = self.below[-1] = style.breath * em
        self.above += np.array(self.sections) * style.section_gap * em
        votes = np.zeros(self.n_cols)
        for place, text in zip(self.places, self.texts, strict=True):
            votes[place.col] += (1 if _NUMBER.match(text) else -1) * (place.row >= head and bool(text))
        self.aligns = [style.stub_align, *(style.number_align if vote > 0 else style.word_align for vote in votes[1:])]

    def _face(self, place: Place, flags: str) -> Face:
        style, flags = self.style, flags * self.style.obeys_flags
        in_head = place.row < self.content.header_rows
        is_bold = "b" in flags or (in_head and style.bold_head) or (place.col == 0 and style.bold_stub)
        return face(style.family + (":bold" if is_bold else ":italic" if "i" in flags else ""), style.em)

    def natural_widths(self) -> Array:
        style = self.style
        wrap_body = style.wrap_body * (1.5 if self.n_cols < 4 else 0.7 if self.n_cols > 8 else 1)
        widths = np.full(self.n_cols, style.em * (1.2 if style.boxed else 0.7))
        for place, text, typeface, indent in zip(self.places, self.texts, self.faces, self.indents, strict=True):
            if text and place.end_col - place.col == 1:
                in_head = place.row < self.content.header_rows
                lines = typeface.wrap(text, style.em * (style.wrap_head if in_head else wrap_body))
                width = max(map(typeface.width, lines), default=0) + indent + self.hanging * (len(lines) > 1)
                widths[place.col] = max(widths[place.col], width)
        return widths

    def stretch(self, widths: Array, rnd: Random) -> Array:
        """Even out the columns, spread them over the page, and add their padding."""
        style = self.style
        if style.even_columns and self.n_cols > 2:
            widths[1:] = np.maximum(widths[1:], min(widths[1:].max(), 9 * style.em))
        widths = widths + 2 * self.pad_x + style.boxed
        if (slack := style.page_width * style.em - widths.sum()) > 0:
            share = np.array(rnd.choice([np.ones_like(widths), widths, [rnd.random() + 0.1 for _ in widths]]))
            share[0] += share.sum() * rnd.uniform(0, 4) * (style.rules == "ledger")
            widths += np.minimum(slack * share / share.sum(), 30 * style.em)
        return widths

    def wrap(self, widths: Array) -> tuple[list[list[str]], Array]:
        """Each cell's lines, and the rows' heights. Columns widen where a merged cell does not fit."""
        wrapped: list[list[str]] = [[] for _ in self.places]
        heights = np.full(len(self.above), self.pitch + 2 * self.pad_y)
        for n, (_, row, col, end_row, end_col) in sorted(enumerate(self.places), key=lambda item: _extent(item[1])):
            typeface, room = self.faces[n], widths[col:end_col].sum() - 2 * self.pad_x - self.indents[n]
            lines = typeface.wrap(self.texts[n], room + 1)
            wrapped[n] = lines = (
                typeface.wrap(self.texts[n], room - self.hanging) if len(lines) > 1 and self.hanging else lines
            )
            widths[col:end_col] += max(max(map(typeface.width, lines), default=0) - room, 0) / (end_col - col)
            height = typeface.width(self.turned[n]) if n in self.turned else len(lines) * self.pitch
            lack = height + 2 * self.pad_y - heights[row:end_row].sum()
            heights[row:end_row] += max(lack, 0) / (end_row - row)
        return wrapped, heights

    def place(self, wrapped: list[list[str]], xs: list[int], ys: list[int], rnd: Random) -> Iterator[list[list[Run]]]:
        style, head, widest = self.style, self.content.header_rows, [0] * self.n_cols
        for place, lines, typeface in zip(self.places, wrapped, self.faces, strict=True):
            if lines and place.row >= head and place.end_col - place.col == 1:
                widest[place.col] = max(widest[place.col], typeface.width(lines[0]))
        for n, (place, lines) in enumerate(zip(self.places, wrapped, strict=True)):
            if n in self.turned:
                x = (xs[place.col] + xs[place.end_col] - self.faces[n].height) // 2
                y = ys[place.end_row] - round(self.pad_y) - self.faces[n].width(self.turned[n])
                yield [[Run(self.turned[n], x, max(y, 0), is_turned=True)]]
                continue
            side = self._side(place, self.flags[n])
            x0, x1 = xs[place.col] + self.pad_x + self.indents[n] + style.boxed, xs[place.end_col] - self.pad_x
            if side == "r" and place.row >= head and style.inset_numbers:
                x1 -= max(0, x1 - x0 - widest[place.col]) / 2
            y0 = ys[place.row] + self.pad_y + self.above[place.row]
            spare = ys[place.end_row] - self.pad_y - self.below[place.end_row - 1] - y0 - len(lines) * self.pitch
            top = round(y0 + self._valign(place, rnd) * max(0, spare) + (self.pitch - self.faces[n].height) / 2)
            sides = ["r"] + ["l"] * len(lines) if n == 0 and style.split_corner else [side] * len(lines)
            yield list(self._set_lines(lines, self.faces[n], sides, (x0, x1), top))

    def _side(self, place: Place, flags: str) -> str:
        style, in_head = self.style, place.row < self.content.header_rows
        side = (style.head_align if in_head and place.col else None) or self.aligns[place.col]
        if place.end_col - place.col > 1:
            side = style.span_align if place.col or in_head else "l"
        elif self.sections[place.row]:
            side = style.section_align or side
        if style.own_align:
            side = next((flag for flag in flags if flag in "lcr"), side)
        return "l" if "n" in flags else side

    def _valign(self, place: Place, rnd: Random) -> float:
        if place.row < self.content.header_rows:
            return self.style.head_valign
        if rnd.random() < self.style.stray_valign:
            return rnd.choice([0, 0.5, 1])
        if place.end_row - place.row > 1:
            return self.style.span_valign
        return 0 if place.col == 0 and self.style.body_valign == 1 else self.style.body_valign

    def _set_lines(
        self, lines: list[str], typeface: Face, sides: list[str], room: tuple[float, float], y: int
    ) -> Iterator[list[Run]]:
        x0, x1 = room
        for n, (line, side) in enumerate(zip(lines, sides, strict=False)):
            if self.style.far_currency and side == "r" and len(lines) == 1 and re.match(r"\$ ?\S", line):
                yield [Run("$", round(x0), y)]
                line = line[1:].strip()
            spare, start, words = x1 - x0 - typeface.width(line), x0 + self.hanging * (n > 0), line.split()
            if self.style.justified and side == "l" and n < len(lines) - 1 and len(words) > 2:
                widths = list(map(typeface.width, words))
                gap = (x1 - start - sum(widths)) / (len(words) - 1)
                yield [Run(word, round(start + sum(widths[:k]) + k * gap), y) for k, word in enumerate(words)]
            else:
                yield [Run(line, max(0, round({"l": start, "c": x0 + spare / 2, "r": x0 + spare}[side])), y)]
            y += self.pitch


def _extent(place: Place) -> tuple[int, int]:
    return place.end_row - place.row, place.end_col - place.col
