"""Captions and notes in each format."""

import io
from dataclasses import replace

import openpyxl
import pytest
from markdown_it import MarkdownIt

import edgetab
from tests.helpers import ROWS, table_of

HOSTILE = ["# <b>Table 1</b> & *more*", "1. [a](b)", "- item", "---", "    code", "> a | b", "2) second"]


def captioned(caption, *notes):
    return replace(table_of(ROWS), caption=caption, notes=list(notes))


def test_json_keeps_them():
    table = captioned("Table 1: Parts", "* Net.", "Source: stock list")
    again = edgetab.Table.from_json(table.to_json())
    assert (again.caption, again.notes) == (table.caption, table.notes)
    with pytest.raises(edgetab.EdgetabError, match="type list"):
        edgetab.Table.from_json(table.to_json().replace('"notes": [', '"notes": "x", "y": ['))


def test_html_has_them_as_text():
    table = captioned("<i>A</i> & B", "<script>")
    assert table.to_html().startswith("<table>\n<caption>&lt;i&gt;A&lt;/i&gt; &amp; B</caption>\n")
    assert "</table>\n<p>&lt;script&gt;</p>" in table.to_html(standalone=True)


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_has_them_as_text(text):
    tokens = MarkdownIt().enable("table").parse(captioned(text, text).to_markdown())
    for opening, inline, _ in (tokens[:3], tokens[-3:]):
        assert opening.type == "paragraph_open"
        assert [(child.type, child.content) for child in inline.children] == [("text", text.strip())]
    assert tokens[3].type == "table_open"


def test_captions_name_the_sheets():
    long = "Table 3: Costs/benefits [2026] of every branch"
    captions = [long, long, None, "table 3", "History", "'?'", "x" * 31]
    edgetab.save(map(captioned, captions), buffer := io.BytesIO(), format="xlsx")
    assert openpyxl.load_workbook(buffer).sheetnames == [
        "Table 3 Costs benefits 2026 of…",
        "Table 3 Costs benefits 202… (2)",
        "Table 3",
        "table 3 (2)",
        "History (2)",
        "Table 6",
        "x" * 31,
    ]
