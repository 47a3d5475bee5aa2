"""HTML, with a head, a body and spans."""

from collections.abc import Iterable, Iterator
from html import escape

from edgetab.core.results import Cell, TableData
from edgetab.core.unicode import well_formed

STYLE = (
    "body{font-family:system-ui,sans-serif}table{border-collapse:collapse;margin:1em 0}"
    "td,th{border:1px solid #bbb;padding:.25em .6em}th{background:#eef2f7}"
)
_CLOSING = "</body>\n</html>\n"


def fragment(table: TableData) -> str:
    rows: list[list[str]] = [[] for _ in range(table.n_rows)]
    for cell in table.cells:
        rows[cell.row].append(_element(cell, "th" if cell.row < table.header_rows else "td"))
    lines = [f"<tr>{''.join(row)}</tr>\n" for row in rows]
    sections = {"thead": lines[: table.header_rows], "tbody": lines[table.header_rows :]}
    inner = "".join(f"<{tag}>\n{''.join(part)}</{tag}>\n" for tag, part in sections.items() if part)
    caption = f"<caption>{_text(table.caption)}</caption>\n" if table.caption else ""
    return well_formed(f"<table>\n{caption}{inner}</table>")


def page(tables: Iterable[TableData]) -> Iterator[str]:
    yield _opening("Tables")
    for table in tables:
        yield f"{fragment(table)}\n" + "".join(well_formed(f"<p>{_text(note)}</p>\n") for note in table.notes)
    yield _CLOSING


def document(title: str, body: str) -> str:
    return f"{_opening(title)}{body}\n{_CLOSING}"


def _opening(title: str) -> str:
    head = f'<meta charset="utf-8">\n<title>{escape(title)}</title>\n<style>{STYLE}</style>'
    return f"<!DOCTYPE html>\n<html>\n<head>\n{head}\n</head>\n<body>\n"


def _element(cell: Cell, tag: str) -> str:
    spans = "".join(f' {name}="{n}"' for name, n in (("rowspan", cell.rowspan), ("colspan", cell.colspan)) if n > 1)
    return f"<{tag}{spans}>{_text(cell.text)}</{tag}>"


def _text(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")
