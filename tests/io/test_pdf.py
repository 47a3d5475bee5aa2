import io
import re
from contextlib import suppress

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

import edgetab
from edgetab import EdgetabError
from edgetab.io.page import choose_pages
from tests.helpers import ROWS, pdf
from training.fonts import first_with, font

EXACT = [ROWS[0], ["Il1 O0 rn", "1,0.5", "a;b:c", "--"], *ROWS[2:]]  # no OCR would get all of this


def rendered(data, scale=2.5):
    return pypdfium2.PdfDocument(data)[0].render(scale).to_pil().convert("L")


def test_every_table_with_its_page_and_position(recognizer):
    tables = list(recognizer.extract(pdf([[6, EXACT, 8, ROWS, 5], [45], [], [ROWS, 20]])))
    assert [(table.page, table.to_rows()) for table in tables] == [(1, EXACT), (1, ROWS), (4, ROWS)]
    assert tables[2].bbox == pytest.approx((70, 62, 520, 182), abs=4)
    assert tables[2].draw().height > 842


@pytest.mark.parametrize(
    ("rotation", "box"), [(90, (660, 70, 780, 520)), (180, (75, 660, 525, 780)), (270, (62, 75, 182, 525))]
)
def test_rotated_pages(recognizer, rotation, box):
    (table,) = recognizer.extract(pdf([[EXACT, 20]], rotation))
    assert table.to_rows() == EXACT
    assert table.bbox == pytest.approx(box, abs=4)


def test_a_scanned_pdf_is_read_by_ocr(recognizer):
    rendered(data := pdf([[6, ROWS, 20]])).save(scan := io.BytesIO(), "PDF", resolution=180)
    for tables in (recognizer.extract(scan.getvalue()), recognizer.extract(data, text_layer=False)):
        (table,) = tables
        assert table.to_rows() == ROWS
        assert table.bbox == pytest.approx((70, 160, 520, 280), abs=5)


def test_a_text_layer_with_the_wrong_letters_is_rejected(recognizer, caplog):
    caplog.set_level("DEBUG", "edgetab")
    shifted = "".join(f"<{code:02X}> <{code + 3:04X}>\n" for code in range(33, 123))
    cmap = f"begincmap 1 begincodespacerange <00> <FF> endcodespacerange 90 beginbfchar\n{shifted}endbfchar endcmap"
    data = pdf([[6, ROWS, 20]]).replace(b"/BaseFont /Helvetica", b"/ToUnicode 99 0 R /BaseFont /Helvetica")
    data = data.replace(
        b"xref\n", f"99 0 obj << /Length {len(cmap)} >> stream\n{cmap}\nendstream endobj\nxref\n".encode(), 1
    )
    assert "Frsshu" in pypdfium2.PdfDocument(data)[0].get_textpage().get_text_bounded()
    assert [table.to_rows() for table in recognizer.extract(data)] == [ROWS]
    assert "reading it again as a scan" in caplog.text


def test_right_to_left_text_comes_in_reading_order(recognizer):
    if not first_with("ש", ["DejaVu Sans"]):
        pytest.skip("needs a font with Hebrew")
    pdfmetrics.registerFont(TTFont("Hebrew", font("DejaVu Sans", 10).path))
    rows = [
        [f"{name} גדול", *row[1:]] for name, row in zip(["שם", "חוט", "ציר", "מוט", "אטם", "מגש"], ROWS, strict=True)
    ]
    (table,) = recognizer.extract(pdf([[5, [[row[0][::-1], *row[1:]] for row in rows], 20]], font="Hebrew"))
    assert table.to_rows() == rows


def test_passwords(recognizer):
    data = pdf([[5, ROWS, 20]], password="sésame")
    assert [table.to_rows() for table in recognizer.extract(data, password="sésame")] == [ROWS]
    for password, remedy in ((None, "Give its password"), ("other", "password is wrong")):
        with pytest.raises(EdgetabError, match=remedy):
            list(recognizer.extract(data, password=password))


