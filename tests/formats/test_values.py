import io
import shutil
import subprocess
from datetime import date, datetime
from decimal import Decimal, localcontext

import openpyxl
import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent
from hypothesis import given
from hypothesis import strategies as st

import edgetab
from edgetab import Cell, EdgetabError, Table
from tests.helpers import SAMPLE_ROWS, python, table_of

AMOUNTS = [
    ("63,74 | 1 146,74 | 1\u202f000\xa0000,00", "63.74 1146.74 1000000"),
    ("860 | 1,204 | (1,250)", "860 1204 -1250"),
    ("860 | 1.204", "860 1204"),
    ("1,234.50- | 17.00", "-1234.5 17"),
    ("8.420,15+ | 12,00-", "8420.15 -12"),
    ("1,234.50 CR | 20.00 DR | 5.00Dr", "1234.5 -20 -5"),
    ("20.00 DR | 35.00", "-20 35"),
    ("1,234.50 CR | 0.00", "1234.5 0"),
    ("45.00 | 10.00 CR", "45 -10"),
    ("12,50 S | 1.000,00 H", "-12.5 1000"),
    ("1'234.50 | 12’000.00 | 80.–", "1234.5 12000 80"),
    ("1,23,456.00 | ₹12,34,56,789.50 | Rs. 1,200.00", "123456 123456789.5 1200"),
    ("CHF 12.50 | CHF -3.00 | -CHF 4.00 | 7.25 USD", "12.5 -3 -4 7.25"),
    ("12,50 zł | 1 200,00 zł", "12.5 1200"),
    ("R$ 1.234 | R$ 12.000", "1234 12000"),
    ("1.234 € | 2.500 €", "1234 2500"),
    ("$12,500 | $(3,000) | ($1,200)", "12500 -3000 -1200"),
    ("$.20 | $ 57 | -$5 | $-6", ".2 57 -5 -6"),
    ("$1.125 | $0.50", "1.125 .5"),
    ("1,459 € | 12,50 €", "1.459 12.5"),
    ("1,200円 | 350円", "1200 350"),
    ("12.5% | −7 % | (3.1)% | +2%", ".125 -.07 -.031 .02"),
    ("%12,5 | %7", ".125 .07"),
    ("1,234 | 3.14", "1234 3.14"),
    ("1.234 | 3.14", "1.234 3.14"),
    ("1.234 | 2.345 | 3.456 | 0.125", "1.234 2.345 3.456 .125"),
    ("1,234 | 1,234,567", "1234 1234567"),
    ("1.234 | 1.234,50 | 0,5", "1234 1234.5 .5"),
    ("1,5 | 2 | 3", "1.5 2 3"),
    ("1 234.5 | 12 345 678.25", "1234.5 12345678.25"),
    ("1.2E-05 | 0.03", ".000012 .03"),
    ("١٢٫٥ | ３", "12.5 3"),
    ("(1,250.00) | (300.00)", "-1250 -300"),
]


def column_of(texts, heading="Amount"):
    return table_of([[heading], *([text] for text in texts.split(" | "))])


def body(table, col=0, **options):
    return [row[col] for row in table.to_values(**options)[1:]]


def sheet_of(table, **options):
    edgetab.save(table, buffer := io.BytesIO(), format="xlsx", **options)
    return openpyxl.load_workbook(buffer).active


@pytest.mark.parametrize(("texts", "values"), AMOUNTS)
def test_amounts(texts, values):
    table, wanted = column_of(texts), list(map(Decimal, values.split()))
    assert (body(table), table.warnings) == (wanted, [])
    assert [cell.value for cell in sheet_of(table)["A"][1:]] == list(map(float, wanted))


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pl_PL", "pt_BR", "sv_SE", "nl_NL"])
@given(st.lists(st.decimals(-999_999, 999_999, places=2), min_size=1, max_size=5))
def test_what_a_locale_writes_reads_back(locale, values):
    for write in (
        lambda value: format_currency(value, "EUR", locale=locale),
        lambda value: format_currency(value, "USD", locale=locale, format_type="accounting"),
        lambda value: format_decimal(value, "#,##0.00", locale=locale),
        lambda value: format_percent(value, "0.0%", locale=locale),
    ):
        read = body(column_of(" | ".join(map(write, values))), locale=locale)
        assert read == values


