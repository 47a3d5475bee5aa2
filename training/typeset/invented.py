"""Invents the content of business tables.

In a cell's text a line feed starts a paragraph, and a tab ends a list marker. To the flags of `Content` this adds
s(ection), t(otal), h(eading in the body), d(etail lines in smaller type) and p(ill, as a status is shown on screens).
"""

from training.render.content import Content, from_rows
from training.typeset.columns import LARGEST_AMOUNT, Column, cell_writer, make_columns
from training.typeset.fitting import narrowest_ems
from training.typeset.vocabulary import UNITS
from training.typeset.wording import Wording

type Row = list[tuple[str, int, int, str]]
_ANY = "label|code|date|name|city|country|quantity|percent|measure|amount|status|estimate|company"
# Each column is "kinds:percent of tables that have it".
_RECIPES = {
    "statement": "date date:25 code|status:35 description code:20 debit credit amount:85",
    "invoice": "index:55 code|date:45 description quantity unit:30 price percent:35 percent|price:15 amount",
    "receipt": "quantity|code:50 label quantity:30 price:35 amount",
    "ledger": "index|code date code:60 company|description name|city:50 status:30 quantity:60 price:50 debit credit "
    "percent:40 amount amount:50 amount:40 code:30",
    "checklist": "index:60 description|label check|mark|blank check|blank:70 check|blank:40 blank|date:60",
    "datasheet": "label code:50 description:50 measure measure:80 measure:70 unit:80",
    "office": "index|code:55 label|name|date:85 paragraphs paragraphs:35 status|date|amount|blank|name:50 blank|job:15",
    "listing": f"check|index:35 code:50 name|company|label safe_email|job|phone_number:45 {_ANY} status:65 date:60 "
    f"amount|quantity:70 {_ANY}:40",
    "register": f"code|label|country {_ANY} {_ANY} {_ANY}:50 {_ANY}:20",
    "mixed": f"index:25 label|description|country|name {_ANY} {_ANY}:80 {_ANY}:60 {_ANY}:40 {_ANY}:30 {_ANY}:20",
}
_LARGEST_AMOUNTS = {"receipt": 2e3, "invoice": 2e5, "statement": 5e5}


def invent(words: Wording, genre: str, n_rows: int, width_ems: float, is_boxed: bool) -> Content:
    """`genre` is a key of `_RECIPES`, or "figures", "timetable", "form" or "fields". `n_rows` is approximate."""
    if genre in ("timetable", "form", "fields"):
        return {"timetable": _timetable, "form": _form, "fields": _fields}[genre](words, n_rows, width_ems)
    dice = words.dice
    if genre == "figures":
        columns = _figure_columns(words)
    else:
        columns = make_columns(words, _kinds(words, _RECIPES[genre]), _LARGEST_AMOUNTS.get(genre, LARGEST_AMOUNT))
    texts = [[column.write() for _ in range(n_rows)] for column in columns]
    while len(columns) > 2 and sum(map(narrowest_ems, texts)) > width_ems:
        widest = max(range(1, len(columns) - 1), key=lambda col: (columns[col].kind != "description", dice.random()))
        del columns[widest], texts[widest]
    rows = _body(words, genre, columns, texts)
    if genre not in ("invoice", "receipt", "statement") and len(columns) > 2 and dice.chance(0.16):
        _span_rows(words, rows, is_boxed)
    elif genre != "receipt" and n_rows > 4 and dice.chance(0.45 if genre == "figures" else 0.15):
        rows = _with_sections(words, rows, columns)
    elif n_rows == 1 and genre != "invoice" and dice.chance(0.3):
        rows = [[(words.phrase(4), 1, len(columns), "")]]  # such as "No entries"
    if columns[-1].is_numeric and dice.chance({"invoice": 0.7, "receipt": 0.9, "datasheet": 0}.get(genre, 0.35)):
        rows += _totals(words, columns, is_bill=genre in ("invoice", "receipt"))
    head = [] if dice.chance({"receipt": 0.6, "register": 0.7}.get(genre, 0.04)) else _head(words, genre, columns)
    return from_rows(head + rows, len(head))


def _kinds(words: Wording, recipe: str) -> list[str]:
    entries = (entry.partition(":") for entry in recipe.split())
    dice = words.dice
    return [dice.choice(kinds.split("|")) for kinds, _, share in entries if dice.chance(int(share or 100) / 100)]


