"""Sets a caption, a unit line and notes around a picture of a table.

Real tables come cropped. With nothing around them, a network would learn that what looks real is all table.
"""

from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from edgetab.core.imaging import grey_levels, resize, scaled
from edgetab.core.types import Array, Pixels
from training.fonts import pick_family
from training.labelled import EXHIBIT_KINDS, LabelledTable
from training.render.faces import face
from training.render.invention import phrase

_DRAWN_EM = 20  # pixels; text is drawn large, and then scaled
_RULE_REACH_EMS = 1.2  # from a table's text to its outer rule
_CAPTION_LEADS = ("Table {}. ", "Table {}: ", "TABLE {} ", "Table 2.{} ", "Tab. {}: ", "{}. ", "")
_NOTE_LEADS = ("Source: ", "Source: ", "Sources: ", "Note: ", "Notes: ", "Fonte: ", "* ", "*", "1) ", "(1) ", "a ", "")
_UNITS = ("(in millions)", "(in thousands of euros)", "(%)", "($000)", "EUR m", "(per cent; end of period)")


class Exhibit(NamedTuple):
    table: LabelledTable
    regions: dict[str, Array]  # the boxes of each of EXHIBIT_KINDS


def cut_out(table: LabelledTable) -> LabelledTable:
    """To its text and outer rules."""
    if np.isnan(table.boxes).all():
        return table
    x0, y0, x1, y1 = (table.outline() + np.array([-1, -1, 2, 2])).clip(0).astype(int).tolist()
    if table.drawn is None:
        inked, em = table.grey < grey_levels(table.grey, [0.9])[0] - 20, table.font_px
        across, down = inked[:, x0:x1].mean(1), inked[y0:y1].mean(0)
        y0, y1 = y0 - _to_rule(across[:y0][::-1], em), y1 + _to_rule(across[y1:], em)
        x0, x1 = x0 - _to_rule(down[:x0][::-1], em), x1 + _to_rule(down[x1:], em)
    return table.cropped(x0, y0, x1, y1)


def _to_rule(inked_shares: Array, em: float) -> int:
    rules = np.flatnonzero(inked_shares[: round(_RULE_REACH_EMS * em)] > 0.85)
    return min(int(rules[-1]) + 2 if len(rules) else 1, len(inked_shares))


def bare(table: LabelledTable) -> Exhibit:
    table = cut_out(table)
    whole = np.array([[0, 0, *table.grey.shape[::-1]]])
    return Exhibit(table, dict.fromkeys(EXHIBIT_KINDS, whole[:0]) | {"tables": whole})


def with_captions(table: LabelledTable, rnd: Random) -> Exhibit:
    table = cut_out(table)
    width, paper = table.grey.shape[1], int(grey_levels(table.grey, [0.9])[0])
    title = _caption(table, rnd) if rnd.random() < 0.7 else []
    above = title + (_unit_line(table, rnd) if rnd.random() < (0.35 if title else 0.05) else [])
    below = [line for _ in range(rnd.choice([0, 1, 1, 1, 2])) for line in _note(table, rnd)]
    blocks = [*above, table.grey, *below]
    kinds = np.array(["captions"] * len(above) + ["tables"] + ["notes"] * len(below))
    shares = {"captions": rnd.choice([0, 0, 0.5]), "tables": 0, "notes": rnd.choice([0] * 8 + [0.5, 1])}
    boxes, y = np.zeros((len(blocks), 4), int), 0
    for n, block in enumerate(blocks):
        x = round((width - block.shape[1]) * shares[kinds[n]])
        boxes[n] = x, y, x + block.shape[1], y + len(block)
        most_ems = rnd.choice([0.4, 1.3]) if "tables" in kinds[n : n + 2] else 0.3
        # Close under an open table, a line is the end of its last cell.
        least_ems = 0.6 if kinds[n] == "tables" and (block[-3:] < paper - 20).mean(1).max() < 0.85 else 0.05
        y += len(block) + round(table.font_px * (least_ems + rnd.uniform(0, most_ems)))
    grey = np.full((boxes[-1, 3], width), paper, np.uint8)
    for kind, block, (x0, y0, x1, y1) in zip(kinds, blocks, boxes.tolist(), strict=True):
        grey[y0:y1, x0:x1] = block if kind == "tables" else np.minimum(block, paper)
    if title and rnd.random() < 0.15:
        _band(grey[: boxes[len(title) - 1, 3]], rnd)
    table = table.moved(grey, (1, 1), (0, boxes[len(above), 1]))
    if (drawn := table.drawn) is not None:
        middles, (x0, y0, x1, y1) = (drawn.lines[:, :2] + drawn.lines[:, 2:]) / 2, boxes[len(above)]
        own = drawn.lines[((middles > (x0, y0)) & (middles < (x1, y1))).all(1)]
        table = replace(table, drawn=replace(drawn, lines=np.vstack([own, boxes[kinds != "tables"]])))
    return Exhibit(table, {kind: _hull(boxes[kinds == kind]) for kind in shares})


