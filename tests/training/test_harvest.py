import importlib.util
import io
import json

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from edgetab.tools.labels import read_labels
from tests.helpers import ROWS, Sheet, assert_tiles, pdf
from training.harvest import spelling
from training.harvest.__main__ import main
from training.harvest.agreement import with_verdict
from training.harvest.documents import Document, Quota
from training.harvest.page import harvest_page
from training.harvest.rendering import MOST_PIXELS, render_page

XS, YS = [70, 220, 370, 520], [700, 660, 620, 580]


def drawn(draw, size=(595, 842)):
    """A page with a line of prose, and whatever `draw` adds."""
    canvas = Canvas(buffer := io.BytesIO(), size)
    canvas.setFont("Helvetica", 10)
    canvas.drawString(70, 800, "This sentence keeps the page from being taken for a scan.")
    draw(canvas)
    canvas.save()
    return buffer.getvalue()


def harvested(data, font_px=15):
    return harvest_page(pdfium.PdfDocument(data)[0], "publisher", font_px)


def fill(canvas, rows):
    for y, row in zip(YS, rows, strict=False):
        for x, text in zip(XS, row, strict=False):
            for n, line in enumerate(text.split("\n")):
                canvas.drawString(x + 6, y - 12 - 12 * n, line)


def ruled(rows):
    return drawn(lambda canvas: (canvas.grid(XS, YS), fill(canvas, rows)))


def rows_of(table):
    rows = [[""] * (len(table.col_bounds) - 1) for _ in table.row_bounds[1:]]
    for cell in table.cells:
        rows[cell.row][cell.col] = cell.text
    return rows


def texts_of(page):
    return [line.text for line in page.label.lines[1:]]


