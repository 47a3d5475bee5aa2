"""The kinds of column that invented tables are made of. A column's cells all look alike."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from training.typeset.vocabulary import UNITS
from training.typeset.wording import Wording

type Writer = Callable[[], str]
BULLETS = ("•", "•", "•", "-", "–", "▪", "○", "·", "{n}.", "{n})", "({n})", "({a})", "{a})", "{a}.")
LARGEST_AMOUNT = 3e7
_NUMERIC = ("quantity", "price", "amount", "debit", "credit", "percent", "measure")


@dataclass(frozen=True)
class Column:
    kind: str
    heading: str
    write: Writer

    @property
    def is_numeric(self) -> bool:
        return self.kind in _NUMERIC


def make_columns(words: Wording, kinds: list[str], largest_amount: float = LARGEST_AMOUNT) -> list[Column]:
    """The columns of money share one way of writing it."""
    dice, amount = words.dice, amount_writer(words, largest_amount)
    columns = []
    for kind in kinds:
        heading = words.term(kind) if dice.chance(0.8) else words.phrase(dice.one(2, 3, 5))
        write = amount if kind in ("price", "amount", "debit", "credit") else cell_writer(words, kind)
        columns.append(Column(kind, heading, write))
    return columns


def list_marker(form: str, index: int) -> str:
    return form.format(n=index + 1, a=chr(ord("a") + index % 26))


def amount_writer(words: Wording, most: float = LARGEST_AMOUNT) -> Writer:
    dice = words.dice
    largest, places = dice.skewed(100, most), dice.one(2, 2, 2, 0)
    has_sign, is_grouped, losses = dice.chance(0.3), dice.chance(0.88), dice.one(0, 0, 0, 0.1, 0.1, 0.4)
    negative = dice.one("-{}", "-{}", "({})", "({})", "−{}", "{}-", "{} DR", *["△{}"] * 5 * words.language.is_cjk)
    positive = {"{} DR": "{} CR", "-{}": dice.one("{}", "{}", "+{}")}.get(negative, "{}") if losses else "{}"

    def write() -> str:
        value = dice.skewed(largest / 300, largest)
        value = round(value) if dice.chance(0.25) else value
        text = words.money(value) if has_sign else words.number(value, places, is_grouped)
        return (negative if dice.chance(losses) else positive).format(text)

    return write


def cell_writer(words: Wording, kind: str) -> Writer:
    dice = words.dice
    match kind:
        case "index":
            numbers, form = count(dice.one(1, 1, 1, dice.randint(2, 300))), dice.one("{}", "{}", "{}.", "{:02}", "1.{}")
            return lambda: form.format(next(numbers))
        case "code":
            return words.code_writer()
        case "date":
            return words.date_writer()
        case "time":
            return _time_writer(words)
        case "label" | "description":
            most = dice.one(1, 2, 3, 4) if kind == "label" else dice.one(3, 4, 6, 10)
            return lambda: words.phrase(most)
        case "paragraphs":
            return _paragraph_writer(words)
        case "country":
            return words.country
        case "unit":
            units = dice.sample(UNITS, dice.randint(2, 8))
            return lambda: dice.choice(units)
        case "status":
            states = [words.term("state") for _ in range(dice.randint(2, 4))]
            return lambda: dice.choice(states)
        case "check":
            labels = dice.one([""], [""], [""], [f" {words.term('check')}" for _ in range(2)])
            ticked = dice.one(0, 0.3, 0.5)
            return lambda: " ".join("☐☑"[dice.chance(ticked)] + label for label in labels)
        case "mark":
            marks = dice.one(("✓", ""), ("✓", "✗"), ("X", ""), ("●", "○"), ("√", "×"), ("+", "-"), ("Y", "N"))
            return lambda: dice.choice(marks)
        case "blank":
            return str
        case "price" | "amount":
            return amount_writer(words)
        case "quantity" | "percent" | "measure" | "estimate":
            return _figure_writer(words, kind)
    return lambda: words.fake(kind)


def _figure_writer(words: Wording, kind: str) -> Writer:
    dice = words.dice
    largest = 99 if kind == "percent" else dice.skewed(5, 20_000 if kind != "estimate" else 300)
    places = 0 if kind == "quantity" else dice.one(0, 1, 1, 2, 2, 3 - (kind == "percent"))
    forms = {
        "quantity": [["{}"]] * 12 + [["{} x"], [f"{{}} {dice.choice(UNITS)}"]],
        "percent": [["{}%"], ["{}%"], ["{} %"], ["{}"], ["+{}%", "-{}%"], ["{}%", "({})%"]],
        "measure": [["{}"], ["{}"], ["{}", "{}", "−{}"], ["{}", "-{}"], ["{}", "{}", "{}*", "<{}", "{}**", "≥{}"],
                    [f"{{}} {dice.choice(UNITS)}"], [f"{{}} × 10{power}" for power in "²³⁴⁵⁶"]],
        "estimate": [["{} ± {}"], ["{} ({})"], ["{} ({}%)"], ["{}–{}"], ["{} ({}–{})"], ["{}\n({})"], ["{} / {}"]],
    }  # fmt: skip
    shapes, gaps, gap = dice.choice(forms[kind]), dice.one(0, 0, 0, 0.1, 0.3), dice.one("", "-", "–", "—", "n/a", "0")

    def write() -> str:
        shape = dice.choice(shapes)
        values = (dice.skewed(max(largest / 60, 10**-places), largest) for _ in range(shape.count("{}")))
        return gap if dice.chance(gaps) else shape.format(*(words.number(value, places) for value in values))

    return write


def _time_writer(words: Wording) -> Writer:
    dice = words.dice
    minutes = count(dice.randint(12, 20) * 30, dice.one(7, 15, 30, 45, 60))
    clock, joint = dice.one("{:02}:{:02}", "{}:{:02}", "{}.{:02}"), dice.one("", "", " - ", "–")
    return lambda: joint.join(clock.format(*divmod(next(minutes) % 1440, 60)) for _ in range(1 + bool(joint)))


def _paragraph_writer(words: Wording) -> Writer:
    """Sentences, several paragraphs, or a list."""
    dice = words.dice
    bullet, lists, most = dice.choice(BULLETS), dice.one(0, 0.3, 0.8), dice.one(1, 2, 3, 4)
    joint = dice.one("\n", "\n\n")

    def write() -> str:
        if dice.chance(lists):
            items = [f"{list_marker(bullet, n)}\t{words.phrase(dice.one(4, 14))}" for n in range(dice.randint(1, 5))]
            return "\n".join([words.phrase(7) + ":"] * dice.chance(0.3) + items)
        return joint.join(words.paragraph(dice.one(1, 1, 2)) for _ in range(dice.count(1, most)))

    return write
