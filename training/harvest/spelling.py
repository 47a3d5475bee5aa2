"""Decides whether a text layer says what the page shows, and puts it in logical order."""

import unicodedata

import numpy as np
import regex

from edgetab.core import bidi
from edgetab.core.types import Array
from training.harvest.glyphs import UNKNOWN, Glyphs

RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_COMPATIBILITY_FORMS = regex.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")  # radicals, ligatures, joined shapes
_ORDER_IS_CERTAIN = regex.compile(r"[\p{Arabic}\p{Hebrew}\u060c\u061b\u061f\d .,:/\"'!?\u2013-]+")
_ORDER_IS_OPEN = regex.compile(r"\d[ ]*[\u2013-][ ]*\d|\d [.,:/]? ?\d|\p{M}")
_EXPECTED = (
    r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Hangul}"
    r"\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}\p{Common}\p{Inherited}"
)
# What wrong character maps produce, and no orthography does.
_MISSPELT = regex.compile(
    rf"[^{_EXPECTED}]|[\p{{C}}\ufffd]"
    r"|[\u0180-\u018e\u0190\u0191\u0193-\u019f\u01a2-\u01ae\u01b1-\u01cc\u01dd-\u0217\u021c-\u0258\u025a-\u02af]"
    r"|[\u03d8-\u03ff\u0460-\u048f\u1100-\u11ff\u3400-\u4dbf]"
    r"|\p{Latin}[\p{Cyrillic}\p{Arabic}\p{Hebrew}]|[\p{Cyrillic}\p{Arabic}\p{Hebrew}]\p{Latin}"
    r"|\p{Latin}\p{Greek}{2}|\p{Greek}{2}\p{Latin}|\p{Greek}\p{Cyrillic}|\p{Cyrillic}\p{Greek}"
    r"|[\u00c0-\u00ff]{4}|\p{Latin}[¡-©«¬¯±µ¶¸¼-¿\u00d7\u00f7]\p{Ll}|[¤¦¨¬¯¸]\p{L}|\p{L}[¤¦¨¬¯¸]|\b®\p{Ll}|\p{Ll}µ"
    r"|\p{Latin}[{|}~]\p{Ll}|\p{Ll}[{~](?: |$)"
    r"|(?<![\p{L}\p{M}])\p{M}|[\u0300-\u036f]"
    r"|[\u0e31\u0e34-\u0e3a\u0e47]{2}|[\u0e48-\u0e4b][\u0e31\u0e34-\u0e3a\u0e47-\u0e4c]|[\u0e40-\u0e44](?![\u0e01-\u0e2e])"
    r"|(?<![\u0e01-\u0e2e\u0e48-\u0e4b])[\u0e32\u0e33]|(?<![\u0e01-\u0e2e\u0e34-\u0e39])[\u0e4c]|\u0e4d"
    r"|[\u0901-\u0903\u0905-\u0914\u093e-\u094d][\u093e-\u094d]"
    r"|\p{Greek}{2}σ\b(?![.'’΄/])|ς\p{Ll}|[άέήίόύώ]\p{Ll}?[άέήίόύώ]\p{Ll}\p{Ll}|\p{Ll}(?=\p{Greek}{2})\p{Lu}\p{Ll}"
    r"|\u0629\p{Arabic}(?<=\p{L})|\u0627[\u0622\u0623\u0625\u0627]|[\u05da\u05dd\u05df\u05e3\u05e5][\u05d0-\u05ea]"
)
_FRAGILE = regex.compile(r"[\p{Arabic}\p{Devanagari}\p{Thai}]|\p{Greek}{3}|[\u1ea0-\u1ef9]")