def records(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_ruled_table_comes_out_upright_with_its_text(rotation):
    page = harvested(pdf([[4, ROWS, 3]], rotation))
    (table,) = page.grids
    assert rows_of(table) == ROWS
    assert page.label.tables == [table.bbox]
    assert page.label.font_px == pytest.approx(15, abs=0.1)
    assert all(table.ruled_rows + table.ruled_cols)
    for x0, y0, x1, y1 in (cell.bbox for cell in table.cells if cell.text):
        assert 14.5 < y1 - y0 < 17
        edges = (
            page.grey[round(y0) : round(y1), round(x0) : round(x0) + 3],
            page.grey[round(y0) : round(y1), round(x1) - 3 : round(x1)],
        )
        assert all(edge.min() < 180 for edge in edges)


def test_merges_paragraphs_and_blanks_are_as_drawn():
    def draw(canvas):
        canvas.grid(XS[::3], YS[:2])
        canvas.grid(XS[:2], [YS[1], YS[3]])
        canvas.grid(XS[1:], YS[1:])
        fill(canvas, [["Plan"], ["Spring", "Sow the beans\nand water them", ""], ["", "Weed", "Twice"]])

    (table,) = harvested(drawn(draw)).grids
    assert [(cell.rowspan, cell.colspan, cell.text) for cell in table.cells] == [
        (1, 3, "Plan"),
        (2, 1, "Spring"),
        (1, 1, "Sow the beans and water them"),
        (1, 1, ""),
        (1, 1, "Weed"),
        (1, 1, "Twice"),
    ]
    assert table.cells[3].bbox is None


def test_a_table_with_open_sides_keeps_its_outer_columns():
    def draw(canvas):
        canvas.lines([(XS[0], y, XS[-1], y) for y in YS] + [(x, YS[0], x, YS[-1]) for x in XS[1:-1]])
        fill(canvas, [["a", "b", "c"]] * 3)

    (table,) = harvested(drawn(draw)).grids
    assert rows_of(table) == [["a", "b", "c"]] * 3
    assert table.ruled_cols == [False, True, True, False]


@pytest.mark.parametrize(
    "rows",
    [
        [["Item", "2023", "2024"], ["Tea\nMilk", "12\n30", "14\n31"], ["Total", "42", "45"]],
        [["Item", "Note", "Cost"], ["A description that is far too long for its own cell", "", "3"], ["b", "c", "4"]],
        [["", "", ""], ["", "peak", ""], ["", "", ""]],
    ],
    ids=["rows of figures", "overflow", "a chart's gridlines"],
)
def test_an_ambiguous_grid_is_unsure(rows):
    page = harvested(ruled(rows))
    assert not page.grids
    assert page.label.tables is None
    assert np.allclose(page.label.unsure, [[105, 213, 780, 393]], atol=2)


def test_rules_that_do_not_show_make_no_grid():
    def draw(canvas):
        canvas.setStrokeGray(1)
        canvas.grid(XS, YS)
        fill(canvas, [["Tea", "12", "14"]] * 3)

    page = harvested(drawn(draw))
    assert not page.grids
    assert page.label.tables is None


def test_prose_in_a_frame_has_no_table():
    page = harvested(drawn(lambda canvas: canvas.rect(30, 30, 535, 790)))
    assert (page.label.tables, page.label.unsure) == ([], [])


def test_lines_end_at_wide_gaps_and_keep_raised_digits():
    def draw(canvas):
        text = canvas.beginText(70, 700)
        text.textOut("Área, 12 m")
        text.setFont("Helvetica", 6.5)
        text.setRise(4)
        text.textOut("2")
        text.setRise(0)
        canvas.drawText(text)
        canvas.setFont("Helvetica", 10)
        canvas.drawString(300, 700, "Net" + "." * 30 + "7")

    assert texts_of(harvested(drawn(draw))) == ["Área, 12 m²", "Net", "7"]


def test_text_that_cannot_be_trusted_has_no_transcription():
    def draw(canvas):
        canvas.drawString(70, 700, "printed over")
        canvas.drawString(74, 700, "by other words")
        canvas.drawString(70, 650, "struck   through")
        canvas.line(60, 640, 150, 664)
        canvas.rotate(90)
        canvas.drawString(400, -300, "sideways")

    assert set(texts_of(harvested(drawn(draw)))) == {None}


def test_unseen_text_is_no_line():
    def draw(canvas):
        canvas.drawString(70, 650, "gone", mode=3)
        canvas.setFillGray(1)
        canvas.drawString(70, 700, "white")

    assert texts_of(harvested(drawn(draw))) == []


def test_a_font_whose_letters_have_other_shapes_is_not_trusted():
    data = drawn(lambda canvas: (canvas.setFont("Courier", 10), canvas.drawString(70, 700, "a scarce resource")))
    assert texts_of(harvested(data)) == ["a scarce resource"]
    glyphs = render_page(pdfium.PdfDocument(data)[0], 15).glyphs
    assert not spelling.misshapen_fonts(glyphs)
    glyphs.codes[-15:] -= 32  # the map now claims capitals
    assert spelling.misshapen_fonts(glyphs) == [glyphs.fonts[-1]]


@pytest.mark.parametrize(
    "text",
    [
        "Hà Nội",
        "Сахар, 5 кг",
        "Γενικό Νοσοκομείο",
        "합계 1,200",
        "資產總計",
        "น้ำตาล",
        "भारत सरकार",
        "5 µg",
        "naïve café",
    ],
)
def test_real_spellings_pass(text):
    assert not spelling.is_misspelt(spelling.normalised(text))


@pytest.mark.parametrize(
    "text",
    [
        "Céng hoµ x· héi",
        "to|n tử",
        "Ñàõàð",
        "Cахар",
        "ΝΟ\u03a2ΟΚΟΜΕΙΟ",
        "informaƟon",
        "\uf0fc done",
        "ประจ าปี",
        "िकताब",
    ],
)
def test_what_faulty_maps_produce_is_caught(text):
    assert spelling.is_misspelt(text)


def test_right_to_left_text_is_put_in_logical_order():
    assert spelling.logical_order("םילקש 1,200 ךס") == "סך 1,200 שקלים"
    assert spelling.logical_order("םילקש (net) ךס") is None


@pytest.mark.parametrize("has_ocr_layer", [False, True])
def test_a_scan_has_no_lines_and_unknown_tables(has_ocr_layer):
    canvas = Canvas(buffer := io.BytesIO(), (595, 842))
    canvas.drawImage(ImageReader(Sheet(px=12).image), 0, 0, 595, 842)
    canvas.drawString(70, 700, "what an OCR program made of this page" * has_ocr_layer, mode=3)
    canvas.save()
    label = harvested(buffer.getvalue()).label
    assert (label.lines, label.tables) == (None, None)


def test_a_poster_is_rendered_within_the_limit():
    assert harvested(drawn(lambda canvas: None, (3000, 3000))).grey.size < 1.01 * MOST_PIXELS


def test_a_caption_and_notes_within_the_frame_are_no_rows():
    rows = [["Item", "Size", "Price"], ["Nut", "M4", "0.10"], ["Bolt", "M6", "0.25"]]

    def draw(canvas):
        canvas.rect(XS[0], YS[-1] - 20, XS[-1] - XS[0], YS[0] - YS[-1] + 40)
        canvas.grid(XS, YS), fill(canvas, rows)
        canvas.drawString(76, YS[0] + 6, "Table 2. Parts"), canvas.drawString(76, YS[-1] - 14, "Source: the stores")

    (table,) = harvested(drawn(draw)).grids
    assert rows_of(table) == rows


def tagged_pdf():
    """An unruled table with its caption, and a paragraph."""
    texts = [
        (70, 780, "Running text that fills the first line of a paragraph and then"),
        (70, 768, "goes on to a second."),
    ]
    texts += [(70, 720, "Table 1. Prices")]
    texts += [(x, 700 - 14 * n, text) for n in range(5) for x, text in ((70, "Green tea"), (300, f"{n}.50"))]
    stream = "".join(
        f"/P <</MCID {n}>> BDC BT /F 10 Tf {x} {y} Td ({text}) Tj ET EMC\n" for n, (x, y, text) in enumerate(texts)
    )
    objects = [
        "<</Type/Catalog/Pages 2 0 R/StructTreeRoot 5 0 R/MarkInfo<</Marked true>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/StructParents 0"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}endstream",
        f"<</Type/StructTreeRoot/K[6 0 R 7 0 R 8 0 R]/ParentTree<</Nums[0[6 0 R 6 0 R 7 0 R{' 8 0 R' * 10}]]>>>>",
        "<</S/P/P 5 0 R/Pg 3 0 R/K[0 1]>>",
        "<</S/Caption/P 5 0 R/Pg 3 0 R/K 2>>",
        f"<</S/Table/P 5 0 R/Pg 3 0 R/K[{' '.join(map(str, range(3, 13)))}]>>",
    ]
    body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>".encode()


