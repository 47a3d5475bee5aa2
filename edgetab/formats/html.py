"""HTML, with a head, a body and spans."""

from collections.abc import Iterable, Iterator
from html import escape

from edgetab.core.results import Cell, Place, TableData
from edgetab.core.unicode import well_formed

STYLE = (
    "body{font-family:system-ui,sans-serif}table{border-collapse:collapse;margin:1em 0}"
    "td,th{border:1px solid #bbb;padding:.25em .6em}th{background:#eef2f7}.doubtful{background:#ffe2b0}"
)
_CLOSING = "</body>\n</html>\n"


def fragment(table: TableData) -> str:
    from edgetab.formats.checks import by_cell, doubts

    return _table(table, by_cell(doubts(table)))


def _table(table: TableData, messages: dict[Place, str]) -> str:
    rows: list[list[str]] = [[] for _ in range(table.n_rows)]
    for cell in table.cells:
        tag = "th" if cell.row < table.header_rows else "td"
        rows[cell.row].append(_element(cell, tag, messages.get((cell.row, cell.col))))
    lines = [f"<tr>{''.join(row)}</tr>\n" for row in rows]
    sections = {"thead": lines[: table.header_rows], "tbody": lines[table.header_rows :]}
    inner = "".join(f"<{tag}>\n{''.join(part)}</{tag}>\n" for tag, part in sections.items() if part)
    caption = f"<caption>{_text(table.caption)}</caption>\n" if table.caption else ""
    return well_formed(f"<table>\n{caption}{inner}</table>")


def page(tables: Iterable[TableData]) -> Iterator[str]:
    from edgetab.formats.checks import by_cell, doubts

    yield _opening("Tables")
    for table in tables:
        warnings = doubts(table)
        paragraphs = [f"<p>{_text(note)}</p>\n" for note in table.notes]
        paragraphs += [f'<p class="doubtful">{_text(warning.message)}</p>\n' for warning in warnings]
        yield f"{_table(table, by_cell(warnings))}\n{well_formed(''.join(paragraphs))}"
    yield _CLOSING


def document(title: str, body: str) -> str:
    return f"{_opening(title)}{body}\n{_CLOSING}"


def _opening(title: str) -> str:
    head = f'<meta charset="utf-8">\n<title>{escape(title)}</title>\n<style>{STYLE}</style>'
    return f"<!DOCTYPE html>\n<html>\n<head>\n{head}\n</head>\n<body>\n"


def _element(cell: Cell, tag: str, doubt: str | None) -> str:
    spans = "".join(f' {name}="{n}"' for name, n in (("rowspan", cell.rowspan), ("colspan", cell.colspan)) if n > 1)
    mark = f' class="doubtful" title="{escape(doubt)}"' if doubt else ""
    return f"<{tag}{spans}{mark}>{_text(cell.text)}</{tag}>"


def _text(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")