def _figure_columns(words: Wording) -> list[Column]:
    """A stub, and a column of figures for each period or group."""
    dice, year = words.dice, words.dice.randint(1998, 2030)
    kinds = dice.one(["amount"], ["amount"], ["measure"], ["quantity", "percent"], ["estimate"], ["quantity"], ["mark"])
    stub, *figures = make_columns(words, [dice.one("description", "label", "country"), *kinds * dice.count(2, 10)])
    names = dice.one(
        [str(year - n) for n in range(20)],
        words.calendar_names("months") * 2,
        [f"Q{n % 4 + 1} {year + n // 4}" for n in range(20)],
        [column.heading for column in figures],
        [words.phrase(4) for _ in figures],
    )
    stub = Column(stub.kind, stub.heading * dice.chance(0.5), stub.write)
    return [stub, *(Column(column.kind, name, column.write) for column, name in zip(figures, names, strict=False))]


def _body(words: Wording, genre: str, columns: list[Column], texts: list[list[str]]) -> list[Row]:
    dice, kinds = words.dice, [column.kind for column in columns]
    details = dice.one(0, 0.3, 0.9) if genre in ("invoice", "statement", "ledger") else dice.one(0, 0, 0, 0.4)
    has_long_details = genre == "invoice" and dice.chance(0.4)
    repeats_dates, reference = genre != "statement" or dice.chance(0.7), words.code_writer()
    flags = ["r" if column.is_numeric else "p" if column.kind == "status" else "" for column in columns]
    rows: list[Row] = []
    n_unreferenced = dice.randint(1, len(texts[0])) // 2 * (genre == "ledger" and dice.chance(0.2))
    for cells in zip(*texts, strict=True):
        row, left_out = [], dice.one("debit", "credit", "credit") if {"debit", "credit"} <= set(kinds) else None
        for text, kind, flag in zip(cells, kinds, flags, strict=True):
            is_repeat = kind == "date" and not repeats_dates and rows and dice.chance(0.5)
            if kind == left_out or is_repeat or (len(rows) < n_unreferenced and kind in ("index", "code", "date")):
                text = ""
            elif kind == "description" and dice.chance(details):
                lines = [dice.one(words.phrase(6), f"{words.word()} {reference()}") for _ in range(dice.count(1, 3))]
                if has_long_details:
                    lines += [words.paragraph(1), f"{words.term('field')}: {columns[-1].write()}"][: dice.randint(0, 2)]
                text, flag = "\n".join([text, *lines]), "d"
            row.append((text, 1, 1, flag))
        rows.append(row)
    return rows


def _head(words: Wording, genre: str, columns: list[Column]) -> list[Row]:
    dice, names = words.dice, []
    unit_form = dice.one("\n({})", "\n{}", "\n[{}]", " ({})") if dice.chance(0.25) else ""
    is_wrapped = dice.chance(0.3)
    money = dice.one(words.currency_sign, f"{words.currency_sign}'000", f"{words.currency_sign}m")
    for column in columns:
        unit = dice.choice(UNITS) if column.kind in ("measure", "quantity") else money
        heading = _broken(words, column.heading) if is_wrapped and dice.chance(0.7) else column.heading
        text = heading + unit_form.format("%" if column.kind == "percent" else unit) * column.is_numeric
        names.append((text, 1, 1, "r" * column.is_numeric))
    head: list[Row] = [names]
    while len(head) < 3 and len(head[0]) > 2 and dice.chance(0.35 if genre in ("figures", "mixed", "ledger") else 0.08):
        head = _grouped(words, head)
    if dice.chance(0.05):
        head.insert(0, [(words.phrase(6), 1, len(columns), "c")])
    return head


def _broken(words: Wording, heading: str) -> str:
    """On two or three lines, as typists set a heading over a narrow column."""
    if heading.count(" ") == 1 or not heading:
        return heading.replace(" ", "\n")
    return "\n".join([heading, *(words.phrase(3) for _ in range(words.dice.count(1, 2)))])


def _grouped(words: Wording, head: list[Row]) -> list[Row]:
    """With one more level of headings on top. A heading that is in no group grows upwards."""
    dice, rest, size = words.dice, head[0], words.dice.one(2, 2, 3, 4, 0)
    upper: Row = []
    lower: Row = []
    while rest:
        width = 1 if not upper or dice.chance(0.15) else size or dice.randint(1, len(rest))
        group, rest = rest[:width], rest[width:]
        if len(group) == 1:
            text, rowspan, colspan, flags = group[0]
            upper.append((text, rowspan + 1, colspan, flags))
        else:
            upper.append((words.phrase(3), 1, sum(cell[2] for cell in group), "c"))
            lower += group
    return [upper, lower, *head[1:]] if lower else head


def _span_rows(words: Wording, rows: list[Row], is_boxed: bool) -> None:
    dice, start = words.dice, 0
    others = [len(rows[0]) - 1, 1] if is_boxed and len(rows[0]) > 3 else []
    cols = [*(col for col in others if dice.chance(0.3)), 0]
    while start < len(rows):
        size = min(dice.randint(1, 5), len(rows) - start)
        for col in cols:
            text, _, _, flags = rows[start][col]
            rows[start][col] = (text, size, 1, flags)
            for row in rows[start + 1 : start + size]:
                del row[col]
        start += size