@pytest.mark.parametrize(
    ("heading", "texts"),
    [
        ("Host", "192.168.100.200 | 172.160.100.101"),
        ("Item", "007 | 120"),
        ("Item", "12345678901234567890 | 5"),
        ("Item", "4155550123"),
        ("Item", "+48 123 456 789 | +48 600 700 800"),
        ("Item", "1.2.3 | 1.2.10"),
        ("Item", "1 | 1.1 | 1.2 | 2"),
        ("Item", "1e5 | 12"),
        ("Item", "R12 | R47"),
        ("Item", "TOP 10 | TOP 20"),
        ("Item", "12 kg | 5 kg"),
        ("Age", "20- | 65+"),
        ("Staff", "1,000+ | 200"),
        ("Years", "1990-1995 | 2000"),
        ("df", "1,39 | 2,40"),
        ("Account number", "31926819 | 402"),
        ("Invoice No.", "10234 | 10235"),
        ("Gene_ID", "107491333"),
        ("Sort code", "20-11-05"),
        ("Price", "12.50 | see note | 3.00"),
        ("Price", "80.60 | 8O.60"),
        ("Price", "1,234.50 | 1.234,50"),
        ("Price", "10³ | 5"),
        ("Date", "31/02/2026 | 15/03/2026"),
        ("Date", "13/01/2026 | 01/13/2026"),
        ("Date", "01 Mar | 22 Mar"),
    ],
)
def test_text_stays_text(heading, texts):
    table = column_of(texts, heading)
    assert body(table) == body(table, locale="de") == texts.split(" | ")
    assert [cell.value for cell in sheet_of(table)["A"][1:]] == texts.split(" | ")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("1.234", "the point in 1.234"),
        ("1,234 | 12,500", "the comma in 1,234"),
        ("1 | 1.234 | 2.345", "the point"),
        ("1234 | 5.678", "the point"),
        ("$3.459", "the point"),
        ("KWD 1.250", "the point"),
        ("1,2 | 7", "part a list"),
        ("$12,500 | 0,5", "disagree"),
        ("16,416 | 17,459 | 9,885 | 1,1024", "disagree"),
        ("764,831 | 709,779 | 605,534 | 899 854", "disagree"),
        ("860 | 1,204 | 1.390", "disagree"),
        ("(1) | (2)", "the brackets in (1)"),
        ("8.8% | 4.1", "4.1 may be a percentage"),
        ("03/04/2026 | 05/05/2026", "2026-04-03 or 2026-03-04"),
        ("26/03/01 | 26/03/15", "Give a locale"),
        ("27-Jan-55", "no century"),
        ("3 listopada 2026", "2026-11-03 or 2026-10-03"),
    ],
)
def test_a_column_that_reads_two_ways_stays_text_and_says_why(texts, cause):
    table = column_of(texts)
    (warning,) = table.warnings
    assert body(table) == texts.split(" | ")
    assert warning.kind.startswith("ambiguous") and cause in warning.message
    row, col = warning.cells[0]
    assert sheet_of(table).cell(row + 1, col + 1).comment.text == warning.message


@pytest.mark.parametrize(
    ("text", "beside", "locale", "value"),
    [
        ("1.234", "12,50", None, 1234),
        ("1.234", "12.50", None, Decimal("1.234")),
        ("1.234", "x", "de-DE", 1234),
        ("1.234", "x", "en", Decimal("1.234")),
        ("1.234", "17", None, "1.234"),
        ("12.50", "x", "de", Decimal("12.5")),
        ("$12,500", "0,5", None, 12500),
        ("$12,500", "0,5", "de", 12500),
        ("1,459 EUR", "12,50", None, Decimal("1.459")),
        ("€1,459", "€12,50", None, Decimal("1.459")),
        ("03/04/2026", "25/04/2026", None, date(2026, 4, 3)),
        ("03/04/2026", "04/25/2026", None, date(2026, 3, 4)),
        ("03/04/2026", "12,50", None, date(2026, 4, 3)),
        ("03/04/2026", "12.50", None, "03/04/2026"),
        ("03/04/2026", "2026-04-25", None, "03/04/2026"),
        ("03/04/2026", "x", "en_GB", date(2026, 4, 3)),
        ("03/04/2026", "x", "en_US", date(2026, 3, 4)),
        ("26/03/04", "x", "ja", date(2026, 3, 4)),
        ("25/04/2026", "x", "en_US", date(2026, 4, 25)),
        ("3 listopada 2026", "x", "pl", date(2026, 11, 3)),
    ],
)
def test_other_columns_or_a_locale_settle_only_what_is_open(text, beside, locale, value):
    assert body(table_of([["A", "B"], [text, beside]]), locale=locale) == [value]


