"""Values that do not fit together get a warning, which every format that can shows."""

import io

import openpyxl
import pytest

import edgetab
from tests.helpers import table_of

SALES = [["Shop", "Units", "Share", "Sales"], *([f"S{n}", f"{10 * n}", "20%", f"{n},100.25"] for n in range(1, 6))]
TOTAL = ["Total", "150", "100%", "15,501.25"]
STATEMENT = [
    ["Date", "Paid out", "Paid in", "Balance"],
    ["1 May", "", "", "500.00"],
    ["2 May", "20.50", "", "479.50"],
    ["3 May", "", "100.00", "579.50"],
    ["4 May", "9.00", "", ""],
    ["4 May", "70.50", "", "500.00"],
    *([f"{5 + n} May", "10.00", "", f"{490 - 10 * n}.00"] for n in range(6)),
]


def changed(rows, row, col, text):
    rows = [list(each) for each in rows]
    rows[row][col] = text
    return table_of(rows)


def found(table):
    return [(warning.kind, warning.cells) for warning in table.warnings]


@pytest.mark.parametrize(
    "rows",
    [
        [*SALES, TOTAL],
        [*SALES, ["Total", "151", "20%", "15,501.26"]],
        [*SALES, ["Subtotal", *TOTAL[1:]], ["Total", "9", "", "1.00"]],
        [*STATEMENT, ["Carried forward", "", "", "440.00"]],
        [STATEMENT[0], *STATEMENT[:5:-1]],
    ],
    ids=["right", "rounded, and a mean", "subtotal", "statement", "newest first"],
)
def test_what_adds_up_is_left_alone(rows):
    assert not table_of(rows).needs_review


def test_a_wrong_total_is_reported_and_not_altered():
    table = changed([*SALES, TOTAL], 2, 3, "2,700.25")
    assert table.needs_review and found(table) == [("wrong_total", ((6, 3),))]
    assert table.to_rows()[6] == TOTAL and "adds up to 16101.25" in table.warnings[0].message


def test_a_balance_that_does_not_follow():
    assert found(changed(STATEMENT, 3, 2, "160.00")) == [("wrong_balance", ((3, 3),))]


@pytest.mark.parametrize("text", ["3,1O0.25", "310025", "3,100,25", "3,100..25"])
def test_a_value_unlike_its_column(text):
    assert ("odd_value", ((3, 3),)) in found(changed(SALES, 3, 3, text))


def test_an_ambiguous_value_was_read_right():
    table = table_of([["Item", "Mass"], ["A", "1,234"], ["B", "2,500"]])
    assert [warning.kind for warning in table.warnings] == ["ambiguous_number"] and not table.needs_review


def test_a_correction_ends_the_warning():
    saved = changed([*SALES, TOTAL], 2, 3, "2,700.25").to_json()
    assert "wrong_total" in saved
    assert not edgetab.Table.from_json(saved.replace("2,700.25", "2,100.25")).needs_review


def test_warnings_are_marked_in_html_and_workbooks():
    table = changed(SALES, 3, 3, "310025")
    table.findings.append(edgetab.TableWarning("blurred", "<Blurred>"))
    assert table.to_html().count('class="doubtful" title="In column 4') == 1
    assert '<p class="doubtful">&lt;Blurred&gt;</p>' in table.to_html(standalone=True)
    table.save(buffer := io.BytesIO(), format="xlsx")
    sheet = openpyxl.load_workbook(buffer).active
    assert sheet["D4"].fill.fgColor.rgb == "FFFFE2B0" != sheet["D3"].fill.fgColor.rgb
    assert "310025" in sheet["D4"].comment.text and sheet["A1"].comment.text == "<Blurred>"


def test_two_tables_side_by_side_show_in_their_labels():
    rows = [["", "Staff"], ["Army", "12"], ["Navy", "7"], ["Air", "9"]]
    assert found(table_of([[*row, *row] for row in rows])) == [("repeated_labels", ((1, 2), (2, 2), (3, 2)))]
    assert not table_of([[*row, row[0]] for row in rows]).needs_review  # a wide table may end with its labels again