def test_tags_give_an_unruled_table_its_caption_and_prose():
    page = harvested(tagged_pdf())
    assert not page.grids
    assert np.allclose(page.label.tables, [[105, 202, 479, 297]], atol=3)
    assert np.allclose(page.label.captions, [[105, 172, 205, 183]], atol=3)
    assert len(page.label.prose) == 1
    assert (page.label.figures, page.label.notes, page.label.unsure) == ([], None, [])


def test_the_models_label_only_what_they_agree_on():
    page = harvested(drawn(lambda canvas: None))
    agreed, only_ours, only_theirs = (100, 200, 700, 400), (100, 500, 700, 600), (100, 800, 700, 900)
    theirs = np.array([(108, 205, 690, 396), only_theirs, only_ours], float)
    label = with_verdict(page, [agreed, only_ours], theirs, np.array([0.99, 0.9, 0.05])).label
    assert (label.labelled_by, label.tables, label.unsure) == ("model", [agreed], [only_ours, only_theirs])


def test_a_quota_caps_each_kind_of_page_and_repeats_are_passed_over(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf([[n, ROWS] for n in (1, 2, 3, 3, 3)] + [[5], [6]]))
    with Document(path) as document:
        capped = [len(page.grids) for _, page in document.harvest("publisher", Quota(2, 0, 1))]
        assert len(capped) == 3
        assert sum(capped) >= 2
        assert len(list(document.harvest("publisher", Quota(), seen=set()))) == 5


