"""Sets a line of text in one of the installed fonts, from cached glyphs."""

from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from edgetab.core.types import Pixels
from training.fonts import FALLBACKS, first_with, font, pick_family
from training.quickread.phrases import Run

_STYLES = {"": 62, ":bold": 25, ":italic": 10, ":bold:italic": 3}
SMOOTH_PX = 40  # large enough that hinting leaves no trace once the line is scaled down
_LIGATURES = (("fi", "ﬁ"), ("fl", "ﬂ"), ("ff", "ﬀ"))


@dataclass(frozen=True)
class Glyph:
    ink: Pixels
    left: int
    top: int  # from the baseline, downwards
    advance: float


@cache
def glyph(pattern: str, px: int, char: str) -> Glyph:
    face = font(pattern, px)
    left, top, right, bottom = map(int, face.getbbox(char, anchor="ls"))
    picture = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(picture).text((-left, -top), char, 255, face, anchor="ls")
    return Glyph(np.asarray(picture), left, top, face.getlength(char))


def typeset(runs: list[Run], px: int, rnd: Random) -> Pixels | None:
    """Ink on a canvas two ems high with the baseline at 1.3 em, or None if no font has some character."""
    style = rnd.choices(list(_STYLES), list(_STYLES.values()))[0]
    fonts = [pick_family(rnd) + style, *rnd.sample(FALLBACKS, len(FALLBACKS))]
    tracking = px * (rnd.uniform(-0.04, 0.07) if rnd.random() < 0.35 else 0)
    space = max(glyph(fonts[0], px, " ").advance, 0.22 * px) * rnd.choice([1, 1, 0.85, 0.72, rnd.uniform(1, 2.5)])
    ligatures = [pair for pair in _LIGATURES if first_with(pair[1], fonts[:1])] * (rnd.random() < 0.4)
    x, placed = float(px), []
    for run in runs:
        size = px if run.level == "base" else round(px * rnd.choice([0.6, 0.675, 0.75]))
        rise = {"base": 0, "raised": rnd.uniform(0.28, 0.45), "lowered": -rnd.uniform(0.12, 0.25)}[run.level]
        text = run.text
        for pair in ligatures:
            text = text.replace(*pair)
        for char in text:
            if char == " ":
                x += space + 2 * max(tracking, 0)
                continue
            if (pattern := first_with(char, fonts)) is None:
                return None
            shape = glyph(pattern, size, char)
            placed.append((shape.ink, round(x) + shape.left, round((1.3 - rise) * px) + shape.top))
            x += shape.advance + tracking + rnd.gauss(0, 0.012 * px)
    canvas = np.zeros((2 * px, round(x) + px), np.uint8)
    for ink, left, top in placed:
        area = canvas[max(top, 0) : top + ink.shape[0], left : left + ink.shape[1]]
        np.maximum(area, ink[: area.shape[0], : area.shape[1]], out=area)
    return canvas
