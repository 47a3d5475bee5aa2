"""One HTML page with an evaluation's figures, and its worst tables drawn beside their labels."""

import base64
import io
from collections.abc import Sequence
from html import escape

from edgetab.core.results import Cell
from edgetab.formats import html
from edgetab.table import Table
from edgetab.tools.evaluation import EvaluationRecord, figures
from edgetab.tools.labels import Label

WORST = 20
TITLES = {
    "tables": "Tables",
    "s_teds": "S-TEDS",
    "exact": "Exact structure, %",
    "grits_top": "GriTS-Top",
    "teds": "TEDS, with text",
    "adjacency_f1": "Cell adjacency F1",
    "wrong_cells": "Wrong cells, %",
    "caught": "Wrong tables in the least confident fifth, %",
}


def render(name: str, records: Sequence[EvaluationRecord]) -> str:
    rows = "".join(f"<tr><th>{TITLES[key]}</th><td>{value:g}</td></tr>" for key, value in figures(records).items())
    flawed = (record for record in records if not record.scores.exact or record.scores.wrong_cells)
    worst = sorted(flawed, key=lambda record: (record.scores.s_teds, -record.scores.wrong_cells))[:WORST]
    return html.document(name, f"<h1>{escape(name)}</h1><table>{rows}</table>{''.join(map(_section, worst))}")


def _section(record: EvaluationRecord) -> str:
    heading = f"<h2>{escape(record.label.name)}</h2>"
    if record.error:
        return f"{heading}<p>{escape(record.error)}</p>"
    picture = record.table.draw(record.label.read_image())
    picture.thumbnail((1200, 1200))
    picture.save(buffer := io.BytesIO(), "WEBP", quality=80)
    return (
        f"{heading}<p>S-TEDS {100 * record.scores.s_teds:.1f}, confidence {record.table.confidence:.2f}</p>"
        f'<img alt="The cells found" src="data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}">'
        f"<h3>Found</h3>{record.table.to_html()}<h3>Labelled</h3>{_as_table(record.label).to_html()}"
    )


def _as_table(label: Label) -> Table:
    texts = label.texts or [""] * len(label.spans)
    cells = [
        Cell(r, c, r1 - r, c1 - c, (0, 0, 0, 0), text)
        for (r, c, r1, c1), text in zip(label.spans.tolist(), texts, strict=True)
    ]
    return Table(int(label.spans[:, 2].max()), int(label.spans[:, 3].max()), label.header_rows or 0, cells=cells)
