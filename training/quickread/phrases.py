"""What a training line says: real cells' text, fresh numbers, raised marks, and scripts to decline."""

import json
import re
import string
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from edgetab.core.symbols import SUPERSCRIPTS
from training.quickread.alphabet import ALPHABET
from training.render.content import Corpus
from training.render.invention import invent

MAX_CHARS = 36
_CJK = [bytes([high, low]).decode("gb2312") for high in range(0xB0, 0xD7) for low in range(0xA1, 0xFF)]
_FOREIGN = (
    _CJK,
    _CJK[:50] + list("一二三十人入口上下大小工土日月年元，。（）：、％") * 3,
    [chr(code) for code in range(0x3041, 0x30F7) if not 0x3097 <= code <= 0x30A0],
    [chr(code) for code in range(0xAC00, 0xD7A3, 28)],
    list("БГДЖЗИЙЛПФЦЧШЩЫЭЮЯбвгджзийклмнптфцчшщъыьэюя"),
    list("εζηθιξπρςτυφψωΓΘΛΞΠΣΦΨΩ"),
)
_RARE_SYMBOLS = "÷¢©™‰∞≠←↔⇒∑∫∈∩∪∧□■○●◦▲▼△◆★☆✗✘☐☑½¼¾①②③Ⅱ℃₹₩«»¿ßæœÆðþεηθπρτφωΩΣ"
_ACCENTED = {
    "a": "àáâãäåąăā", "c": "çćč", "d": "đď", "e": "èéêëęěē", "g": "ğ", "i": "ìíîïı", "l": "ł", "n": "ñńň",
    "o": "òóôõöøőō", "r": "ř", "s": "śšşș", "t": "ț", "u": "ùúûüůű", "y": "ý", "z": "źżž",
    "A": "ÄÅÁÀ", "C": "ÇČ", "E": "ÉÈ", "I": "İÍ", "L": "Ł", "N": "Ñ", "O": "ÖØÓ", "S": "ŠŚŞ", "U": "ÜÚ", "Z": "ŻŽ",
}  # fmt: skip
_PRINTABLE = [char for char in ALPHABET[3:] if char not in SUPERSCRIPTS.values()]
_LONE = [*string.digits * 2, *string.ascii_letters, *"---––––———−−++**××•✓√%$?#/=±↑↓†.", "--", "..", "...", "**", "++"]
_NUMBER_FORMS = (
    *["{}"] * 8, "-{}", "−{}", "−{}", "– {}", "+{}", "({})", "({})", "{}%", "{} %", "({})%", "${}", "$ {}", "$({})",
    "$ ({})", "€{}", "{} €", "£{}", "¥{}", "<{}", "< {}", ">{}", "≤{}", "≥ {}", "{}±{}", "{} ± {}", "{}–{}", "{}-{}",
    "{} - {}", "{}/{}", "{} ({})", "{}({})", "{} ({}%)", "[{}, {}]", "({}; {})", "{}:{}", "{}*", "{}e-0{}", "{} × {}",
    "~{}", "{}°", "{},{}", "{}, {}",
)  # fmt: skip


@dataclass(frozen=True)
class Run:
    """A stretch of text on one level."""

    text: str
    level: Literal["base", "raised", "lowered"] = "base"
    silent: bool = False  # printed but not to be read, like a dot leader

    @property
    def label(self) -> str:
        if self.silent:
            return ""
        if self.level == "raised":
            return self.text.replace("−", "-").translate(str.maketrans(SUPERSCRIPTS))
        return self.text


