"""GitHub-flavoured Markdown, which has one header row and no spans."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from edgetab.core.results import Repeat, TableData
from edgetab.core.unicode import well_formed

_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(?=[-+#=])|^\d+(?=[.)])")  # ends where a heading or a list would take its backslash


def render(tables: Iterable[TableData], repeat: Repeat) -> Iterator[str]:
    for number, table in enumerate(table for table in tables if table.cells):
        blocks = [_paragraph(table.caption or ""), _render(table, repeat), *map(_paragraph, table.notes)]
        yield "\n" * (number > 0) + "\n".join(filter(None, blocks))


def _paragraph(text: str) -> str:
    return _BLOCK_MARKUP.sub(r"\g<0>\\", escape(text.strip())) + "\n" if text.strip() else ""


def _render(table: TableData, repeat: Repeat) -> str:
    """Stacked header rows are joined, so that each column keeps all its headings."""
    head = table.to_rows("both" if table.header_rows > 1 else repeat)[: table.header_rows]
    names = [" / ".join(text for text, _ in groupby(row[col] for row in head) if text) for col in range(table.n_cols)]
    rows = [[escape(text) for text in row] for row in (names, *table.to_rows(repeat)[table.header_rows :])]
    widths = [min(max(3, *map(len, column)), 40) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def escape(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", well_formed(text))
    if text.count("$") > 1:  # a pair would set what lies between as a formula
        text = text.replace("$", r"\$")
    return "<br>".join(text.splitlines())
