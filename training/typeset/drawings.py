"""Figures that are easily taken for tables: dialogs, terminals, bar lists and line drawings. Units are ems."""

import math

from training.typeset.composer import Composer
from training.typeset.svg import label, line, rect


def dialog(page: Composer, width: float, height: float) -> str:
    """A window with a title bar, perhaps a sidebar, labelled fields and buttons."""
    dice, words = page.dice, page.words
    svg = rect(0.1, 0.1, width - 0.2, height - 0.2, dice.one(255, 238, 221), 'stroke="#666"')
    svg += rect(0.1, 0.1, width - 0.2, 1.8, dice.one(221, 187, 170)) + label(words.phrase(3)[:24], 0.8, 1, "start")
    left = dice.uniform(7, 10) if width > 30 and dice.chance(0.4) else 0
    svg += rect(0.1, 1.9, left, height - 2, dice.one(204, 170, 153))
    pitch, field_x = dice.uniform(1.5, 2.6), left + min(dice.uniform(8, 13), (width - left) / 2)
    for y in (3.2 + n * pitch for n in range(int((height - 5) / pitch * dice.uniform(0.6, 1)))):
        svg += label(words.word()[:10], 0.8, y, "start") * bool(left)
        svg += label(words.term("field")[:14], left + 1, y, "start")
        box = dice.one(1, dice.uniform(0.4, 1)) * (width - field_x - 1)
        if dice.chance(0.25):
            svg += rect(field_x, y - 0.4, 0.8, 0.8, 255, 'stroke="#444"')
        else:
            svg += rect(field_x, y - 0.6, box, 1.2, 255, 'stroke="#888"')
            svg += label(words.phrase(2)[: int(box)], field_x + 0.3, y, "start") * dice.chance(0.6)
    for x in (width - 6 * n for n in range(1, min(dice.randint(2, 4), int(width / 6)))):
        svg += rect(x, height - 2.2, 5, 1.5, 204, 'stroke="#666" rx=".3"')
        svg += label(words.term("action")[:8], x + 2.5, height - 1.5)
    return svg


def listing(page: Composer, width: float, height: float) -> str:
    """Indented code or a terminal's output, in a frame."""
    dice, words = page.dice, page.words
    svg = rect(0.1, 0.1, width - 0.2, height - 0.2, dice.one(255, 238, 204), f'stroke="#444" rx="{dice.one(0, 1)}"')
    indent, code, is_numbered = 0, words.code_writer(), dice.chance(0.3)
    for n in range(int(height / 1.2) - 1):
        indent = min(max(indent + dice.one(-1, 0, 0, 1), 0), 4)
        form = dice.one("{} = {};", "{}({})", "$ {} --{}", "{} . . . . : {}", "<{}>{}", "{} {} {{", "")
        text = form.format(words.word(), dice.one(code(), words.phrase(4)))[: int(1.6 * (width - 4 - indent))]
        svg += label(str(n + 1), 1.6, 1.1 + 1.2 * n, "end") * is_numbered
        svg += label(text, 1 + 1.5 * is_numbered + indent, 1.1 + 1.2 * n, "start") * bool(text)
    return svg


def bar_list(page: Composer, width: float, height: float) -> str:
    """Level bars, each with its name and its value."""
    dice, words = page.dice, page.words
    pitch, left, grey = dice.uniform(1.4, 3), min(dice.uniform(4, 12), width / 3), dice.one(68, 119, 170)
    svg, is_aligned = rect(0, 0, width, height, dice.one(255, 255, 238)), dice.chance(0.3)
    for n in range(int(height / pitch)):
        y, length = (n + 0.5) * pitch, dice.uniform(0.1, 1) * (width - left - 4)
        svg += rect(left, y - 0.35 * pitch, length, 0.7 * pitch, grey)
        svg += label(words.phrase(2)[: int(1.6 * left)], left - 0.4, y, "end")
        svg += label(words.number(length * 7), width - 3.6 if is_aligned else left + length + 0.3, y, "start")
    return svg


def line_art(page: Composer, width: float, height: float) -> str:
    """Numbered drawings in rows and columns, such as molecules or parts."""
    dice, svg = page.dice, ""
    n_cols, n_rows = max(1, int(width / dice.uniform(11, 22))), max(1, int(height / dice.uniform(6, 11)))
    wide, tall, sides, size = width / n_cols, height / n_rows, dice.one(6, 6, 4), dice.uniform(0.8, 1.4)
    for n in range(n_cols * n_rows):
        left, middle = n % n_cols * wide, (n // n_cols + 0.45) * tall
        x, y = left + 2, middle
        while x < left + wide - 3:
            if dice.chance(0.55):
                angles = (math.tau * corner / sides for corner in range(sides + 1))
                svg += line([(x + size - size * math.cos(a), y + size * math.sin(a)) for a in angles], 0)
                x += 2 * size
            else:
                svg += label(dice.one("O", "N", "OH", "NH", "R", "CH", str(dice.randint(1, 40))), x, y + 1)
            end = x + size, middle + dice.uniform(-0.2, 0.2) * tall
            svg += line([(x, y), end], 0)
            x, y = end
        svg += label(f"({n + 1})", left + wide / 2, middle + 0.45 * tall) * dice.chance(0.7)
    return svg