def test_one_odd_column_does_not_overrule_the_rest():
    table = table_of([["A", "B", "C", "D"], ["860", "2", "0,5", "3.25"], ["1,204", "1.234", "1,5", "1.5"]])
    assert table.to_values()[2][0] == 1204
    table = table_of([["A", "B"], ["2", "0.5"], ["1.234", "3.25"]])
    assert body(table) == [2, Decimal("1.234")]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-24", "2026/3/24", "24/03/2026", "3/24/2026", "24.03.2026", "24. 3. 2026", "24.03.26", "24/03/26",
        "24-Mar-26", "24MAR2026", "24th March 2026", "Mar. 24, 2026", "2026年3月24日", "2026. 3. 24.",
    ],
)  # fmt: skip
def test_dates(text):
    assert body(table := column_of(text, "Date")) == [date(2026, 3, 24)]
    assert sheet_of(table)["A2"].value == datetime(2026, 3, 24)


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "tr", "hu", "ko"])
@pytest.mark.parametrize("style", ["medium", "long"])
def test_a_year_of_dates_needs_no_locale(locale, style):
    days = [date(2026, month, 2 * month) for month in range(1, 13)]
    assert body(column_of(" | ".join(format_date(day, style, locale) for day in days), "Date")) == days


def test_headings_labels_and_gaps_do_not_stop_a_column():
    rows = [
        ["Date", "2026", "Price", "Paid"],
        ["", "(in thousands)", "", ""],
        ["Spring", "", "", ""],
        ["2026-03-01", "5", "2.50", "☑"],
        ["2026-03-02", "—", "n/a", "☐"],
        ["Date", "2026", "Price", "Paid"],
        ["2026-03-03", "7", "1.00", "☐"],
        ["Total", "12", "3.50", ""],
    ]
    assert table_of(rows).to_values() == [
        rows[0],
        [None, "(in thousands)", None, None],
        ["Spring", None, None, None],
        [date(2026, 3, 1), 5, 2.5, True],
        [date(2026, 3, 2), None, None, False],
        rows[0],
        [date(2026, 3, 3), 7, 1, False],
        ["Total", 12, 3.5, None],
    ]
    assert [cell.value for cell in sheet_of(table_of(rows))[5]] == [datetime(2026, 3, 2), "—", "n/a", "☐"]
    invoice = table_of([["Item", "Price", "Sum"], ["Nails", "2.50", "5.00"], ["", "VAT 20%", "1.00"]], header_rows=0)
    assert body(invoice, 1) == [2.5, "VAT 20%"]


def test_a_row_of_data_that_was_taken_for_a_header_still_counts():
    assert table_of([["Goods", "473,00"], ["Tax", "56,87"]]).to_values()[0] == ["Goods", 473]
    assert table_of([["Year", "31.12.25"], ["Tax", "56.87"]]).to_values()[0] == ["Year", "31.12.25"]


def test_standard_errors_are_not_losses():
    table = table_of([["", "Model"], ["Age", "0.34"], ["", "(0.05)"], ["Income", "-1.20"], ["", "(0.31)"]])
    assert body(table, 1) == ["0.34", "(0.05)", "-1.20", "(0.31)"]


def test_a_merged_value_is_repeated_on_request():
    table = Table(2, 1, cells=[Cell(0, 0, 2, 1, (0, 0, 1, 1), "5")])
    assert (table.to_values(), table.to_values(repeat="down")) == ([[5], [None]], [[5], [5]])


