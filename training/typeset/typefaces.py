"""Chooses installed fonts that can write a language, and hides from the engines those kept for measuring."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

from babel import Locale

from edgetab.errors import EdgetabError
from training.fonts import FAMILIES
from training.typeset.chance import Dice
from training.typeset.languages import Language

HELD_OUT = (
    "Noto Sans Display", "Cantarell", "PT Serif", "AR PL UKai", "UnGraphic", "IPAPGothic", "IPAGothic",
    "Scheherazade", "Nachlieli CLM", "Sarai", "Waree",
)  # fmt: skip
DEBIAN_PACKAGES = """fonts-adf-baskervald fonts-adf-gillius fonts-adf-universalis fonts-arphic-uming fonts-baekmuk
fonts-cabin fonts-clear-sans fonts-cmu fonts-comic-neue fonts-crosextra-caladea fonts-crosextra-carlito fonts-dejavu
fonts-dkg-handwriting fonts-ebgaramond fonts-freefont-ttf fonts-gargi fonts-go fonts-hosny-amiri fonts-inconsolata
fonts-inter fonts-ipafont-mincho fonts-kacst fonts-karla fonts-lato fonts-league-spartan fonts-liberation
fonts-liberation2 fonts-linuxlibertine fonts-lohit-deva fonts-nakula fonts-nanum fonts-noto-cjk fonts-noto-core
fonts-noto-mono fonts-ocr-b fonts-open-sans fonts-paratype fonts-roboto-unhinted fonts-sahadeva fonts-sil-charis
fonts-sil-gentium fonts-stix fonts-texgyre fonts-thai-tlwg fonts-unfonts-core fonts-vollkorn fonts-wqy-microhei
fonts-wqy-zenhei culmus"""

_ALPHABETIC = {
    "print": FAMILIES | {"Noto Sans": 2, "Noto Serif": 2, "FreeSans": 1, "FreeSerif": 1},
    "screen": {
        "Inter": 4, "Roboto": 4, "Open Sans": 3, "Noto Sans": 3, "Liberation Sans": 5, "Carlito": 3, "Lato": 2,
        "DejaVu Sans": 2, "Clear Sans": 1, "PT Sans": 1, "TeX Gyre Heros": 1, "Liberation Serif": 0.5, "Karla": 0.5,
    },
    "mono": {
        "Liberation Mono": 4, "DejaVu Sans Mono": 3, "TeX Gyre Cursor": 3, "Inconsolata": 1, "PT Mono": 1,
        "Noto Sans Mono": 1, "CMU Typewriter Text": 1, "FreeMono": 1, "Go Mono": 0.5, "OCR B": 0.5,
    },
}  # fmt: skip
_BY_SCRIPT: dict[str, dict[str, float]] = {
    "Hans": {"Noto Sans CJK SC": 3, "Noto Serif CJK SC": 4, "AR PL UMing CN": 2, "WenQuanYi Micro Hei": 1,
             "WenQuanYi Zen Hei": 1},
    "Hant": {"Noto Sans CJK TC": 3, "Noto Serif CJK TC": 3, "AR PL UMing TW": 3, "WenQuanYi Micro Hei": 1,
             "WenQuanYi Zen Hei": 1},
    "Japanese": {"Noto Sans CJK JP": 4, "Noto Serif CJK JP": 2, "IPAMincho": 2, "IPAPMincho": 1,
                 "Noto Sans Mono CJK JP": 1},
    "Korean": {"Noto Sans CJK KR": 3, "Noto Serif CJK KR": 2, "NanumGothic": 3, "NanumMyeongjo": 2, "UnBatang": 2,
               "NanumBarunGothic": 2, "UnDotum": 2, "Baekmuk Gulim": 1, "Baekmuk Batang": 1},
    "Arabic": {"Noto Naskh Arabic": 4, "Noto Sans Arabic": 3, "Amiri": 3, "DejaVu Sans": 2, "Noto Kufi Arabic": 1,
               "FreeSerif": 1, "KacstBook": 1, "KacstOffice": 1, "DejaVu Sans Mono": 0.3},
    "Hebrew": {"Liberation Sans": 4, "Liberation Serif": 2, "David CLM": 3, "Frank Ruehl CLM": 2, "Miriam CLM": 2,
               "Noto Sans Hebrew": 2, "Noto Serif Hebrew": 1, "DejaVu Sans": 1, "Hadasim CLM": 1, "FreeSans": 1},
    "Devanagari": {"Noto Sans Devanagari": 4, "Noto Serif Devanagari": 3, "Lohit Devanagari": 3, "Gargi": 1,
                   "Nakula": 1, "Sahadeva": 1, "FreeSerif": 1, "FreeSans": 1},
    "Thai": {"Laksaman": 4, "Garuda": 2, "Loma": 2, "Norasi": 2, "Kinnari": 2, "Noto Sans Thai": 2, "Umpush": 1,
             "Noto Serif Thai": 1, "Noto Looped Thai": 2, "Sawasdee": 0.5, "Tlwg Typo": 0.5},
}  # fmt: skip
_FALLBACKS = ("Liberation Sans", "DejaVu Sans", "Noto Sans", "FreeSerif", "Noto Sans CJK SC")


def can_write(language: Language) -> bool:
    return bool(_candidates(language, "print"))


def pick_family(dice: Dice, language: Language, use: str = "print") -> str:
    """`use` is "print", "screen" or "mono"."""
    return dice.weighted(_candidates(language, use) or _candidates(language, "print"))


def pick_stack(dice: Dice, language: Language, use: str = "print") -> list[str]:
    """Families in the order in which an engine tries them."""
    families = [pick_family(dice, language, use)]
    if language.script in _BY_SCRIPT:
        for_digits = "Liberation Mono" if use == "mono" else dice.one("Liberation Serif", "Carlito", "TeX Gyre Heros")
        families.insert(dice.chance(0.65), for_digits)
    return [*families, *_FALLBACKS]


def has_glyphs(text: str, language: Language) -> bool:
    return _repertoire(language).issuperset(text)


def write_fontconfig(folder: Path) -> dict[str, str]:
    """The environment in which an engine cannot fall back on a held-out font."""
    files = (file for family, (file, _) in _font_list() if family.startswith(HELD_OUT))
    globs = "".join(f"<glob>{escape(file)}</glob>" for file in files)
    path = folder / "fonts.conf"
    rejection = f"<selectfont><rejectfont>{globs}</rejectfont></selectfont>"
    usual = escape(os.environ.get("FONTCONFIG_FILE", "/etc/fonts/fonts.conf"))
    path.write_text(f"<fontconfig><include>{usual}</include>{rejection}</fontconfig>", encoding="utf-8")
    return {"FONTCONFIG_FILE": str(path)}


@cache
def _font_list() -> list[tuple[str, tuple[str, str]]]:
    """Each installed font's family, with its file and character ranges."""
    if not shutil.which("fc-list"):
        raise EdgetabError("Typesetting needs fontconfig and a font: apt install fontconfig fonts-liberation")
    listing = subprocess.check_output(["fc-list", "-f", r"%{family[0]}\t%{file}\t%{charset}\n"], encoding="utf-8")
    rows = sorted(line.split("\t") for line in listing.splitlines())
    return [(family, (file, charset)) for family, file, charset in rows]


