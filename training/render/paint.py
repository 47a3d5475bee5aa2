"""Paints a planned table: fills, text, rules, and any caption or notes."""

from random import Random

import numpy as np

from edgetab.core.types import Array, Box, Pixels
from training.labelled import Drawn, LabelledTable
from training.render.faces import BLANK_LINE, Face, face
from training.render.layout import Plan, Run
from training.render.rules import draw_rules

_DARK = 130  # text on a darker fill is white


def paint(plan: Plan, rnd: Random) -> LabelledTable:
    style, xs, ys = plan.style, plan.xs, plan.ys
    margin = round(style.margin * style.em) + 1
    canvas = np.full((ys[-1] + margin + round(1.5 * style.em * style.notes[1]), xs[-1] + margin), 255, np.uint8)
    boxes, all_lines = np.full((len(plan.places), 4), np.nan), []
    fills, fill_edges = _fill(canvas, plan, rnd)
    for n, (place, typeface, lines) in enumerate(zip(plan.places, plan.faces, plan.lines, strict=True)):
        tone = 255 if fills[n] < _DARK else style.text_tone
        written = [write(canvas, typeface, runs, tone) for runs in lines if runs[0].text != BLANK_LINE]
        if not written:
            continue
        lefts, tops, rights, bottoms = zip(*written, strict=True)
        boxes[n] = min(lefts), min(tops) + 0.05 * style.em, max(rights), max(bottoms) - 0.05 * style.em
        all_lines += written
        if style.leaders and place.end_col == 1 and place.row >= plan.content.header_rows:
            dots = int(xs[1] - style.pad_x * style.em - rights[-1]) // typeface.width(" .")
            write(canvas, typeface, [Run(" ." * dots, round(rights[-1]), round(tops[-1]))], tone)
    ruled_ys, ruled_xs = draw_rules(canvas, plan, rnd)
    _annotate(canvas, plan, rnd)
    texts = [plan.content.texts[place.cell] for place in plan.places]
    drawn = Drawn(
        np.reshape(all_lines, (-1, 4)), (np.array(ys), np.array(xs)), (ruled_ys | fill_edges, ruled_xs), texts
    )
    spans = np.array([place[1:] for place in plan.places])
    return LabelledTable(canvas, spans, boxes, plan.content.header_rows, style.em, drawn=drawn)


def write(canvas: Pixels, typeface: Face, runs: list[Run], tone: int = 0) -> Box:
    """Paint one line, and return its box."""
    for text, x, y, is_turned in runs:
        ink = np.rot90(typeface.ink(text)) if is_turned else typeface.ink(text)
        area = canvas[y : y + len(ink), x : x + ink.shape[1]]
        ink = ink[: len(area), : area.shape[1]]
        if tone == 255:
            np.maximum(area, ink, out=area)
        else:
            np.minimum(area, 255 - ink * (1 - tone / 255) if tone else ~ink, out=area, casting="unsafe")
    return runs[0].x, y, x + ink.shape[1], y + len(ink)


def _fill(canvas: Pixels, plan: Plan, rnd: Random) -> tuple[list[int], Array]:
    """Each cell's tone, and the row boundaries at which the tone changes."""
    style, head = plan.style, plan.content.header_rows
    foot = len(plan.sections) - 1 if style.filled_foot else None
    shades = [
        style.head_fill if (row < head or row == foot) and style.head_fill < 255
        else style.section_fill if is_section and style.section_fill < 255
        else style.stripes[row % 2]
        for row, is_section in enumerate(plan.sections)
    ]  # fmt: skip
    fills = []
    for _, row, col, end_row, end_col in plan.places:
        tone = shades[row]
        if row >= head and end_col == 1 and style.stub_fill < 255:
            tone = style.stub_fill
        elif row >= head and style.tinted_cells and rnd.random() < 0.2:
            tone = rnd.randint(150, 245)
        if tone < 255:
            canvas[plan.ys[row] : plan.ys[end_row], plan.xs[col] : plan.xs[end_col]] = tone
        fills.append(tone)
    return fills, np.diff([255, *shades, 255]) != 0


def _annotate(canvas: Pixels, plan: Plan, rnd: Random) -> None:
    """A caption and notes, which a careless crop often cuts through."""
    style, em, (top, bottom) = plan.style, plan.style.em, (plan.ys[0], plan.ys[-1])
    starts = top - round(style.notes[0] * 1.4 * em), bottom + round(0.3 * em)
    for count, y, lead in zip(style.notes, starts, ("Table 2. ", "* "), strict=True):
        for n in range(count):
            words = " ".join(" ".join(rnd.choices(plan.content.texts, k=rnd.randint(3, 12))).split())
            text, typeface = (
                lead * (n == 0 and rnd.random() < 0.6) + words,
                face(style.family + rnd.choice(["", ":bold"]), em),
            )
            spare = max(0, plan.xs[-1] - plan.xs[0] - typeface.width(text))
            write(
                canvas,
                typeface,
                [Run(text, plan.xs[0] + round(spare * rnd.choice([0, 0, 0, 0.5, 1])), y + round(n * 1.3 * em))],
            )
    if style.notes[0] and rnd.random() < 0.3:
        canvas[: rnd.randint(0, top - round(0.7 * em))] = 255
    if style.notes[1] and rnd.random() < 0.3:
        canvas[rnd.randint(bottom + round(0.6 * em), len(canvas)) :] = 255
