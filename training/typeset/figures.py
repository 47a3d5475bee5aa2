"""Charts, diagrams, pictures and logos, drawn in SVG with one unit to the em."""

import math
from itertools import accumulate, pairwise

from training.typeset.composer import Composer
from training.typeset.drawings import bar_list, dialog, line_art, listing
from training.typeset.markup import colour, div, inline
from training.typeset.svg import label, line, rect


def figure(page: Composer, width_ems: float, captioned: float = 0.7) -> str:
    dice, words = page.dice, page.words
    width = min(width_ems * dice.one(1, 1, dice.uniform(0.6, 1)), 55)
    height = min(max(width * dice.uniform(0.35, 0.75), 9), 22)
    draw = dice.weighted(
        {_chart: 5, _pie: 1, _diagram: 1.5, _picture: 1.5, dialog: 3, listing: 2, bar_list: 2, line_art: 2}
    )
    style = dice.one("", "", "", "outline:1px solid #888") + ";margin:0 auto"
    html = _svg(page, draw(page, width, height), width, height, style)
    if dice.chance(captioned):
        title = f"<b>{inline(words.term('figure'))} {dice.randint(1, 9)}.</b> {inline(words.sentence())}"
        html += div(title, f"font-size:.9em;margin-top:.5em;text-align:{dice.one('center', page.sides[0])}")
    return div(html, f"margin-bottom:{page.gap_ems:.1f}em")


def logo(page: Composer) -> str:
    dice, size = page.dice, page.dice.uniform(2.5, 5)
    return _svg(page, "".join(_blob(page, size, size, 0.9) for _ in range(dice.randint(2, 4))), size, size)


def barcode(page: Composer, width_ems: float) -> str:
    edges = accumulate(page.dice.one(0.1, 0.1, 0.2, 0.3) for _ in range(int(width_ems * 7)))
    bars = "".join(rect(left, 0, right - left, 3, 0) for left, right in list(pairwise(edges))[::2])
    return _svg(page, bars, width_ems, 3, "margin:.6em auto")


def _svg(page: Composer, shapes: str, width: float, height: float, style: str = "") -> str:
    """Text is left unscaled, so that the engine reports its true size."""
    size = f"width:{width:.1f}em;height:{height:.1f}em;max-width:100%"
    drawing = shapes.split("\n")
    texts = "".join(drawing[1::2])
    scaled = f'<g transform="scale({page.font_px})" stroke-width="{1 / page.font_px:.3f}">{"".join(drawing[::2])}</g>'
    return f'<svg data-part="figure" style="{size};{style}">{scaled}{texts}</svg>'


def _chart(page: Composer, width: float, height: float) -> str:
    dice, words = page.dice, page.words
    left, top, right, bottom = 4, 1.5, width - 1, height - 2
    n_points, n_ticks = max(2, min(dice.randint(3, 12), int(width / 4.5))), dice.randint(3, max(3, int(height / 2.5)))
    step, grid, pitch = dice.one(1, 5, 10, 20, 250), dice.one(None, 204, 170, 102), (right - left) / n_points
    names = dice.one([str(2010 + n) for n in range(12)], [words.number(5 * n) for n in range(12)],
                     [words.number(n / 10, 1) for n in range(12)], [f"Q{n % 4 + 1}" for n in range(12)])  # fmt: skip
    svg, has_uprights = line([(left, top), (left, bottom), (right, bottom)], 0), dice.chance(0.4)
    for tick in range(n_ticks + 1):
        y = bottom - (bottom - top) * tick / n_ticks
        svg += label(words.number(tick * step), left - 0.4, y, "end")
        svg += line([(left, y), (right, y)], grid) if grid else ""
    xs = [left + pitch * (n + 0.5) for n in range(n_points)]
    for x, name in zip(xs, names, strict=False):
        svg += label(name, x, bottom + 1) + (line([(x, top), (x, bottom)], grid) if grid and has_uprights else "")
    kind, n_series = dice.one("bars", "bars", "lines", "dots", "heat"), dice.count(1, 3)
    shows_values = n_series == 1 and dice.chance(0.6)
    for series, grey in enumerate(dice.sample([34, 85, 136, 187], n_series)):
        points = [(x, dice.uniform(top + 1.2, bottom - 0.5)) for x in xs]
        bar = 0.7 * pitch / n_series
        if kind == "lines":
            svg += line(points, grey, 'stroke-width=".15"')
        for x, y in points:
            if kind == "bars":
                svg += rect(x - 0.35 * pitch + series * bar, y, bar, bottom - y, grey)
                svg += label(words.number((bottom - y) / (bottom - top) * step * n_ticks), x, y - 0.7) * shows_values
            elif kind == "dots":
                svg += "".join(rect(x + dice.gauss(0, 0.6), y + dice.gauss(0, 0.5), 0.3, 0.3, grey) for _ in range(6))
            elif kind == "heat" and not series:
                tall = (bottom - top) / n_ticks
                svg += "".join(
                    rect(x - pitch / 2, top + n * tall, pitch, tall, dice.randrange(256)) for n in range(n_ticks)
                )
    return svg


