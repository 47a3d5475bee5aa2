"""Sets a line of text in one of the installed fonts, from cached glyphs."""

import subprocess
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from edgetab.arrays import Pixels
from training.quickread.phrases import Run

# Weighted by how often documents look like each. docs/training.md lists the Debian packages.
FAMILIES = {
    "Liberation Sans": 10, "Liberation Serif": 10, "TeX Gyre Heros": 7, "TeX Gyre Termes": 7, "Carlito": 5,
    "CMU Serif": 6, "TeX Gyre Pagella": 4, "Open Sans": 3, "Lato": 2, "Roboto": 2, "Cabin": 2, "PT Sans": 3,
    "Gillius ADF": 3, "Gillius ADF No2": 1, "Charis SIL": 3, "Linux Libertine O": 3, "Caladea": 2, "DejaVu Sans": 2,
    "TeX Gyre Heros Cn": 2, "Liberation Sans Narrow": 2, "STIXGeneral": 3, "EB Garamond": 2, "TeX Gyre Schola": 2,
    "PT Serif": 1, "Gentium": 1, "Baskervald ADF Std": 1, "Universalis ADF Std": 2, "Clear Sans": 1, "Inter": 1,
    "Open Sans:light": 1.5, "Lato:light": 0.5, "Roboto:light": 0.5, "Roboto Condensed": 1, "PT Sans Narrow": 0.5,
    "Cantarell": 1, "Oxygen\\-Sans": 0.5, "Karla": 0.5, "Go": 0.5, "CMU Sans Serif": 1, "CMU Bright": 0.5,
    "TeX Gyre Adventor": 1, "TeX Gyre Bonum": 1, "DejaVu Serif": 1, "Linux Biolinum O": 1, "Vollkorn": 0.7,
    "Liberation Mono": 1, "TeX Gyre Cursor": 1, "DejaVu Sans Mono": 0.7, "CMU Typewriter Text": 0.5,
    "Inconsolata": 0.4, "Comic Neue": 0.7, "League Spartan": 0.4, "AR PL UMing CN": 1, "IPAMincho": 0.5,
    "WenQuanYi Micro Hei": 0.7, "DkgHandwriting": 0.2,
}  # fmt: skip
_STYLES = {"": 62, ":bold": 25, ":italic": 10, ":bold:italic": 3}
_FALLBACKS = ("STIXGeneral", "DejaVu Sans", "FreeSerif", "AR PL UMing CN", "IPAMincho", "WenQuanYi Micro Hei")
SMOOTH_PX = 40  # large enough that hinting leaves no trace once the line is scaled down
_LIGATURES = (("fi", "ﬁ"), ("fl", "ﬂ"), ("ff", "ﬀ"))


@dataclass(frozen=True)
class Glyph:
    ink: Pixels
    left: int
    top: int  # from the baseline, downwards
    advance: float


@cache
def font_file(pattern: str) -> str:
    return subprocess.check_output(["fc-match", "-f", "%{file}", pattern], text=True)


@cache
def coverage(path: str) -> frozenset[int]:
    return frozenset(TTFont(path, fontNumber=0, lazy=True).getBestCmap())


@cache
def font(path: str, px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, px, layout_engine=ImageFont.Layout.BASIC)


@cache
def glyph(path: str, px: int, char: str) -> Glyph:
    face = font(path, px)
    left, top, right, bottom = map(int, face.getbbox(char, anchor="ls"))
    picture = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(picture).text((-left, -top), char, 255, face, anchor="ls")
    return Glyph(np.asarray(picture), left, top, face.getlength(char))


def typeset(runs: list[Run], px: int, rnd: Random) -> Pixels | None:
    """Ink on a canvas two ems high with the baseline at 1.3 em, or None if no font has some character."""
    family, style = rnd.choices(list(FAMILIES), list(FAMILIES.values()))[0], rnd.choices(*zip(*_STYLES.items()))[0]
    fonts = [font_file(name) for name in (family + style, *rnd.sample(_FALLBACKS, len(_FALLBACKS)))]
    tracking = px * (rnd.uniform(-0.04, 0.09) if rnd.random() < 0.4 else 0)
    space = max(glyph(fonts[0], px, " ").advance, 0.24 * px) * rnd.choice([1, 1, 1, 0.8, rnd.uniform(1, 2.5)])
    ligatures = [pair for pair in _LIGATURES if ord(pair[1]) in coverage(fonts[0])] * (rnd.random() < 0.4)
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
            path = next((path for path in fonts if ord(char) in coverage(path)), None)
            if path is None:
                return None
            shape = glyph(path, size, char)
            placed.append((shape.ink, round(x) + shape.left, round((1.3 - rise) * px) + shape.top))
            x += shape.advance + tracking + rnd.gauss(0, 0.012 * px)
    canvas = np.zeros((2 * px, round(x) + px), np.uint8)
    for ink, left, top in placed:
        area = canvas[max(top, 0) : top + ink.shape[0], left : left + ink.shape[1]]
        np.maximum(area, ink[: area.shape[0], : area.shape[1]], out=area)
    return canvas
