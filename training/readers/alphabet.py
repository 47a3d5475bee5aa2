"""What the readers can say. WideRead's alphabet is the start of FullRead's."""

import re
import unicodedata
from itertools import groupby

from bidi.algorithm import get_display

from edgetab.core.symbols import SUPERSCRIPTS, UNKNOWN
from edgetab.networks.readers.scripts import TO_SHAPES
from training.quickread.alphabet import LOOKALIKES


def _span(first: int, last: int) -> str:
    return "".join(char for char in map(chr, range(first, last + 1)) if unicodedata.category(char) != "Cn")


def _two_byte(codec: str, first_lead: int, last_lead: int) -> str:
    """The characters in some rows of a national standard."""
    pairs = (bytes([lead, trail]) for lead in range(first_lead, last_lead + 1) for trail in range(0x40, 0xFF))
    texts = (pair.decode(codec, "ignore") for pair in pairs)
    return "".join(text for text in texts if len(text) == 1 and text > "\u3000")


SYMBOLS = "–—…‰†‡§¶•·°±×÷≤≥≠≈≡∞√∑∏∫∂∈∩∪→←↑↓↔⇒©®™«»„¡¿¬ª½¼¾№€£¥¢₹₩₫₽₺₴₪₱₦฿☐☑☒✓✗○●■▲▼△▽◆◇★☆►" + "".join(
    SUPERSCRIPTS.values()
)
ACCENTED = re.sub("[×÷ĸŉĿŀĲĳſ]", "", _span(0xC0, 0x17F)) + "ƠơƯưȘșȚțƏə" + _span(0x1EA0, 0x1EF9)
GREEK = _span(0x388, 0x3CE) + "Ά"
CYRILLIC = _span(0x401, 0x45F) + "ҐґҒғҚқҢңҮүҰұҺһӘәӨө"
CJK_MARKS = (
    "，。、：；！？（）【】《》〈〉「」『』〔〕々〇ー※〒◎℃㎡㎥㎏㎜㎝㎞㈜㈱"
    + _span(0x2460, 0x2473)
    + _span(0x2160, 0x2169)
)
LETTERS = {
    "zh_Hans": _two_byte("gb2312", 0xB0, 0xF7),
    "zh_Hant": _two_byte("big5", 0xA4, 0xC5) + _two_byte("big5", 0xC6, 0xC6)[:63],
    "ja": _span(0x3041, 0x3094) + _span(0x30A1, 0x30F6) + _two_byte("euc_jp", 0xB0, 0xCF),
    "ko": _two_byte("euc_kr", 0xB0, 0xC8) + "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "ar": _span(0x621, 0x63A) + _span(0x641, 0x652) + _span(0x660, 0x66C) + _span(0x6F0, 0x6F9) + "،؛؟پچژکگی",
    "he": _span(0x5D0, 0x5EA) + "־",
    "hi": _span(0x901, 0x94D) + _span(0x964, 0x970),
    "th": _span(0xE01, 0xE3A) + _span(0xE40, 0xE59),
}
# 0 is CTC's blank.
_EUROPEAN = _span(0x20, 0x7E) + SYMBOLS + ACCENTED + GREEK + CYRILLIC
WIDE_ALPHABET = ["", UNKNOWN, *dict.fromkeys(_EUROPEAN.translate(TO_SHAPES))]
ALPHABET = list(dict.fromkeys([*WIDE_ALPHABET, *CJK_MARKS, *"".join(LETTERS.values())]))
_INDEX = {char: index for index, char in enumerate(ALPHABET)}
_UNKNOWN_INDEX = _INDEX[UNKNOWN]

# Characters that print cannot tell apart share a class. Those that leave no ink have none.
_FOLDED = (
    {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) not in _INDEX}
    | str.maketrans("□❑❏☑✅✔✘✕◦◯〇▪◼∙・･‧ㆍ〜￥￦―─׳״‚ΩÐ∑∏", "☐☐☐☑☑✓✗×○○○■■·····~¥₩——'\",ΩĐΣΠ")
    | LOOKALIKES
    | TO_SHAPES
    | dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u061c\ufe0e\ufe0f\u0640"))
    | {ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ₀₁₂₃₄₅₆₇₈₉"}
)
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3]")


def is_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def encode(text: str) -> list[int]:
    """The classes of a line's characters, from left to right as they are printed."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_FOLDED).split())
    printed = str(get_display(text, base_dir="R")) if is_right_to_left(text) else text
    return within([_INDEX.get(char, _UNKNOWN_INDEX) for char in printed], len(ALPHABET))


def within(classes: list[int], size: int) -> list[int]:
    """For the first `size` classes alone. Each run of others is one UNKNOWN, as no reader can count those."""
    runs = groupby(classes, lambda index: index >= size or index == _UNKNOWN_INDEX)
    return [index for is_unknown, run in runs for index in ([_UNKNOWN_INDEX] if is_unknown else run)]
