"""Decides which rules a table has, and draws them."""

from random import Random

import cv2
import numpy as np

from edgetab.core.types import Array, Pixels
from training.render.layout import Plan


class _Pen:
    def __init__(self, canvas: Pixels, plan: Plan) -> None:
        self._canvas, self._plan, self._style = canvas, plan, plan.style
        self.ruled = np.zeros(len(plan.ys), bool), np.zeros(len(plan.xs), bool)

    def across(self, row: int, x0: int, x1: int, weight: int, tone: int, shift: int = 0) -> None:
        y, x0 = max(0, self._plan.ys[row] - weight // 2 + shift), max(x0, self._plan.xs[self._style.bare_stub])
        self._canvas[y : y + weight, x0 : x1 + 1 : 3 if self._style.dashed and weight == self._style.thin else 1] = tone
        self.ruled[0][row] = True

    def down(self, col: int, y0: int, y1: int) -> None:
        x = max(0, self._plan.xs[col] - self._style.thin // 2)
        self._canvas[y0 : y1 + 1, x : x + self._style.thin] = self._style.rule_tone
        self.ruled[1][col] = True


def draw_rules(canvas: Pixels, plan: Plan, rnd: Random) -> tuple[Array, Array]:
    """Returns, for each boundary of the rows and of the columns, whether it has a rule."""
    pen, style, xs, ys, head = _Pen(canvas, plan), plan.style, plan.xs, plan.ys, plan.content.header_rows
    n_rows, ledger = len(ys) - 1, style.rules == "ledger"
    strong = style.rule_tone if style.boxed else min(style.rule_tone, rnd.randint(0, 130))
    full_rows, columns = _ruled_rows(plan, rnd), _ruled_columns(plan, rnd)
    totals = {row for row in range(head, n_rows) if row >= n_rows - 2 or rnd.random() < 0.15}
    under_spans, trim = style.rules != "none" and rnd.random() < 0.8, round(style.pad_x * style.em * rnd.random()) + 1
    past_currency = round(style.em * rnd.uniform(1, 2)) * (ledger and rnd.random() < 0.4)
    for (_, row, col, end_row, end_col), lines in zip(plan.places, plan.lines, strict=True):
        left, right = xs[col] + trim + past_currency * (col > 0), xs[end_col] - trim
        is_underlined = (
            (end_row <= head or (col and row in totals))
            if ledger
            else under_spans and end_row < head and end_col - col > 1
        )
        if end_row in full_rows:
            pen.across(end_row, xs[col], xs[end_col], style.thin, style.rule_tone)
        elif lines and is_underlined:
            for shift in (0, -3)[: 1 + (end_row == n_rows)]:
                pen.across(end_row, left, right, style.thin, strong, shift)
        if col in columns:
            pen.down(col, ys[row], ys[end_row])
    if style.rules not in ("none", "ledger"):
        for row in (0, head, n_rows):
            if rnd.random() < 0.93:
                pen.across(
                    row, xs[0], xs[-1], style.thin if row == head and rnd.random() < 0.7 else style.thick, strong
                )
        if rnd.random() < (0.85 if style.boxed else 0.5 if style.rules == "columns" else 0.06):
            pen.down(int(style.bare_stub), ys[0], ys[-1])
            pen.down(len(xs) - 1, ys[0], ys[-1])
    if style.split_corner:
        corner = plan.places[0]
        cv2.line(canvas, (xs[0], ys[0]), (xs[corner.end_col], ys[corner.end_row]), style.rule_tone, style.thin)
    return pen.ruled


def _ruled_rows(plan: Plan, rnd: Random) -> set[int]:
    """The inner boundaries that are ruled from side to side."""
    content, rules = plan.content, plan.style.rules
    head, n_rows = content.header_rows, len(content.owners)
    if plan.style.boxed or rules == "rows":
        return set(range(1, n_rows))
    rows = set(range(1, head)) if rules != "none" and rnd.random() < (0.7 if rules == "columns" else 0.25) else set()
    if rules in ("booktabs", "columns") and rnd.random() < 0.25:
        rows |= {row for row in range(head + 1, n_rows) if content.texts[content.owners[row, 0]] and rnd.random() < 0.3}
    return rows


def _ruled_columns(plan: Plan, rnd: Random) -> set[int]:
    inner, rules = range(1, len(plan.xs) - 1), plan.style.rules
    if plan.style.boxed or rules == "columns":
        share = 1 if plan.style.boxed or rnd.random() < 0.6 else 0.7
        return {col for col in inner if rnd.random() < share}
    if rules in ("booktabs", "rows") and rnd.random() < 0.12:
        return {1, *(place.col for place in plan.places if place.row == 0 and place.end_col - place.col > 1)} - {0}
    return set()