def _pie(page: Composer, width: float, height: float) -> str:
    dice, radius = page.dice, min(height / 2 - 0.5, width / 4)
    cuts, svg = [0, *sorted(dice.uniform(0, math.tau) for _ in range(dice.randint(2, 4))), math.tau], ""
    for n, (start, end) in enumerate(pairwise(cuts)):
        angles = (start + (end - start) * step / 30 for step in range(31))
        rim = " ".join(
            f"{width / 4 + radius * math.cos(a):.2f},{height / 2 + radius * math.sin(a):.2f}" for a in angles
        )
        svg += f'<polygon points="{width / 4},{height / 2} {rim}" fill="{colour(30 + 45 * n)}" stroke="white"/>'
        svg += rect(width / 2 + 0.6, 1.1 + 1.5 * n, 0.8, 0.8, 30 + 45 * n)
        legend = f"{page.words.word()[: int(width / 2 - 6)]} {(end - start) / math.tau:.0%}"
        svg += label(legend, width / 2 + 2, 1.5 + 1.5 * n, "start")
    return svg


def _diagram(page: Composer, width: float, height: float) -> str:
    """Boxes in rows and columns, joined by lines."""
    dice, n_cols, n_rows = page.dice, max(1, int(width / 12)), max(2, int(height / 5))
    nodes = [
        ((col + 0.5) * width / n_cols, (row + 0.5) * height / n_rows) for row in range(n_rows) for col in range(n_cols)
    ]
    nodes = [node for n, node in enumerate(nodes) if n < 2 or dice.chance(0.75)]
    svg = "".join(line([start, (start[0], end[1]), end], 0) for start, end in pairwise(nodes))
    fill, outline = dice.one(255, 238, 204), f'stroke="black" rx="{dice.one(0, 0, 0.6)}"'
    return svg + "".join(
        rect(x - 5, y - 1.4, 10, 2.8, fill, outline) + label(page.words.word()[:11], x, y) for x, y in nodes
    )


def _picture(page: Composer, width: float, height: float) -> str:
    return rect(0, 0, width, height, page.dice.randrange(220)) + "".join(
        _blob(page, width, height, 0.5) for _ in range(25)
    )


def _blob(page: Composer, width: float, height: float, opacity: float) -> str:
    dice = page.dice
    x0, y0, x1, y1, x2, y2 = (dice.uniform(0, size) for size in (width, height) * 3)
    radius = dice.uniform(0.2, 0.5) * min(width, height)
    shape = dice.one(f'polygon points="{x0},{y0} {x1},{y1} {x2},{y2}"', f'circle cx="{x0}" cy="{y0}" r="{radius}"')
    return f'<{shape} fill="{colour(dice.randrange(200))}" opacity="{opacity}"/>'
