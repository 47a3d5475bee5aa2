"""Running text: what a table is not."""

from random import Random

import numpy as np

from edgetab.core.types import Pixels
from training.fonts import pick_family
from training.render.faces import face
from training.render.invention import phrase
from training.render.layout import Run
from training.render.paint import write


def draw_prose(rnd: Random, em: int, width: int, height: int) -> Pixels:
    canvas, family = np.full((height, width), 255, np.uint8), pick_family(rnd)
    pitch, gap, indent = (
        round(em * rnd.uniform(1.12, 1.9)),
        round(em * rnd.choice([0, 0.5, 1])),
        rnd.choice(["", "    "]),
    )
    y = 0
    while y + pitch <= height:
        is_heading = rnd.random() < 0.15
        typeface = face(family + ":bold" * is_heading, em)
        text = phrase(rnd, 5) if is_heading else " ".join(f"{phrase(rnd, 18)}." for _ in range(rnd.randint(2, 14)))
        for n, line in enumerate(typeface.wrap(text, width - em)):
            if y + pitch <= height:
                write(canvas, typeface, [Run(indent * (n == 0 and not is_heading) + line, 0, y)])
            y += pitch
        y += gap
    return canvas


def draw_list(rnd: Random, em: int, width: int, height: int) -> Pixels:
    """Short lines, centred or behind bullets and numbers, which line up as a table's rows do."""
    canvas, typeface = np.full((height, width), 255, np.uint8), face(pick_family(rnd), em)
    pitch, is_centred, words = round(em * rnd.uniform(1.15, 2.2)), rnd.random() < 0.2, rnd.choice([3, 6, 12])
    marks, depth = rnd.choices(["•", "-", "o", "{}.", "({})", "{})"], k=3), 0
    for n, y in enumerate(range(0, height - pitch, pitch), 1):
        text, x = phrase(rnd, words), (1 + 2 * depth) * em
        if is_centred:
            write(canvas, typeface, [Run(text, max(0, width - typeface.width(text)) // 2, y)])
        else:
            write(canvas, typeface, [Run(marks[depth].format(n), x, y), Run(text, x + 2 * em, y)])
        depth = rnd.randrange(3) if rnd.random() < 0.2 else depth
    return canvas