def test_the_command_survives_bad_files_and_resumes(tmp_path, capsys):
    (pdfs := tmp_path / "pdfs").mkdir()
    (pdfs / "good.PDF").write_bytes(pdf([[3, ROWS], [8]]))
    (pdfs / "damaged.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    (pdfs / "locked.pdf").write_bytes(pdf([[ROWS]], password="secret"))
    assert main([str(pdfs), str(out := tmp_path / "out")]) == 0
    output = capsys.readouterr()
    assert "Added 2 pages, 1 tables" in output.out
    assert "damaged.pdf: it is damaged" in output.err
    assert "locked.pdf: it is locked" in output.err
    (label,) = read_labels(out / "tables")
    assert label.texts == [text for row in ROWS for text in row]
    assert_tiles(label.spans)
    assert all(
        13 <= page["font_px"] <= 18 and Image.open(out / "pages" / page["image"]) for page in records(out / "pages")
    )
    assert main([str(pdfs), str(out)]) == 0
    assert len(records(out / "pages")) == 2
    assert main([str(pdfs / "locked.pdf"), str(out)]) == 1


def test_the_command_names_a_missing_folder(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path / "nowhere"), str(tmp_path / "out")])
    assert "no PDF at" in capsys.readouterr().err
    (tmp_path / "a.pdf").write_bytes(pdf([[3]]))
    assert main([str(tmp_path), str(tmp_path / "out"), "--exclude", str(tmp_path / "typo")]) == 1
    assert "typo" in capsys.readouterr().err


def test_copies_of_excluded_documents_are_left_out(tmp_path, capsys):
    (pdfs := tmp_path / "pdfs").mkdir()
    (reserved := tmp_path / "reserved").mkdir()
    same = ruled([["a", "b", "c"]] * 3)
    for folder in (pdfs, reserved):
        (folder / "same bytes.pdf").write_bytes(same)
    (reserved / "page.pdf").write_bytes(pdf([[12]]))
    (pdfs / "holds the page.pdf").write_bytes(pdf([[ROWS], [12]]))
    rows = [[f"{fruit} from the {side}" for side in ("north", "south", "east")] for fruit in ("Figs", "Plums", "Pears")]
    (reserved / "labels.jsonl").write_text(json.dumps({"cells": [{"text": text} for row in rows for text in row]}))
    (pdfs / "holds the table.pdf").write_bytes(ruled(rows))
    (pdfs / "other.pdf").write_bytes(pdf([[ROWS]]))
    assert main([str(pdfs), str(tmp_path / "out"), "--exclude", str(reserved)]) == 0
    assert capsys.readouterr().err.count("a copy of an excluded document") == 3
    assert len(records(tmp_path / "out" / "pages")) == 1


def test_a_quarter_of_the_icdar_tables_are_kept_and_nearly_all_are_right(shared):
    spec = importlib.util.spec_from_file_location("score", shared / "documents" / "score.py")
    spec.loader.exec_module(score := importlib.util.module_from_spec(spec))
    n_tables, scores = 0, []
    for path, case in score.cases(shared / "tables" / "icdar2013_practice" / "pdfs"):
        n_tables += len(case["tables"])
        with Document(path) as document:
            found = [rows_of(table) for _, page in document.harvest("icdar", Quota()) for table in page.grids]
        with_text = [rows for rows in found if not any(None in row for row in rows)]
        scores += [max(score.judge([rows], [wanted])["f1"] for wanted in case["tables"]) for rows in with_text]
    print(f"{len(scores)} of {n_tables} tables kept, {np.greater(scores, 0.9).sum()} of them above an F1 of 0.9")
    assert len(scores) >= n_tables / 4
    assert np.mean(np.greater(scores, 0.9)) >= 0.85