class Phrases:
    """Draws lines from the cells of a corpus's tables, or of invented ones."""

    def __init__(self, corpus: Path | None) -> None:
        if corpus is None:
            texts = [text for seed in range(500) for text in invent(Random(seed)).texts]
        else:
            tables = (json.loads(line) for source in Corpus(corpus).sources for line in source)
            texts = [cell[0] for table in tables for row in table["rows"] for cell in row]
        cells = {" ".join(text.split()) for text in texts}
        printable = sorted(cell for cell in cells if re.fullmatch("[ -\u024f\u0391-\u03c9\u2010-\u2265]+", cell))
        printable = [cell for cell in printable if not set(cell) & set(SUPERSCRIPTS.values())]
        self.words = [cell for cell in printable if re.search("[A-Za-z]{2}", cell)]
        self.figures = [cell for cell in printable if not re.search("[A-Za-z]{2}", cell)]

    def draw(self, rnd: Random) -> list[Run]:
        kinds = (self._words, self._figures, number, lone_mark, gibberish, self._accented, self._foreign)
        text = rnd.choices(kinds, (36, 17, 22, 8, 7, 4, 4))[0](rnd)
        luck = rnd.random()
        if luck < 0.11:
            return with_script(text, rnd)
        if luck < 0.13 and text[-1].isalpha():
            return [Run(text), Run(rnd.choice([".", " ."]) * rnd.randint(4, 9), silent=True)]
        return [Run(text)]

    def _words(self, rnd: Random) -> str:
        text = excerpt(rnd.choice(self.words), rnd)
        return text.upper() if rnd.random() < 0.05 else text

    def _figures(self, rnd: Random) -> str:
        return excerpt(rnd.choice(self.figures), rnd)

    def _accented(self, rnd: Random) -> str:
        chars = list(self._words(rnd))
        for place in rnd.choices(range(len(chars)), k=1 + len(chars) // 6):
            chars[place] = rnd.choice(_ACCENTED.get(chars[place], chars[place]))
        return "".join(chars)

    def _foreign(self, rnd: Random) -> str:
        if rnd.random() < 0.3:
            foreign = rnd.choice(_RARE_SYMBOLS)
        else:
            foreign = "".join(rnd.choices(rnd.choice(_FOREIGN), k=rnd.choice([1, 1, 2, 3, 4, 7])))
        return rnd.choice([foreign, foreign, number(rnd) + foreign, f"{foreign} {self._words(rnd)[:8]}".strip()])


def excerpt(text: str, rnd: Random) -> str:
    """Whole words that fit one line."""
    if len(text) > MAX_CHARS:
        start = text.rfind(" ", 0, rnd.randrange(len(text))) + 1
        text = text[start : start + rnd.randint(10, MAX_CHARS)].rsplit(" ", 1)[0]
    return text


def number(rnd: Random) -> str:
    form = rnd.choice(_NUMBER_FORMS)
    thousands, point = rnd.choices([(",", "."), ("", "."), (".", ","), (" ", ","), ("", ",")], (10, 7, 1, 1, 1))[0]
    marks = str.maketrans({",": thousands, ".": point})
    most_digits = 8 if form.count("{}") == 1 else 3
    values = [10 ** rnd.uniform(-1.5, rnd.uniform(1, most_digits)) for _ in range(2)]
    return form.format(*(f"{value:,.{rnd.choice([0, 0, 0, 1, 1, 2, 2, 3, 4])}f}".translate(marks) for value in values))


def lone_mark(rnd: Random) -> str:
    return rnd.choice(_LONE)


def gibberish(rnd: Random) -> str:
    """Codes and rare symbols, so that the network reads what is printed rather than what is likely."""
    pool = rnd.choice([_PRINTABLE, _PRINTABLE, string.ascii_uppercase + string.digits * 2 + "-_", string.ascii_letters])
    return " ".join("".join(rnd.choices(pool, k=rnd.randint(1, 7))) for _ in range(rnd.randint(1, 2)))


def with_script(text: str, rnd: Random) -> list[Run]:
    """Add an exponent, a footnote mark or an index."""
    digit, letter = str(rnd.randint(0, 9)), rnd.choice("abcdefg")
    luck = rnd.random()
    if luck < 0.15:
        return [
            Run(f"{number(rnd)[:4].strip()}{rnd.choice([' × ', '×'])}10"),
            Run(rnd.choice("−−−-+1") + digit, "raised"),
        ]
    if luck < 0.7:
        marks = [
            digit,
            digit,
            "2",
            "2",
            "3",
            f"−{rnd.choice('123')}",
            f"({digit})",
            f"({digit})",
            f"1{digit}",
            f"{digit})",
        ]
        marks += [letter, letter, f"{letter},{rnd.choice('bcd')}", *"†‡§*+®", "th"]
        script = Run(rnd.choice(marks), "raised")
    else:
        script = Run(rnd.choice([digit, "2", "2", "50", "max", rnd.choice(string.ascii_letters)]), "lowered")
    ends = [match.end() for match in re.finditer(r"\w\b|\)", text)]
    cut = rnd.choice(ends) if ends and rnd.random() < 0.5 else len(text)
    return [Run(text[:cut]), script, Run(text[cut:])]
