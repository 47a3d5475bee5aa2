"""Running text: what a table is not."""

from random import Random

import numpy as np

from edgetab.arrays import Pixels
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
