"""What business documents print around their tables, lined up much as a table is, and no part of one."""

from collections.abc import Callable

from training.typeset.columns import amount_writer, cell_writer
from training.typeset.composer import Composer
from training.typeset.figures import logo
from training.typeset.markup import div, inline, lines, row
from training.typeset.prose import heading, spaced


def letterhead(page: Composer, title: str | None = None) -> str:
    dice, words = page.dice, page.words
    name = heading(page, words.fake("company"), dice.uniform(1.2, 2))
    contacts = [*words.fake("address").split("\n"), words.fake("phone_number"), words.fake("safe_email")]
    contacts = contacts[: dice.randint(2, 5)]
    contact = div(lines(dice.one("\n", "\n", " · ", " | ").join(contacts)), "font-size:.9em")
    items = dice.one([name + contact], [name, contact], [logo(page), name + contact], [logo(page), name])
    items += [heading(page, title, dice.uniform(1.5, 2.4))] if title else []
    if dice.chance(0.25):
        items.reverse()
    blocks = [div(item, f"text-align:{page.sides[n == len(items) - 1 and n > 0]}") for n, item in enumerate(items)]
    style = dice.one("", "", "border-bottom:1px solid", "border-bottom:3px solid #555", "background:#ddd;padding:1em")
    return spaced(page, row(blocks, "justify-content:space-between;gap:2em"), f"padding-bottom:.5em;{style}")


def address(page: Composer) -> str:
    dice, words = page.dice, page.words
    label = div(f"<b>{inline(words.term('addressee'))}{dice.one('', ':')}</b>") * dice.chance(0.6)
    return label + lines(f"{words.fake(dice.one('name', 'company'))}\n{words.fake('address')}")


def details(page: Composer, n_pairs: int | None = None) -> str:
    """Labels and their values, with no rules between them."""
    dice, words, look = page.dice, page.words, page.style_dice("details")
    colon, weight, is_aligned = look.one(":", ":", ""), look.one(400, 700), look.chance(0.75)
    label_side, value_side = (page.sides[look.chance(0.2)] for _ in range(2))
    html = ""
    for _ in range(n_pairs or dice.randint(2, 7)):
        label = inline(words.term("field") + colon)
        value = inline(cell_writer(words, dice.one("code", "code", "date", "name", "amount", "label", "city"))())
        if is_aligned:
            html += div(label, f"font-weight:{weight};text-align:{label_side}") + div(value, f"text-align:{value_side}")
        else:
            html += div(f'<span style="font-weight:{weight}">{label}</span> {value}')
    gaps = f"gap:{look.uniform(0, 0.4):.1f}em {look.uniform(0.8, 4):.1f}em"
    return div(html, f"display:grid;grid-template-columns:auto auto;justify-content:start;{gaps}" * is_aligned)


def parties(page: Composer, width_ems: float) -> str:
    """Addresses and details, side by side."""
    arrangements: list[list[Callable[[Composer], str]]] = [
        [address, details], [address, details], [details, details], [details], [address],
        [address, address, details], [details, address],
    ]  # fmt: skip
    makers = page.dice.choice(arrangements)
    blocks = [div(make(page)) for make in makers[: max(1, int(width_ems / 17))]]
    return spaced(
        page, row(blocks, f"justify-content:{page.dice.one('space-between', 'space-between', 'start')};gap:3em")
    )


def ruled_details(page: Composer, width_ems: float) -> str:
    """Details in columns, between rules, close above a table."""
    dice, n_pairs = page.dice, page.dice.randint(2, 4)
    blocks = [
        div(details(page, n_pairs), "flex:1") for _ in range(max(1, min(dice.randint(2, 3), int(width_ems / 17))))
    ]
    rules = "".join(f"border-{side}:1px solid;" for side in ("top", "bottom") if dice.chance(0.7))
    return row(blocks, f"{rules}padding:.3em 0;gap:1em;margin-bottom:{dice.skewed(0.1, 1.2):.1f}em")


def blanks(page: Composer) -> str:
    """Questions with lines to write on, and boxes to tick."""
    dice, words = page.dice, page.words
    blank, rows = div("", f"flex:1 0 3em;border-bottom:1px {dice.one('solid', 'solid', 'dotted')}"), []
    for _ in range(dice.randint(2, 7)):
        labels = [div(inline(words.term("field") + ":")) for _ in range(dice.count(1, 3))]
        options = [div(f"{dice.choice('☐☐☑')} {inline(words.phrase(2))}") for _ in range(dice.randint(2, 3))]
        children = [labels[0], *options] if dice.chance(0.3) else [label + blank for label in labels]
        rows.append(row(children, "gap:.9em;margin-top:.8em"))
    return spaced(page, "".join(rows))


def signatures(page: Composer) -> str:
    dice, words = page.dice, page.words
    style = f"flex:0 1 14em;margin-top:3em;border-top:{dice.one('1px solid', '1px dotted', '0')};text-align:center"
    blocks = [div(lines(f"{words.fake('name')}\n{words.phrase(2)}"), style) for _ in range(dice.randint(1, 3))]
    return spaced(page, row(blocks, "justify-content:space-between;gap:2em"))


def small_print(page: Composer) -> str:
    """A footer of addresses and bank details in columns."""
    dice, words = page.dice, page.words
    account = words.code_writer()
    columns = [
        f"{words.fake('company')}\n{words.fake('address')}",
        f"{words.fake('phone_number')}\n{words.fake('safe_email')}\n{words.fake('name')}",
        *("\n".join(f"{words.term('field')}: {account()}" for _ in range(3)) for _ in range(2)),
    ]
    style = f"justify-content:space-between;gap:1.5em;font-size:{max(0.75, 9 / page.font_px):.2f}em;padding-top:.5em;"
    return row(
        [div(lines(text)) for text in columns[: dice.randint(2, 4)]], style + dice.one("", "border-top:1px solid")
    )


def cards(page: Composer, width_ems: float) -> str:
    """Headline figures in a row."""
    dice, words = page.dice, page.words
    frame = dice.one("border:1px solid #bbb", "background:#eee", "border-top:3px solid #555", "")
    write, style, blocks = amount_writer(words), f"flex:1;padding:.8em;border-radius:{dice.one(0, 0.5)}em;{frame}", []
    for _ in range(max(1, min(dice.randint(2, 5), int(width_ems / 14)))):
        figure = div(inline(write()), "font-size:1.4em;font-weight:bold;white-space:nowrap")
        blocks.append(div(div(inline(words.phrase(2)), "color:#555") + figure, style))
    return spaced(page, row(blocks, "gap:1em"))