@cache
def _characters(family: str) -> frozenset[str]:
    """Those of the family's fullest font."""
    charsets = [charset for name, (_, charset) in _font_list() if name == family and not name.startswith(HELD_OUT)]
    ranges = ([int(code, 16) for code in part.split("-")] for part in max(charsets, key=len, default="").split())
    return frozenset(chr(code) for ends in ranges for code in range(ends[0], ends[-1] + 1))


@cache
def _candidates(language: Language, use: str) -> dict[str, float]:
    if language.script in _BY_SCRIPT:
        letters = {char for char in _sample_text(language) if char.isalpha() and not char.isascii()}
        weights = _BY_SCRIPT[language.script]
        return {family: weights[family] for family in weights if len(letters & _characters(family)) > len(letters) / 2}
    letters = {char for char in _sample_text(language) if char.isalpha() and (char.isascii() or language.code != "en")}
    letters |= set("".join(letters).upper())
    return {family: weight for family, weight in _ALPHABETIC[use].items() if letters <= _characters(family)}


def _sample_text(language: Language) -> str:
    locale = Locale.parse(language.locales[0])
    weekdays, months = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return "".join([*weekdays.values(), *months.values(), *(locale.territories[code] for code in ("US", "DE", "CZ"))])


@cache
def _repertoire(language: Language) -> frozenset[str]:
    """The characters that some font draws, since the engines fall back on any that is installed."""
    return frozenset("\n").union(*map(_characters, (*_FALLBACKS, *_candidates(language, "print"))))