def test_values_are_exact_in_any_decimal_context():
    with localcontext(prec=3):
        assert str(body(column_of("-1,234,567.50"))[0]) == "-1234567.50"


@pytest.mark.parametrize("texts", ["1,234,567,890,123,456.78 | 5.00", "1790-12-20 | 1950-01-01"])
def test_a_column_that_a_spreadsheet_would_change_stays_text_there(texts):
    sheet = sheet_of(table := column_of(texts))
    assert [cell.value for cell in sheet["A"][1:]] == texts.split(" | ") != body(table)
    assert "cannot hold" in sheet["A2"].comment.text


def test_a_typed_dataframe():
    frame = table_of(
        [
            ["Day", "Count", "Price", "Paid", "Code"],
            ["2026-03-01", "1,204", "$2.50", "☑", "007"],
            ["", "86", "", "☐", "8"],
        ]
    ).to_dataframe(typed=True)
    assert list(map(str, frame.dtypes)) == ["datetime64[s]", "Int64", "float64", "boolean", "str"]
    assert frame.iloc[0].tolist() == [datetime(2026, 3, 1), 1204, 2.5, True, "007"]
    assert frame.iloc[1].isna().tolist() == [True, False, True, False, False]
    assert table_of(SAMPLE_ROWS, 2).to_dataframe(typed=True).iloc[:-1, 4].sum() == 717970.5
    assert column_of("1.234").to_dataframe(typed=True, locale="de")["Amount"].tolist() == [1234]
    assert Table().to_dataframe(typed=True).empty


def test_warnings_follow_the_text_and_others_are_kept():
    table = column_of("1.234")
    table.findings.append(glare := edgetab.TableWarning("glare", "A light hides part of it.", ((0, 0),)))
    assert "ambiguous_number" in table.to_json()
    assert Table.from_json(table.to_json()).warnings == table.warnings
    assert Table.from_json(table.to_json().replace('"1.234"', '"1234"')).warnings == [glare]


def test_an_unknown_locale_is_named():
    with pytest.raises(EdgetabError, match="no locale 'German'"):
        Table().to_values("German")


@given(st.lists(st.text("0123456789 .,'-+()%$€/eCR", max_size=9) | st.text(max_size=4), min_size=1, max_size=4))
def test_any_column_is_converted_whole_or_not_at_all(texts):
    table = table_of([["A"], ["5"], *([text] for text in texts)])
    assert len({type(value) for value in body(table) if value is not None and str(value).strip()}) == 1
    assert len(table.warnings) <= 1


def test_babel_is_not_loaded_until_it_is_needed():
    python(f"""
import sys, edgetab
cells = [edgetab.Cell(r, c, 1, 1, (0, 0, 1, 1), t) for r, row in enumerate({SAMPLE_ROWS}) for c, t in enumerate(row)]
table = edgetab.Table(7, 6, 2, cells=cells)
assert "edgetab.formats.values" not in sys.modules
table.to_json(), table.to_csv(), table.to_html(), table.to_markdown(), table.to_values()
assert "babel" not in sys.modules""")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_workbook_displays_as_printed(tmp_path):
    printed = [
        "1 146,74", "(1,250.00)", "8.420,15+", "1,234.50-", "1,234.50 DR", "1'234.50", "1,23,456.00", "CHF 12.50",
        "12,50 zł", "−7.6%", "$(3.5)", "1 234.5", ".75", "80.–", "1.2E-05", "24/03/2026", "4. März 2026",
        "Mar. 4, 2026", "2026年3月4日", "04-Mar-26",
    ]  # fmt: skip
    table_of([["Value"] * len(printed), printed]).save(tmp_path / "table.xlsx")
    tab_separated = "csv:Text - txt - csv (StarCalc):9,34,76"
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}", "--headless", "--convert-to", tab_separated]
    subprocess.run([*command, "table.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    shown = (tmp_path / "table.csv").read_text("utf-8").splitlines()[1].split("\t")
    assert [" ".join(text.split()) for text in shown] == printed
    assert "s" not in {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "table.xlsx").active[2]}
