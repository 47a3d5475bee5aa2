"""Blocks of running text, and what else a report's pages hold besides tables and figures."""

from training.typeset.columns import BULLETS, list_marker
from training.typeset.composer import Composer
from training.typeset.markup import colour, div, font_family, inline, paragraph, row


def spaced(page: Composer, html: str, style: str = "", part: str | None = None) -> str:
    return div(html, f"margin-bottom:{page.gap_ems:.1f}em;{style}", part=part)


def heading(page: Composer, text: str | None = None, size_ems: float | None = None) -> str:
    dice, look = page.dice, page.style_dice("heading")
    number = look.one("", "", "{}. ", "3.{} ").format(dice.randint(1, 9))
    text = text or number + page.words.phrase(6)
    style = f"{font_family(page.heading_families)};font-size:{size_ems or look.one(1, 1.1, 1.25, 1.5):.2f}em;"
    style += f"color:{colour(page.accent)};font-weight:{look.one(700, 700, 700, 400)};margin:.3em 0 .4em;"
    style += look.one(*[""] * 9, "border-bottom:1px solid", "text-align:center", "background:#ddd;padding:.2em .4em")
    return div(inline(text), style)


def body_text(page: Composer, most_sentences: int = 7) -> str:
    dice, words = page.dice, page.words
    html = inline(words.paragraph(most_sentences))
    if dice.chance(0.2):
        tag, mark = dice.one("b", "i", "u"), dice.one("", "", "¹", "²³", "⁴")
        html += f" <{tag}>{inline(words.phrase(3))}</{tag}>{inline(mark)} {inline(words.sentence())}"
    style = "text-align:justify;" * page.is_justified
    if page.indents_paragraphs:
        return div(html, f"{style}text-indent:1.6em;margin-bottom:.25em", part="prose")
    return spaced(page, html, style, part="prose")


def bullets(page: Composer) -> str:
    dice = page.dice
    bullet, most = dice.one(*BULLETS, "☐", "4.{n}"), dice.one(4, 8, 16, 30)
    hang_ems, style = dice.uniform(1.6, 3.5), f"margin-bottom:{dice.one(0, 0.2, 0.6)}em"
    items = (f"{list_marker(bullet, n)}\t{page.words.phrase(most, 2)}" for n in range(dice.randint(2, 8)))
    html = "".join(paragraph(inline(item), style, hang_ems) for item in items)
    return spaced(page, html, f"margin-inline-start:{dice.one(0, 1, 2)}em", part="prose")


def definitions(page: Composer) -> str:
    """Clauses, references or a glossary: text that hangs beside a short label."""
    dice, words = page.dice, page.words
    form, items = dice.one("[{n}]", "2.{n}", "{n}.", "({a})", ""), []
    label_style = f"flex:0 0 {3 if form else dice.uniform(8, 11):.1f}em;font-weight:{dice.one(400, 700)}"
    for n in range(dice.randint(3, 9)):
        label = list_marker(form, n) or words.phrase(1)
        items.append(row([div(inline(label), label_style), div(inline(words.paragraph(2)))], "margin-bottom:.4em"))
    return spaced(page, "".join(items), part="prose")


def callout(page: Composer) -> str:
    """Text in a box, which is no table of one cell."""
    frame = page.dice.one(
        "border:1px solid",
        "background:#eee",
        "border-inline-start:4px solid #777",
        "border:2px solid",
        "border-inline:1px solid",
    )
    title = div(f"<b>{inline(page.words.phrase(4))}</b>") * page.dice.chance(0.6)
    paragraphs = (div(inline(page.words.paragraph(4)), part="prose") for _ in range(page.dice.count(1, 6)))
    return spaced(page, title + "".join(paragraphs), f"{frame};padding:.7em")


def vertical_text(page: Composer) -> str:
    """Tiers of lines that run downwards, as in an East Asian newspaper."""
    dice = page.dice
    style = f"height:{dice.randint(9, 20)}em;width:100%;overflow:hidden;"
    style += dice.one("", "border-bottom:1px solid;") + "padding-bottom:.5em;margin-bottom:.5em"
    tiers = ("".join(div(inline(page.words.paragraph(6))) for _ in range(9)) for _ in range(dice.randint(1, 3)))
    return "".join(div(tier, style, css_class="vertical") for tier in tiers)


def running_line(page: Composer, edge: str) -> str:
    """A page's header or footer. `edge` is the side that may have a rule."""
    dice, words = page.dice, page.words
    number = dice.one("{}", "- {} -", f"{words.term('page')} {{}}", "{} / 48").format(dice.randint(1, 48))
    items = [number, *dice.sample([words.phrase(6), words.fake("company"), words.date_writer()()], dice.randint(0, 2))]
    dice.shuffle(items)
    style = f"font-size:{max(0.8, 9 / page.font_px):.2f}em;color:{colour(dice.one(0, 0, 102))};padding:.3em 0;gap:2em;"
    style += f"justify-content:{'space-between' if len(items) > 1 else dice.one('center', 'end')};"
    style += f"margin-{edge}:{dice.uniform(0.3, 2):.1f}em;" + f"border-{edge}:1px solid" * dice.chance(0.35)
    return row([div(inline(item)) for item in items], style)