def test_a_pdf_cut_short_is_explained(recognizer):
    with pytest.raises(EdgetabError, match="damaged or cut short"):
        list(recognizer.extract(pdf([[ROWS]])[:400]))


def test_choosing_pages(recognizer):
    data = pdf([[ROWS, 9]] * 4)
    for choice, pages in ((2, [2]), ([4, 1], [1, 4]), ("1, 3-", [1, 3, 4]), (range(2, 4), [2, 3])):
        assert [table.page for table in recognizer.extract(data, pages=choice, text=False)] == pages
    for choice, cause in ((0, "no page 0"), ("2-9", "no page 2-9"), ("two", "Cannot understand")):
        with pytest.raises(EdgetabError, match=cause):
            list(recognizer.extract(data, pages=choice))
    assert list(recognizer.extract(data, cancelled=lambda: True)) == []
    with pytest.raises(EdgetabError, match="past the limit"):
        choose_pages(None, 10**6, "huge.pdf")


@given(st.text("0123456789-, x²", max_size=8))
def test_any_page_string_is_understood_or_refused(choice):
    with suppress(EdgetabError):
        assert set(choose_pages(choice, 20, "a.pdf")) <= set(range(1, 21))


def test_a_table_over_three_pages_is_joined(recognizer):
    other = [
        ["Town", "Country", "River"],
        ["Lyon", "France", "Rhone"],
        ["Bonn", "Germany", "Rhine"],
        ["Bern", "Swiss", "Aare"],
    ]
    tables = list(recognizer.extract(pdf([[30, ROWS], [ROWS], [ROWS[1:], 5], [other, 9]])))
    joined, last = edgetab.join_pages(tables)
    assert (joined.to_rows(), last.to_rows()) == (ROWS + ROWS[1:] * 2, other)
    assert (joined.page, joined.cells[-1].page, tables[0].n_rows) == (1, 3, 6)
    assert edgetab.Table.from_json(joined.to_json()) == joined


@pytest.mark.parametrize("angle", [0, 3, -20, 90, 180])
def test_a_scanned_page_at_any_angle(recognizer, angle):
    page = rendered(pdf([[8, ROWS, 25]])).rotate(angle, Image.BICUBIC, expand=True, fillcolor=255)
    assert [table.to_rows() for table in recognizer.extract(page)] == [ROWS]


def test_prose_and_charts_are_no_tables(recognizer):
    from matplotlib.figure import Figure

    page, chart = rendered(pdf([[50]]), 1.5), Figure((7, 4))
    assert list(recognizer.extract(page)) == []
    assert recognizer.run(page.crop((90, 70, 800, 400))).cells == []
    chart.subplots().bar(list("abcdefg"), np.arange(7) % 4 + 1)
    chart.savefig(buffer := io.BytesIO())
    page.paste(Image.open(buffer).convert("L"), (90, 400))
    assert list(recognizer.extract(page)) == list(recognizer.extract(buffer.getvalue())) == []


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("foo", [(7, 7)]),
        ("multiple_tables", [(7, 4), (3, 3)]),
        ("clockwise_table_2", [(32, 17)]),
        ("empty", []),
        ("only_page_number", []),
        ("tabula/labor", []),
    ],
)
def test_files_from_other_tools_users(recognizer, shared, name, shapes):
    tables = list(recognizer.extract(shared / "files" / "camelot" / f"{name}.pdf"))
    assert [table.n_cols for table in tables] == [cols for _, cols in shapes]
    assert all(abs(table.n_rows - rows) <= rows // 20 for table, (rows, _) in zip(tables, shapes, strict=True))
    assert not any(re.search("[\ufffd\x00-\x1f]", cell.text) for table in tables for cell in table.cells)


@pytest.mark.parametrize(
    ("name", "words"), [("vertical_header", ["Alcona", "Totals"]), ("tableception", ["Kota", "Karur"])]
)
def test_no_part_of_an_awkward_table_is_lost(recognizer, shared, name, words):
    table = next(recognizer.extract(shared / "files" / "camelot" / f"{name}.pdf"))
    assert set(words) <= {cell.text for cell in table.cells}
