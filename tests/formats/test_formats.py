import csv
import io
from html.parser import HTMLParser

import openpyxl
import pytest
from markdown_it import MarkdownIt

import edgetab
from edgetab import Cell, EdgetabError, Table
from tests.helpers import table_of

AWKWARD = [
    "=1+1", "@x", "+SUM(A1)", "-2+3", "<b>", "a|b", "</td>", "1<S≤10", "*a* _b_ `c`", "[x](y)", "&amp;", "a\\|b",
    'say "hi", twice', "<r>x</r>", "{=A1}", "http://example.com", "$5 or $6", "表 größe",
]  # fmt: skip


@pytest.fixture
def merged():
    spans = [(0, 0, 2, 1, "Name"), (0, 1, 1, 2, "Score"), (1, 1, 1, 1, "A"), (1, 2, 1, 1, "B")]
    spans += [(2, 0, 1, 1, "x"), (2, 1, 2, 2, "5"), (3, 0, 1, 1, "y")]
    return Table(4, 3, 2, cells=[Cell(*span[:4], (0, 0, 1, 1), span[4]) for span in spans])


def cells_in(markup):
    texts, tags = [], set()

    class Reader(HTMLParser):
        def handle_starttag(self, tag, _):
            tags.add(tag)
            texts.extend([""] * (tag in ("td", "th")))

        def handle_data(self, data):
            if texts and data.strip():
                texts[-1] += data

    Reader().feed(markup)
    assert tags <= {"table", "thead", "tbody", "tr", "th", "td"}
    return texts


def sheet_of(table, tmp_path, **options):
    table.save(tmp_path / "table.xlsx", **options)
    return openpyxl.load_workbook(tmp_path / "table.xlsx").active


def test_text_stays_text_everywhere(tmp_path):
    table = table_of([[text] for text in AWKWARD])
    assert cells_in(table.to_html()) == AWKWARD
    assert cells_in(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(table.to_markdown())) == AWKWARD
    assert [(cell.value, cell.data_type) for (cell,) in sheet_of(table, tmp_path)] == [(text, "s") for text in AWKWARD]
    guarded = [f"'{text}" for text in AWKWARD[:4]] + AWKWARD[4:]
    assert [text for (text,) in csv.reader(io.StringIO(table.to_csv()))] == guarded


def test_csv_keeps_numbers_and_opens_in_excel(tmp_path):
    table_of([["-5", "+3.2", "-1,234.5", "-7.6%", "-", "é"]]).save(path := tmp_path / "table.CSV")
    assert path.read_bytes() == '\ufeff-5,+3.2,"-1,234.5",-7.6%,-,é\r\n'.encode()


def test_html_has_sections_and_spans(merged):
    assert merged.to_html().replace("\n", "") == (
        '<table><thead><tr><th rowspan="2">Name</th><th colspan="2">Score</th></tr>'
        "<tr><th>A</th><th>B</th></tr></thead>"
        '<tbody><tr><td>x</td><td rowspan="2" colspan="2">5</td></tr><tr><td>y</td></tr></tbody></table>'
    )
    assert '<meta charset="utf-8">' in merged.to_html(standalone=True)
    assert merged._repr_html_() == merged.to_html()


@pytest.mark.parametrize(
    ("repeat", "block", "ranges"),
    [
        ("none", [["5", ""], ["", ""]], {"A1:A2", "B1:C1", "B3:C4"}),
        ("down", [["5", ""], ["5", ""]], {"B1:C1", "B3:C3", "B4:C4"}),
        ("across", [["5", "5"], ["", ""]], {"A1:A2", "B3:B4", "C3:C4"}),
        ("both", [["5", "5"], ["5", "5"]], set()),
    ],
)
def test_merged_values(merged, tmp_path, repeat, block, ranges):
    assert [row[1:] for row in merged.to_rows(repeat)[2:]] == block
    sheet = sheet_of(merged, tmp_path, repeat=repeat)
    assert set(map(str, sheet.merged_cells.ranges)) == ranges
    assert [[str(cell.value or "") for cell in row] for row in sheet["B3:C4"]] == block
    assert sheet["A1"].font.bold and not sheet["A3"].font.bold


def test_stacked_headers(merged):
    frame = merged.to_dataframe()
    assert frame.columns.tolist() == [("Name", "Name"), ("Score", "A"), ("Score", "B")]
    assert frame.to_numpy().tolist() == [["x", "5", "5"], ["y", "5", "5"]]
    assert merged.to_markdown().startswith("| Name | Score / A | Score / B |")


@pytest.mark.parametrize(
    "text",
    ["-0.34**", "-0.34*", "-1.2 (0.3)", "-0.34** (0.1)", "-0.5 (-0.9, -0.1)", "-1.2 ± 0.3", "-5 °C", "-1.2a", "+/-",
     "-12,50 zł", "-CHF 1'234.50", "-$5", "- 5", "-1e-5", "+44 20 7946 0958"],
)  # fmt: skip
def test_csv_leaves_plain_values_alone(text):
    assert next(csv.reader([table_of([[text]]).to_csv()])) == [text]


@pytest.mark.parametrize(
    "text",
    ["-2*3", "-1 - 2", "-1/2", "-0.3* (0.1)", "-1%+A1", "-1e5+A1", "-R$5", "-$5:$5", "-(A1)", "- item", " =1", "\t5",
     "-1,2+A1", "-1 ;=A1", "-1 SUM(A1)", "＝1"],
)  # fmt: skip
def test_csv_guards_what_a_spreadsheet_would_work_out(text):
    assert next(csv.reader([table_of([[text]]).to_csv()])) == [f"'{text}"]


def test_an_empty_table_has_every_format(tmp_path):
    for suffix in ("html", "md", "csv", "xlsx", "json"):
        Table().save(tmp_path / f"empty.{suffix}")
    assert edgetab.load(tmp_path / "empty.json") == [Table()]
    assert Table().to_dataframe().empty


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "table.xlsx").write_text("older")
    with pytest.raises(EdgetabError, match="Excel's limits"):
        table_of([["x" * 40_000]]).save(path)
    with pytest.raises(EdgetabError, match="Cannot tell a format"):
        Table().save(tmp_path / "table.doc")
    with pytest.raises(EdgetabError, match="Cannot write"):
        Table().save(path / "table.csv")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.xlsx", "older")]


def test_a_program_can_have_csv_without_the_apostrophes():
    assert table_of([["=1+1", "@x"]]).to_csv(escape_formulas=False) == "=1+1,@x\r\n"
