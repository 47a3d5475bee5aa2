"""Made-up table content, so that the renderer needs no corpus."""

from collections.abc import Callable
from random import Random

from training.render.content import Content, from_rows

WORDS = """account active age amount annual area average balance baseline budget capacity category change class
control cost count current daily date days deposit depth duration energy equipment error estimate expense female final
freight gross group growth height income index initial interest inventory length level loss male margin market mean
median method model monthly net north number operating order other output payment period power pressure price product
quantity quarter range rate ratio region revenue risk sales sample score service share size south speed status stock
supply tax temperature test time total treatment type unit value volume weight west width year yield""".split()  # noqa: SIM905
_LINKS = ["of", "and", "per", "in", "for", "with", "after"]
Row = list[tuple[str, int, int, str]]


def phrase(rnd: Random, most_words: int) -> str:
    count = rnd.randint(1, most_words)
    words = (rnd.choice(_LINKS if 0 < n < count - 1 and rnd.random() < 0.3 else WORDS) for n in range(count))
    return " ".join(words).capitalize()


def invent_plain(rnd: Random, n_rows: int, n_cols: int) -> Content:
    head = [rnd.choice(WORDS).capitalize() for _ in range(n_cols)]
    body = ([phrase(rnd, 2), *(f"{rnd.uniform(-99, 999):.1f}" for _ in head[1:])] for _ in range(n_rows - 1))
    return from_rows([[(text, 1, 1, "") for text in row] for row in (head, *body)], header_rows=1)


def invent(rnd: Random) -> Content:
    n_rows, n_cols = rnd.choice([3, 5, 8, 12, 24]) + rnd.randint(-1, 3), rnd.randint(2, 9)
    columns = [_column(rnd) for _ in range(n_cols - 1)]
    rows = _head(rnd, n_cols, stacked=n_cols > 3 and n_rows > 3 and rnd.random() < 0.4)
    header_rows, stub_words = len(rows), rnd.choice([1, 2, 4, 8])
    grouping = rnd.choices(["none", "sections", "rowspans"], [6, 2, 2 * (n_cols > 2)])[0]
    while len(rows) < n_rows:
        size = min(rnd.randint(2, 5), n_rows - len(rows))
        body: list[Row] = [[(write(), 1, 1, "") for write in columns] for _ in range(size)]
        if grouping == "rowspans":
            body[0].insert(0, (phrase(rnd, 2), size, 1, ""))
        else:
            body = [[(phrase(rnd, stub_words), 1, 1, "n" * (grouping == "sections")), *row] for row in body]
        if grouping == "sections" and size > 1:
            body[0] = [(phrase(rnd, 3), 1, 1, "b"), *[("", 1, 1, "")] * (n_cols - 1)]
        rows += body
    return from_rows(rows, header_rows)


def _head(rnd: Random, n_cols: int, stacked: bool) -> list[Row]:
    names: Row = [(phrase(rnd, rnd.choice([1, 2, 3])), 1, 1, "") for _ in range(n_cols)]
    if not stacked:
        return [names]
    groups: Row = [("", 1, 1, "")]
    while left := n_cols - sum(colspan for _, _, colspan, _ in groups):
        groups.append((phrase(rnd, 3), 1, left if left < 4 else rnd.randint(2, left - 2), ""))
    return [groups, names]


def _column(rnd: Random) -> Callable[[], str]:
    """A writer of cells that all look alike."""
    size, places, words = rnd.uniform(0.5, 5), rnd.choice([0, 0, 1, 2]), rnd.choice([1, 1, 3, 10])
    form = rnd.choice(["{}", "{}", "{}", "{}", "${}", "{}%", "-{}", "({})", "{} ({})", "{} ± {}", "words", "words"])

    def write() -> str:
        values = (f"{10 ** rnd.uniform(size - 1.2, size):,.{places}f}" for _ in range(2))
        return "-" if rnd.random() < 0.03 else phrase(rnd, words) if form == "words" else form.format(*values)

    return write
