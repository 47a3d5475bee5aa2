"""Chooses a web-drawn page's kind, size and type, and has that kind compose it."""

from collections.abc import Callable
from typing import NamedTuple

from training.render.content import Corpus
from training.typeset import paper, screens
from training.typeset.chromium import WebPage
from training.typeset.composer import Composer
from training.typeset.markup import div, font_family
from training.typeset.typefaces import pick_stack
from training.typeset.wording import Wording


class Kind(NamedTuple):
    share: float
    compose: Callable[[Composer, float, float], str]
    medium: str = "portrait"


KINDS = {
    "report": Kind(15, paper.report),
    "article": Kind(8, paper.article),
    "office": Kind(9, paper.office),
    "invoice": Kind(10, paper.invoice),
    "statement": Kind(7, paper.statement),
    "ledger": Kind(3.5, paper.ledger, "small print"),
    "long table": Kind(2.5, paper.ledger),
    "tall": Kind(0.7, paper.ledger, "tall"),
    "form": Kind(5.5, paper.form),
    "panels": Kind(5, paper.panels),
    "timetable": Kind(2, paper.timetable, "landscape"),
    "slide": Kind(3.5, paper.slide, "slide"),
    "receipt": Kind(3.5, paper.receipt, "roll"),
    "no table": Kind(17, paper.no_table),
    "web page": Kind(4.5, screens.web_page, "screen"),
    "admin screen": Kind(5, screens.admin_screen, "screen"),
    "spreadsheet": Kind(7, screens.spreadsheet, "screen"),
}
_MONOSPACED = {"receipt": 0.7, "ledger": 0.3, "long table": 0.15, "statement": 0.12, "invoice": 0.12}


def compose_web_page(words: Wording, corpus: Corpus | None, kind: str) -> WebPage:
    dice, language, medium = words.dice, words.language, KINDS[kind].medium
    is_screen = medium == "screen"
    font_px, width, height = _size(words, medium)
    use = "screen" if is_screen else "mono" if dice.chance(_MONOSPACED.get(kind, 0.01)) else "print"
    families = pick_stack(dice, language, use)
    heading_families = pick_stack(dice, language) if use == "print" and dice.chance(0.3) else families
    page = Composer(words, corpus, font_px, families, heading_families, is_screen, 1 + (font_px > 21))
    across, down = (
        (0, 0)
        if is_screen
        else (dice.uniform(0.03, 0.11) * width, dice.uniform(1.5, 2.5 if medium == "slide" else 5.5))
    )
    html = KINDS[kind].compose(page, width - 2 * across, height - 2 * down)
    line_height = dice.uniform(1.15, 1.5) + 0.2 * (language.needs_shaping or language.is_cjk)
    style = [
        f"font-size:{font_px}px;line-height:{line_height:.2f};{font_family(families)}",
        f"padding:{down:.1f}em {across:.1f}em",
        f"{'max-height' if medium == 'roll' else 'height'}:100vh",
        "direction:rtl;text-align:right" * language.is_right_to_left,
        "font-weight:300" * dice.chance(0.08),
        # Printed and scanned letters are not fitted to the pixels, as a screen's may be.
        "text-rendering:geometricPrecision" * dice.chance(0.4 if is_screen else 0.9),
    ]
    root = div(html, ";".join(style), part="", css_class="" if is_screen or medium == "roll" else "stack")
    return WebPage(root, round(width * font_px), round(height * font_px), page.tables, kind, language)


def _size(words: Wording, medium: str) -> tuple[float, float, float]:
    """The em in pixels, and the page's width and height in ems."""
    dice = words.dice
    font_px = dice.triangular(11, 16.5, 13) if dice.chance(0.9) else dice.uniform(16, 20)
    width = dice.uniform(52, 72) * min(1, 15.5 / font_px)
    height = width * dice.one(1.294, 1.414)
    match medium:
        case "small print":
            font_px, width = dice.uniform(9, 11), dice.uniform(80, 100)
            width, height = dice.one((width, width * 1.35), (width * 1.35, width))
        case "landscape":
            width, height = height, width
        case "portrait" if dice.chance(0.08):
            width, height = height, width
        case "tall":
            font_px, height = dice.uniform(11, 13), width * dice.uniform(2, 3.2)
        case "slide":
            font_px, width = dice.uniform(15, 20), dice.uniform(48, 64)
            height = width * dice.one(0.5625, 0.5625, 0.75)
        case "roll":
            font_px, width, height = dice.uniform(13, 20), dice.uniform(22, 32), 100
        case "screen" if dice.chance(0.22):
            font_px, width, height = dice.one(22, 24, 26, 28), dice.uniform(48, 62), dice.uniform(28, 38)
        case "screen":
            font_px, width, height = dice.randint(12, 16), dice.uniform(60, 100), dice.uniform(40, 62)
    is_intricate = words.language.is_cjk or words.language.needs_shaping
    return round(font_px + is_intricate * (font_px < 13.5), 1), width, height
