"""Charts, whose grid lines and labels can pass for a table's."""

from random import Random

import cv2
import numpy as np

from edgetab.core.types import Pixels
from training.fonts import pick_family
from training.render.faces import Face, face
from training.render.invention import phrase
from training.render.layout import Run
from training.render.paint import write


def draw_chart(rnd: Random, em: int, width: int, height: int) -> Pixels:
    """Bars or lines over a scale, with a title. Both sides must be at least twelve ems."""
    canvas = np.full((height, width), rnd.choice([255, 255, rnd.randint(150, 245)]), np.uint8)
    typeface, lies_down = face(pick_family(rnd), em), rnd.random() < 0.35
    left, top, right, bottom = em * (9 if lies_down else 4), 3 * em, width - em, height - 3 * em
    plot = canvas[top:bottom, left:right]
    plot[:] = rnd.choice([255, canvas[0, 0], rnd.randint(180, 240)])
    standing = np.ascontiguousarray(np.rot90(plot, lies_down))
    items = rnd.randint(2, max(2, min(14, standing.shape[1] // (2 * em))))
    ticks = rnd.randint(2, max(2, min(10, len(standing) // (2 * em))))
    _plot(standing, items, ticks, rnd)
    plot[:] = np.rot90(standing, -lies_down)
    step = rnd.choice([1, 5, 10, 20, 500, 10_000])
    scale, names = [f"{n * step:,}" for n in range(ticks + 1)], [phrase(rnd, 2) for _ in range(items)]
    beside, below = (names, scale) if lies_down else (scale[::-1], names)
    for text, y in zip(beside, np.linspace(top, bottom - em, len(beside)), strict=True):
        _label(canvas, typeface, text[:14], em // 2, y)
    for text, x in zip(below, np.linspace(left, right, len(below), endpoint=False), strict=True):
        _label(canvas, typeface, text[: max(1, (right - left) * 3 // (2 * em * len(below)))], x, bottom + em // 2)
    _label(canvas, typeface, phrase(rnd, 6), rnd.randint(em, width // 3), em)
    if rnd.random() < 0.25:  # the title is on a band
        canvas[: 2 * em + 4] = rnd.randint(60, 160) + (~canvas[: 2 * em + 4]) // 3
    if rnd.random() < 0.6:
        cv2.rectangle(canvas, (0, 0), (width - 1, height - 1), rnd.randint(0, 150))
    return canvas


def _plot(plot: Pixels, items: int, ticks: int, rnd: Random) -> None:
    height, width = plot.shape
    edges = np.linspace(0, width - 1, items + 1).astype(int)
    if rnd.random() < 0.75:
        plot[np.linspace(0, height - 1, ticks + 1).astype(int)] = rnd.randint(0, 200)
    if rnd.random() < 0.5:
        plot[:, edges] = rnd.randint(0, 200)
    plot[-1] = plot[:, 0] = 0
    series, has_bars, is_stacked = rnd.randint(1, 4), rnd.random() < 0.5, rnd.random() < 0.4
    tops = np.sort([[rnd.randrange(height) for _ in range(items)] for _ in range(series)], 0)
    thickness = max(1, int(edges[1] * rnd.uniform(0.4, 0.9)) // (1 if is_stacked else series))
    if not has_bars and rnd.random() < 0.6:
        _time_series(plot, series, rnd)
        return
    for n, ys in enumerate(tops):
        tone, xs = rnd.randint(0, 220), edges[:-1] + edges[1] // 10 + n * thickness * (has_bars and not is_stacked)
        if not has_bars:
            cv2.polylines(plot, [np.stack([xs, ys], 1).astype(np.int32)], False, tone // 2, rnd.randint(1, 3))
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
            cv2.rectangle(plot, (x, y), (x + thickness, height) if has_bars else (x + 4, y + 4), tone, cv2.FILLED)


def _time_series(plot: Pixels, count: int, rnd: Random) -> None:
    random, (height, width) = np.random.default_rng(rnd.getrandbits(32)), plot.shape
    xs = np.linspace(0, width, rnd.randint(20, 150))
    for _ in range(count):
        ys = height * (rnd.uniform(0.2, 0.8) + random.normal(0, 0.3 / len(xs) ** 0.5, len(xs)).cumsum())
        points = np.stack([xs, ys], 1).astype(np.int32)
        cv2.polylines(plot, [points], False, rnd.randint(0, 150), rnd.randint(1, 2), cv2.LINE_AA)


def _label(canvas: Pixels, typeface: Face, text: str, x: float, y: float) -> None:
    write(canvas, typeface, [Run(text, round(x), round(y))])
