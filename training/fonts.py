"""The installed fonts that training text is set in. Without fontconfig, Pillow's own font stands in for all."""

import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from random import Random

from PIL import ImageFont

# Weighted by how often documents look like each. docs/training.md lists the Debian packages.
FAMILIES = {
    "Liberation Sans": 10, "Liberation Serif": 10, "TeX Gyre Heros": 7, "TeX Gyre Termes": 7, "Carlito": 5,
    "CMU Serif": 6, "TeX Gyre Pagella": 4, "Open Sans": 3, "Lato": 2, "Roboto": 2, "Cabin": 2, "PT Sans": 3,
    "Gillius ADF": 3, "Gillius ADF No2": 1, "Charis SIL": 3, "Linux Libertine O": 3, "Caladea": 2, "DejaVu Sans": 2,
    "TeX Gyre Heros Cn": 2, "Liberation Sans Narrow": 2, "STIXGeneral": 3, "EB Garamond": 2, "TeX Gyre Schola": 2,
    "Noto Sans": 2, "Gentium": 1, "Baskervald ADF Std": 1, "Universalis ADF Std": 2, "Clear Sans": 1, "Inter": 1,
    "Open Sans:light": 1.5, "Lato:light": 0.5, "Roboto:light": 0.5, "Roboto Condensed": 1, "PT Sans Narrow": 0.5,
    "Oxygen\\-Sans": 0.5, "Karla": 0.5, "Go": 0.5, "CMU Sans Serif": 1, "CMU Bright": 0.5,
    "TeX Gyre Adventor": 1, "TeX Gyre Bonum": 1, "DejaVu Serif": 1, "Linux Biolinum O": 1, "Vollkorn": 0.7,
    "Liberation Mono": 1, "TeX Gyre Cursor": 1, "DejaVu Sans Mono": 0.7, "CMU Typewriter Text": 0.5,
    "Inconsolata": 0.4, "Comic Neue": 0.7, "League Spartan": 0.4, "AR PL UMing CN": 1, "IPAMincho": 0.5,
    "WenQuanYi Micro Hei": 0.7, "DkgHandwriting": 0.2, "Noto Serif": 1,
}  # fmt: skip
FALLBACKS = ("STIXGeneral", "DejaVu Sans", "FreeSerif", "AR PL UMing CN", "IPAMincho", "WenQuanYi Micro Hei")


def pick_family(rnd: Random) -> str:
    return rnd.choices(list(FAMILIES), list(FAMILIES.values()))[0]


@cache
def font(pattern: str, px: int, shaped: bool = False) -> ImageFont.FreeTypeFont:
    """`pattern` is fontconfig's, such as "Lato:bold"."""
    path, index, _ = _match(pattern)
    if path:
        engine = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
        return ImageFont.truetype(path, px, index, layout_engine=engine)
    builtin = ImageFont.load_default(px)
    assert isinstance(builtin, ImageFont.FreeTypeFont)
    return builtin


def first_with(char: str, patterns: Iterable[str]) -> str | None:
    """The first of the fonts that has a glyph for `char`."""
    return next((pattern for pattern in patterns if covers(pattern, char)), None)


def covers(pattern: str, text: str) -> bool:
    return _match(pattern)[2].issuperset(map(ord, text))


@cache
def _match(pattern: str) -> tuple[str, int, frozenset[int]]:
    """A font's file, its place in that file, and the characters that it covers."""
    command = ["fc-match", "-f", "%{file}\n%{index}\n%{charset}", pattern]
    path, index, charset = (subprocess.check_output(command, text=True) if shutil.which("fc-match") else "\n\n").split(
        "\n"
    )
    ranges = ([int(code, 16) for code in part.split("-")] for part in (charset or "20-7e").split())
    return path, int(index or 0), frozenset(code for ends in ranges for code in range(ends[0], ends[-1] + 1))
