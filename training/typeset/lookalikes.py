"""Text that lines up in columns and is no table: contents, indexes, code, equations and margin notes."""

import re

from training.typeset.composer import Composer
from training.typeset.figures import logo
from training.typeset.markup import div, inline, lines, row
from training.typeset.prose import body_text, definitions, heading, spaced


def contents_list(page: Composer, most_entries: int = 14) -> str:
    dice, words = page.dice, page.words
    filler = div("", css_class="leader") if dice.chance(0.4) else div("", "flex:1")
    label = dice.one("", "", "{0}.{1}", "{1}.", f"{words.word().title()} {{0}}.{{1}}:")
    spacing, chapter_gap = dice.one(0, dice.uniform(0, 0.7)), dice.one(0, dice.uniform(0.4, 1.6))
    chapter_style = dice.one("font-weight:bold", "font-weight:bold", "text-transform:uppercase", "font-size:1.15em")
    indent, chapter_share, has_pages = dice.one(0, 1.5), dice.one(0, 0.2, 0.4), dice.chance(0.6)
    chapter, number, entries = 0, 1, []
    for n in range(dice.randint(most_entries // 3, most_entries)):
        is_chapter, number = dice.chance(chapter_share) or (n == 0 and chapter_share > 0), number + dice.count(1, 12)
        chapter += is_chapter
        title = inline(f"{(f'{chapter}.' if is_chapter else label.format(chapter, n % 9 + 1))} {words.phrase(8)}")
        style = f"margin-top:{spacing + chapter_gap * is_chapter:.1f}em;"
        style += chapter_style if is_chapter else f"padding-inline-start:{indent}em"
        entries.append(row([div(title), filler, div(str(number), "flex:none") * (has_pages or not is_chapter)], style))
    title = heading(page, words.term("contents"), dice.uniform(1, 2)) * dice.chance(0.7)
    return spaced(page, title + "".join(entries), f"width:{dice.one(100, 100, dice.randint(60, 100))}%")


def word_columns(page: Composer, width_ems: float) -> str:
    """An index or a list of names, which runs down one column and on into the next."""
    dice, words = page.dice, page.words
    n_columns, marker = max(1, min(dice.randint(2, 4), int(width_ems / 14))), dice.one("", "", "•\t", "☐\t")
    entries = sorted(words.phrase(3) + f", {dice.randint(1, 400)}" * (not marker) for _ in range(dice.randint(8, 36)))
    return spaced(page, lines("\n".join(marker + entry for entry in entries)), f"columns:{n_columns}")


def code(page: Composer, width_ems: float) -> str:
    """Settings, source code or a terminal's output, whose letters line up in columns."""
    dice, words = page.dice, page.words
    width, pad, value, text = int(width_ems / 0.62) - 3, dice.randint(10, 22), words.code_writer(), list[str]()
    for _ in range(dice.count(1, 4)):
        comment = dice.one("# {}", "// {}", "/* {} */", "; {}")
        form = dice.one(
            '{name}= "{value}"', '{name}= {value}{note}', '{name}= {value}{note}', "{name}: {value}", "$ {text}",
            "{text}", "    {name}{value},{note}", "  if ({word} == {value}) {{", "/* {text:60} */", "<{word}>{text}",
        )  # fmt: skip
        text += dice.one([], [comment.format(words.phrase(6))], ["/" + "*" * min(63, width - 2) + "/"], [""])
        for _ in range(dice.randint(2, 9)):
            name, note = f"{words.word()}_{words.word()}"[: pad - 1], " # " + words.phrase(5)
            fields = {"name": name.ljust(pad), "value": value().ljust(12 * ("note" in form)), "note": note}
            text.append(form.format(**fields, text=words.phrase(10)[:60], word=words.word()))
    look = dice.one(
        "background:#222;color:#eee", "background:#ddd", "background:#eee", "border:1px solid;border-radius:.8em",
        "border-block:1px solid", "", "",
    )  # fmt: skip
    title_bar = div(inline(words.phrase(3)), "background:#444;color:#fff") * dice.chance(0.15)
    listing = div(
        inline("\n".join(line[:width] for line in text)), "white-space:pre;font-size:.9em;direction:ltr;text-align:left"
    )
    return spaced(page, title_bar + listing, f"font-family:monospace;padding:.5em;overflow:hidden;{look}")


def equations(page: Composer) -> str:
    dice, in_words = page.dice, page.dice.chance(0.35)

    def term(depth: int) -> str:
        letter, digit = f"<mi>{dice.choice('xyzabnkαβλσθ')}</mi>", f"<mn>{dice.randint(0, 9)}</mn>"
        if in_words and not depth:
            return dice.one(f"<mtext>{inline(page.words.phrase(2))}</mtext>", f"<mn>{dice.count(1, 999)}</mn>")
        if not depth:
            return dice.one(letter, digit, f"<msub>{letter}{digit}</msub>", f"<msup>{letter}{digit}</msup>")
        first, second = term(depth - 1), term(dice.randrange(depth))
        matrix = "".join(f"<mtr>{''.join(f'<mtd>{term(0)}</mtd>' for _ in range(3))}</mtr>" for _ in range(3))
        return dice.weighted({
            f"<mfrac>{first}{second}</mfrac>": 3, f"<mrow>{first}<mo>{dice.choice('+−×')}</mo>{second}</mrow>": 5,
            f"<msqrt>{first}</msqrt>": not in_words, f"<mrow><munder><mo>∑</mo>{letter}</munder>{first}</mrow>": 1,
            f"<mrow><mo>[</mo><mtable>{matrix}</mtable><mo>]</mo></mrow>": depth == 2 and not in_words,
        })  # fmt: skip

    is_numbered, rows = dice.chance(0.6), []
    formulas = [f"{term(in_words)}<mo>=</mo>{term(2)}" for _ in range(dice.randint(1, 4))]
    if dice.chance(0.5):  # alike but for their numbers, as worked examples are
        formulas = [re.sub(r"(?<=<mn>)\d", lambda _: str(dice.randint(1, 9)), formulas[0]) for _ in formulas]
    for n, formula in enumerate(formulas, 1):
        display = div(f"<math display=block>{formula}</math>", "margin:.3em auto")
        rows.append(row([display, div(f"({n})", "flex:none") * is_numbered], "align-items:center"))
    return spaced(page, "".join(rows), "overflow:hidden")


def margin_notes(page: Composer) -> str:
    """Running text with a few words or a drawing beside it, as in a statute or a manual."""
    dice, words = page.dice, page.words
    has_drawings, is_outer, rows = dice.chance(0.3), dice.chance(0.25), []
    note_style = f"flex:0 0 {dice.randint(14, 28)}%;" + dice.one("font-size:.8em", "font-weight:bold", "")
    for _ in range(dice.randint(2, 5)):
        note = logo(page) if has_drawings else inline(words.phrase(5)) * dice.chance(0.7)
        text = body_text(page, 2) if has_drawings else dice.one(body_text, body_text, definitions)(page)
        rows.append(row([div(note, note_style), div(text, "flex:1")][:: -1 if is_outer else 1], "gap:1em"))
    return spaced(page, "".join(rows), dice.one("", "", "border:1px solid;padding:.6em") * has_drawings)


def numbered_fields(page: Composer, width_ems: float) -> str:
    """The front of a patent or a notice: labelled entries down the page, with a rule here and there."""
    dice, words = page.dice, page.words
    form, label_ems, bands = dice.one("({})", "{}.", "II.{})"), dice.one(0, 0, dice.uniform(8, 12)), []

    def entry() -> str:
        label = div(inline(words.term("field")) + ":", f"flex:0 0 {label_ems:.1f}em" * bool(label_ems))
        value = div(lines(dice.one(words.fake("address"), words.fake("company"), words.sentence(14))), "flex:1")
        number = div(form.format(dice.randint(10, 89)), "flex:0 0 2.8em")
        return row([number, label + value if label_ems else div(label + value)], "margin-bottom:.6em")

    for _ in range(dice.randint(1, 3)):
        n_columns, divider = dice.randint(1, 1 + (width_ems > 44)), dice.one("", "border-inline-start:1px solid")
        columns = [
            div("".join(entry() for _ in range(dice.randint(1, 5))), f"flex:1;padding:.4em;{divider * bool(n)}")
            for n in range(n_columns)
        ]
        bands.append(row(columns, dice.one("border-top:1px solid", "border-top:1px solid", "")))
    return spaced(page, "".join(bands))
