"""Sets words of any script, properly shaped, for the characters and fonts that real pages are too few to teach."""

from itertools import accumulate, groupby
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, features

from edgetab.core.symbols import UNKNOWN
from edgetab.core.types import Pixels
from edgetab.errors import EdgetabError
from training.fonts import FALLBACKS, covers, font, pick_family
from training.quickread.phrases import number
from training.readers.alphabet import ACCENTED, CJK_MARKS, CYRILLIC, GREEK, LETTERS, SYMBOLS, is_right_to_left

_HAN = ("Noto Sans CJK {0}", "Noto Serif CJK {0}", "Noto Serif CJK {0}", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei")
_FAMILIES = {
    "zh_Hans": (*(name.format("SC") for name in _HAN), "AR PL UMing CN", "AR PL UMing CN"),
    "zh_Hant": (*(name.format("TC") for name in _HAN), "AR PL UMing TW", "AR PL UMing TW"),
    "ja": (*(name.format("JP") for name in _HAN[:4]), "Noto Sans CJK JP", "IPAMincho", "IPAPMincho"),
    "ko": ("Noto Sans CJK KR", "Noto Serif CJK KR", "NanumGothic", "NanumMyeongjo", "NanumBarunGothic", "NanumSquare",
           "Baekmuk Batang", "Baekmuk Dotum", "Baekmuk Gulim", "UnBatang", "UnDotum", "UnGungseo"),
    "ar": ("Amiri", "Noto Naskh Arabic", "Noto Sans Arabic", "Noto Kufi Arabic", "DejaVu Sans", "DejaVu Sans Mono",
           "FreeSerif", "KacstBook", "KacstOffice", "KacstNaskh", "KacstLetter", "KacstTitle", "Nazli", "Homa"),
    "he": ("Liberation Sans", "Liberation Serif", "Liberation Mono", "David CLM", "Frank Ruehl CLM", "Miriam CLM",
           "Aharoni CLM", "Hadasim CLM", "Noto Sans Hebrew", "Noto Serif Hebrew", "DejaVu Sans", "FreeSans"),
    "hi": ("Noto Sans Devanagari", "Noto Serif Devanagari", "Lohit Devanagari", "Gargi", "Nakula", "Sahadeva",
           "FreeSans", "FreeSerif"),
    "th": ("Garuda", "Kinnari", "Laksaman", "Loma", "Norasi", "Sawasdee", "Umpush", "Tlwg Typo", "Noto Sans Thai",
           "Noto Serif Thai", "Noto Looped Thai", "FreeSerif"),
}  # fmt: skip
_SHARES = {
    "zh_Hans": 18, "zh_Hant": 12, "ja": 10, "ko": 13, "ar": 9, "he": 4, "hi": 7, "th": 7, "vi": 16, "el": 5, "ru": 10,
}  # fmt: skip
_OTHER_SHARE = 0.5  # for each other language that has a list
_ALPHABETS = LETTERS | {"el": GREEK} | dict.fromkeys(("ru", "uk", "bg", "sr"), CYRILLIC)
_CJK = ("zh_Hans", "zh_Hant", "ja", "ko")
_NATIVE_DIGITS = {"ar": ("٠١٢٣٤٥٦٧٨٩", "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"), "hi": ("०१२३४५६७८९",), "th": ("๐๑๒๓๔๕๖๗๘๙",)}
# Scripts that the readers must own up to not knowing, and the code points of their consonants.
_UNREADABLE = {
    "Bengali": (0x995, 0x9A8), "Gujarati": (0xA95, 0xAA8), "Gurmukhi": (0xA15, 0xA28), "Telugu": (0xC15, 0xC28),
    "Kannada": (0xC95, 0xCA8), "Malayalam": (0xD15, 0xD28), "Tamil": (0xBAE, 0xBB9), "Sinhala": (0xD9A, 0xDB1),
    "Myanmar": (0x1000, 0x1021), "Georgian": (0x10D0, 0x10F0), "Armenian": (0x561, 0x586), "Khmer": (0x1780, 0x17A2),
    "Ethiopic": (0x1200, 0x1248),
}  # fmt: skip


class Words:
    """A folder of `<language>.txt` lists, commonest word first."""

    def __init__(self, folder: Path, weight: float = 1) -> None:
        """`weight` multiplies the share of the scripts that only FullRead knows."""
        self._words = {path.stem: path.read_text("utf-8").split() for path in sorted(folder.glob("*.txt"))}
        if not self._words:
            raise EdgetabError(f"{folder} holds no word lists. docs/data.md describes them.")
        if not features.check("raqm"):
            raise EdgetabError("Pillow cannot shape text without FriBiDi. On Debian, install libfribidi0.")
        shares = {language: _SHARES.get(language, _OTHER_SHARE) for language in self._words}
        self._shares = list(accumulate(share * (weight if name in LETTERS else 1) for name, share in shares.items()))

    def draw(self, px: int, rnd: Random) -> tuple[Pixels, str] | None:
        """Ink and its text, on a canvas like `typeset`'s. None if the chosen fonts lack some character."""
        style = rnd.choice(["", "", "", ":bold"])
        if rnd.random() < 0.025:
            script, (first, last) = rnd.choice(list(_UNREADABLE.items()))
            text = "".join(chr(rnd.randint(first, last)) for _ in range(rnd.randint(2, 8)))
            ink = _set(text, [f"Noto {rnd.choice(['Sans', 'Serif'])} {script}{style}"], px)
            return None if ink is None else (ink, UNKNOWN)
        language = rnd.choices(list(self._words), cum_weights=self._shares)[0]
        text, latin = self._phrase(language, rnd), pick_family(rnd) + style
        families = [rnd.choice(_FAMILIES[language]) + style] if language in _FAMILIES else []
        if language in _CJK and rnd.random() < 0.4:  # Latin and digits are often set in another font
            families.insert(0, rnd.choice(["Liberation Serif", "Liberation Sans"]) + style)
        ink = _set(text, [*families, latin, *FALLBACKS[:3]], px)
        return None if ink is None else (ink, text)

    def _phrase(self, language: str, rnd: Random) -> str:
        parts = [self._part(language, rnd) for _ in range(rnd.choice([1, 2, 2, 3, 3, 4]))]
        if language in (*_CJK[:3], "th") and rnd.random() < 0.9:
            return "".join(parts + [self._part(language, rnd)] * rnd.randint(0, 1))
        text = " ".join(parts)
        return rnd.choice([text, text, text.capitalize(), text.title(), text.upper()])

    def _part(self, language: str, rnd: Random) -> str:
        words, luck = self._words[language], rnd.random()
        word = words[int(len(words) * rnd.random() ** 3)]
        if luck < 0.12:
            digits = rnd.choice(["0123456789", *_NATIVE_DIGITS.get(language, ())])
            return number(rnd)[:10].strip().translate(str.maketrans("0123456789", digits))
        if luck < 0.15:
            return rnd.choice(self._words.get("en", words)[:5000])
        if luck < 0.19:
            return rnd.choice(CJK_MARKS + SYMBOLS[-50:] if language in _CJK else SYMBOLS)
        if luck < 0.31:
            wide = ("{}，", "{}。", "{}、", "{}：", "（{}）", "（{}）", "《{}》", "「{}」") * (language in _CJK[:3])
            own = ("{}،",) * (language == "ar") + ("{}।",) * (language == "hi")
            return rnd.choice(("{},", "{}.", "{}:", "({})", "({})", "{}/", "{}-", '"{}"', *wide, *own)).format(word)
        # Letters at random, so that rare ones are learnt too. Scripts with combining marks need real words.
        if luck < (0.6 if language in _CJK else 0.36) and language not in ("hi", "th"):
            letters = [char for char in rnd.choices(_ALPHABETS.get(language, ACCENTED), k=4) if char.isalpha()]
            return "".join(letters[: rnd.randint(1, 4)]) or word
        return word


def _set(text: str, patterns: list[str], px: int) -> Pixels | None:
    """Each run of text is set in the first font that has it. Right-to-left text must all be in one font."""
    is_rtl = is_right_to_left(text)
    pieces = [text] if is_rtl or covers(patterns[0], text) else text
    chosen = [next((pattern for pattern in patterns if covers(pattern, piece)), None) for piece in pieces]
    if None in chosen:
        return None
    canvas, x = Image.new("L", (px * (2 * len(text) + 2), 2 * px)), float(px)
    pen, direction = ImageDraw.Draw(canvas), "rtl" if is_rtl else "ltr"
    for pattern, group in groupby(zip(chosen, pieces, strict=True), lambda pair: pair[0]):
        run, face = "".join(piece for _, piece in group), font(pattern, px, shaped=True)
        pen.text((x, 1.3 * px), run, 255, face, anchor="ls", direction=direction)
        x += face.getlength(run, direction=direction)
    return np.array(canvas)[:, : round(x) + px]