def _hull(boxes: Array) -> Array:
    return np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)][None] if len(boxes) else boxes


def _band(strip: Pixels, rnd: Random) -> None:
    tone = rnd.randint(30, 225)
    ink = ~strip / 255
    strip[:] = tone + ink * ((255 if tone < 150 or rnd.random() < 0.3 else 0) - tone)


def _caption(table: LabelledTable, rnd: Random) -> list[Pixels]:
    lead = rnd.choice(_CAPTION_LEADS).format(rnd.randint(1, 14))
    return _text(table, lead, rnd.choice([4, 9, 9, 25]), rnd.uniform(0.9, 1.3), rnd.choice(["", ":bold"]), rnd)


def _unit_line(table: LabelledTable, rnd: Random) -> list[Pixels]:
    text = rnd.choice([rnd.choice(_UNITS), f"({phrase(rnd, 8).lower()})"])
    return _text(table, text, 0, rnd.uniform(0.85, 1.05), rnd.choice(["", "", ":italic"]), rnd)


def _note(table: LabelledTable, rnd: Random) -> list[Pixels]:
    style = rnd.choice(["", "", "", ":italic"])
    return _text(table, rnd.choice(_NOTE_LEADS), rnd.choice([2, 5, 12, 40]), rnd.uniform(0.75, 1.05), style, rnd)


def _text(table: LabelledTable, lead: str, most_words: int, size: float, style: str, rnd: Random) -> list[Pixels]:
    """Lines no wider than the table. Half the time the words are the table's own, so that their font tells nothing."""
    width, scale = table.grey.shape[1], size * table.font_px / _DRAWN_EM
    typeface = face(pick_family(rnd) + style, _DRAWN_EM)
    own = _own_words(table, most_words, rnd) if most_words and rnd.random() < 0.5 else []
    text = lead + phrase(rnd, most_words) + rnd.choice(["", "."]) if most_words and not own else lead
    lines = [scaled(~typeface.ink(line), scale) for line in typeface.wrap(text, width / scale)]
    if own:
        height = round(typeface.height * scale)
        words = [resize(word, max(1, round(word.shape[1] * height / len(word))), height) for word in own]
        lines = [np.hstack([resize(line, line.shape[1], height) for line in lines[:1]] + words)]
    return [line[:, :width] for line in lines[:3]]


def _own_words(table: LabelledTable, most_words: int, rnd: Random) -> list[Pixels]:
    """Cuttings of cells of one line, each with a space after it."""
    em, sizes = table.font_px, table.boxes[:, 2:] - table.boxes[:, :2]
    is_line = (sizes[:, 1] > 0.8 * em) & (sizes[:, 1] < 1.35 * em) & (sizes[:, 0] > 2 * em) & (table.spans[:, 1] < 2)
    boxes = table.boxes[is_line].round().clip(0).astype(int).tolist()
    cuttings = (table.grey[y0:y1, x0:x1] for x0, y0, x1, y1 in rnd.sample(boxes, min(len(boxes), most_words // 2)))
    return [
        np.pad(cutting, ((0, 0), (0, round(0.3 * em))), constant_values=255)
        for cutting in cuttings
        if cutting.size and np.median(cutting) > 150 and cutting.max() > 245
    ]