def _with_sections(words: Wording, rows: list[Row], columns: list[Column]) -> list[Row]:
    dice, sectioned = words.dice, list[Row]()
    indent, has_subtotals = "n" * dice.chance(0.5), columns[-1].is_numeric and dice.chance(0.4)
    while rows:
        size = dice.randint(2, 8)
        sectioned.append([(words.phrase(5), 1, len(columns), "s")])
        sectioned += [[(row[0][0], 1, 1, row[0][3] + indent), *row[1:]] for row in rows[:size]]
        sectioned += _totals(words, columns, is_bill=False) if has_subtotals else []
        rows = rows[size:]
    return sectioned


def _totals(words: Wording, columns: list[Column], is_bill: bool) -> list[Row]:
    dice, n_cols = words.dice, len(columns)
    if not is_bill:
        first = max(1, next(col for col, column in enumerate(columns) if column.is_numeric))
        sums = [(column.write() * column.is_numeric, 1, 1, "tr") for column in columns[first:]]
        return [[(words.term("total"), 1, first, "t"), *sums]]
    span, align = dice.one(1, 1, min(2, n_cols - 1), n_cols - 1), dice.one("l", "r", "r")
    terms = [*["subtotal"] * dice.randint(0, 3), "total"]
    return [
        [("", 1, 1, "t")] * (n_cols - 1 - span)
        + [(words.term(term), 1, span, "t" + align), (columns[-1].write(), 1, 1, "tr")]
        for term in terms
    ]


def _timetable(words: Wording, n_rows: int, width_ems: float) -> Content:
    dice = words.dice
    days = words.calendar_names("days")[: max(2, min(dice.one(5, 5, 6, 7), int(width_ems / 7) - 1))]
    subjects, times, room = [words.phrase(2) for _ in range(8)], cell_writer(words, "time"), words.code_writer()
    has_rooms, free = dice.chance(0.4), dice.one(0, 0.15, 0.5)
    rows: list[Row] = [[(text, 1, 1, "c") for text in (words.term("time") * dice.chance(0.6), *days)]]
    for _ in range(min(n_rows, 14)):
        lessons = ((dice.choice(subjects) + f"\n{room()}" * has_rooms) * (not dice.chance(free)) for _ in days)
        cells = [(words.phrase(2), 1, len(days), "ch")] if dice.chance(0.1) else [(t, 1, 1, "cd") for t in lessons]
        rows.append([(times(), 1, 1, "h"), *cells])
    return from_rows(rows, 1)


def _field_value(words: Wording) -> str:
    kind = words.dice.one("name", "date", "code", "label", "description", "amount", "check", "city", "phone_number")
    return cell_writer(words, kind)()


def _fields(words: Wording, n_rows: int, width_ems: float) -> Content:
    """Pairs of label and value, which are a table only when they are ruled."""
    dice, filled = words.dice, words.dice.one(1, 1, 0.8, 0)
    pairs, long_values = 1 + (width_ems > 40 and dice.chance(0.35)), dice.one(0, 0, 0.4)
    write_long, rows = cell_writer(words, "paragraphs"), []
    for _ in range(min(max(n_rows, 2), 14)):
        row: Row = []
        for _ in range(pairs):
            value = write_long() if pairs == 1 and dice.chance(long_values) else _field_value(words)
            row += [
                (dice.one(words.term("field"), words.phrase(4)), 1, 1, "h"),
                (value * dice.chance(filled), 1, 1, ""),
            ]
        rows.append(row)
    return from_rows(rows, 0)


def _form(words: Wording, n_rows: int, width_ems: float) -> Content:
    """Each row is cut at its own places."""
    dice, n_cols = words.dice, max(2, min(words.dice.randint(3, 7), int(width_ems / 8)))
    filled, has_labels_inside, rows = dice.one(0, 0.5, 1), dice.chance(0.4), list[Row]()
    for _ in range(min(max(n_rows, 2), 20)):
        if dice.chance(0.12):
            rows.append([(words.phrase(5), 1, n_cols, "s")])
            continue
        cuts, row = [0, *sorted(dice.sample(range(1, n_cols), dice.randint(1, n_cols - 1))), n_cols], []
        for n in range(len(cuts) - 1):
            label, value = dice.one(words.term("field"), words.phrase(3)), _field_value(words) * dice.chance(filled)
            text, flags = (f"{label}\n{value}", "") if has_labels_inside else (value, "") if n % 2 else (label, "h")
            row.append((text, 1, cuts[n + 1] - cuts[n], flags))
        rows.append(row)
    return from_rows(rows, 0)