# The heights above the baseline, in ems, between which the ink of these characters ends: (bottom, top).
_SHAPES = {
    "acemnorsuvwxzαεικνοπστυωавгежзиклмнопстхчшыьэюя": ((-0.1, 0.1), (0.3, 0.63)),
    "bdhklABCDEFGHIKLMNOPRSTUVWXYZδθλΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ": ((-0.1, 0.1), (0.54, 0.95)),
    "gpqyγημρχру": ((-0.35, -0.07), (0.3, 0.7)),
    "0123456789": ((-0.3, 0.12), (0.38, 0.95)),
    ".,": ((-0.3, 0.12), (0.0, 0.3)),
}
_NARROW, _BROAD = "Ιι", "ΑΒΔΕΖΗΘΚΛΜΝΞΟΠΣΤΥΦΧΩ"  # Greek capitals are all of one height
_BROAD_EMS = 0.36
_MEEM, _TALLEST_MEEM_EMS = 0x645, 0.55  # Word's faulty maps for Arabic call a lam a meem
_MOST_MISSHAPEN_SHARE = 0.1  # of a font's glyphs
_MOST_MISSPELT_SHARE = 0.2  # of a font's lines
_MOST_MISSPELT_FRAGILE_SHARE = 0.04  # in scripts whose maps often swap letters, so that most errors do not show
_LEAST_INK_EMS, _MOST_INK_EMS = 0.3, 1.7


def normalised(text: str) -> str:
    text = _COMPATIBILITY_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    text = regex.sub("\u0e4d([\u0e48-\u0e4b]?)\u0e32", "\\1\u0e33", text)  # Thai's sara am is drawn in two parts
    text = regex.sub(r"[µ∆](?=\p{Greek})|(?<=\p{Greek})[µ∆]", lambda sign: "μ" if sign[0] == "µ" else "Δ", text)
    return unicodedata.normalize("NFC", text)


def logical_order(shown: str) -> str | None:
    """For right-to-left text given from left to right. None where several orders would look the same."""
    text = normalised(bidi.logical_order(shown))
    return text if _ORDER_IS_CERTAIN.fullmatch(text) and not _ORDER_IS_OPEN.search(text) else None


def is_misspelt(text: str) -> bool:
    return bool(_MISSPELT.search(text))


def misshapen_fonts(glyphs: Glyphs) -> list[int]:
    """Fonts whose glyphs are not the shape of the characters that they claim to be, as in symbol and legacy fonts."""
    glyphs = glyphs[glyphs.upright]
    heights = (glyphs.origins[:, 1:] - glyphs.boxes[:, [3, 1]]) / np.maximum(glyphs.ems, 1e-6)[:, None]
    is_judged = glyphs.codes == UNKNOWN
    is_wrong = is_judged.copy()
    for letters, limits in _SHAPES.items():
        chosen, (low, high) = np.isin(glyphs.codes, list(map(ord, letters))), np.transpose(limits)
        is_judged |= chosen
        is_wrong |= chosen & ((heights < low) | (heights > high)).any(1)
    is_narrow, is_broad = (np.isin(glyphs.codes, list(map(ord, letters))) for letters in (_NARROW, _BROAD))
    widths = (glyphs.boxes[:, 2] - glyphs.boxes[:, 0]) / np.maximum(glyphs.ems, 1e-6)
    is_swapped = (is_narrow & (widths > 1.25 * _BROAD_EMS)) | (is_broad & (widths < 0.75 * _BROAD_EMS))
    is_swapped |= (glyphs.codes == _MEEM) & (heights[:, 1] > _TALLEST_MEEM_EMS)
    return [
        font
        for font in np.unique(glyphs.fonts).tolist()
        if is_wrong[own := glyphs.fonts == font].sum() > _MOST_MISSHAPEN_SHARE * is_judged[own].sum()
        or is_swapped[own].any()
        or np.ptp(heights[own], axis=1).max() > _MOST_INK_EMS
        or (own.sum() > 30 and heights[own].max() < _LEAST_INK_EMS)
    ]


def misspelt_fonts(texts: list[str], main_fonts: Array) -> list[int]:
    """Fonts in which so many lines are plainly wrong that the rest cannot be trusted."""
    is_wrong = np.array([is_misspelt(text) for text in texts], bool)
    is_fragile = np.array([bool(_FRAGILE.search(text)) for text in texts], bool)
    is_rife = (is_wrong & is_fragile).sum() > _MOST_MISSPELT_SHARE * is_fragile.sum()
    return [
        font
        for font in np.unique(main_fonts).tolist()
        if is_wrong[own := main_fonts == font].mean() > _MOST_MISSPELT_SHARE
        or (is_rife and is_fragile[own].any())
        or (is_wrong & is_fragile)[own].sum() > _MOST_MISSPELT_FRAGILE_SHARE * is_fragile[own].sum()
    ]
