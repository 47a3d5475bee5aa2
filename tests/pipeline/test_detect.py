import io
import re
from random import Random

import numpy as np
import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from edgetab.core.view import View
from edgetab.io.page import Page
from edgetab.networks.page import Detection
from edgetab.pipeline.detect import detect, find_tables
from edgetab.pipeline.records import Region
from edgetab.pipeline.rescan import with_scanned
from edgetab.recognizer import models_of
from edgetab.tools import distort
from tests.helpers import PROSE, ROWS, pdf, table_of


def rendered(data):
    return pypdfium2.PdfDocument(data)[0].render(2.5, grayscale=True).to_numpy().copy()


def drawn(draw, size=(595, 842)):
    draw(canvas := Canvas(buffer := io.BytesIO(), size))
    canvas.save()
    return buffer.getvalue()


def write_rows(canvas, rows, xs, top, pitch=16):
    for (row, col), text in np.ndenumerate(np.array(rows, object)):
        canvas.drawString(xs[col], top - pitch * row, text)


def figures(n_rows, n_cols):
    rnd = Random(0)
    return [[f"{rnd.uniform(10, 999):.1f}" for _ in range(n_cols)] for _ in range(n_rows)]


@pytest.mark.parametrize("is_dark", [False, True])
def test_stacked_pages_give_the_tables_that_they_give_alone(recognizer, is_dark):
    pages = [rendered(pdf([blocks])) for blocks in ([6, ROWS, 30], [45], [ROWS[:4], 12, ROWS, 9])]
    tall = np.vstack(pages)
    tables = recognizer.extract(~tall if is_dark else tall)
    assert [table.to_rows() for table in tables] == [ROWS, ROWS[:4], ROWS]


def test_a_page_full_of_small_print_is_one_table(recognizer):
    rows = figures(130, 18)

    def draw(canvas):
        canvas.setFont("Helvetica", 4.5)
        write_rows(canvas, rows, 25 + 31 * np.arange(18), 815, pitch=6)

    assert [table.to_rows() for table in recognizer.extract(drawn(draw))] == [rows]


@pytest.mark.parametrize("as_picture", [False, True])
def test_a_caption_a_note_and_prose_close_by_stay_out_of_the_cells(recognizer, as_picture):
    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for n in range(40):
            width = 36 if 8 < n < 22 else 100
            line = (PROSE * 9)[37 * n % 200 :][:width].strip()
            (canvas.drawRightString if width == 36 else canvas.drawString)(
                240 if width == 36 else 70, 780 - 13 * n, line
            )
        canvas.drawString(252, 650, "Table 3. Parts in stock")
        canvas.grid([252, 340, 400, 460, 520], [644 - 20 * n for n in range(7)])
        write_rows(canvas, ROWS, [258, 346, 406, 466], 630, pitch=20)
        canvas.drawString(252, 512, "Source: the yearly count")

    data = drawn(draw)
    assert [table.to_rows() for table in recognizer.extract(rendered(data) if as_picture else data)] == [ROWS]


def test_a_unit_under_a_heading_is_no_row_and_a_heading_off_its_column_is_no_column(recognizer):
    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        write_rows(canvas, [ROWS[0]], [74, 212, 322, 432], 700)
        write_rows(canvas, [["(kg)", "(EUR)"]], [218, 321], 689)
        for row, cells in enumerate(ROWS[1:]):
            canvas.drawString(74, 670 - 17 * row, cells[0])
            for x, text in zip((274, 384, 484), cells[1:], strict=True):
                canvas.drawRightString(x, 670 - 17 * row, text)
        for y in (713, 683, 595):
            canvas.line(70, y, 490, y)

    (table,) = recognizer.extract(drawn(draw))
    assert table.to_rows() == [["Item", "Weight (kg)", "Price (EUR)", "Stock"], *ROWS[1:]]


def test_regions_come_in_reading_order_with_margins_that_stop_halfway_to_a_neighbour():
    class Fixed:
        certain_score = 0.7

        def predict(self, grey, font_px):
            boxes = [(20, 300, 380, 380), (210, 20, 380, 200), (20, 20, 200, 200)]
            return Detection(np.array(boxes, float), np.ones(3), font_px)

    page = Page(1, np.full((400, 400), 255, np.uint8), font_px=10)
    areas = [region.view.area for region in detect(page, Fixed(), margin_ems=1.5)]
    assert areas == [(5, 5, 205, 215), (205, 5, 395, 215), (5, 285, 395, 395)]


def test_a_table_that_needs_ocr_is_read_even_if_the_finer_rendering_does_not_find_it():
    region = Region(View.of(np.zeros((100, 100), np.uint8)).crop(10, 20, 60, 80))
    scan, table, areas = Page(1, np.zeros((300, 300), np.uint8), 3), table_of(ROWS), []
    assert list(with_scanned([region], [], scan, lambda found, _: areas.append(found.view.area) or table)) == [table]
    assert areas == [pytest.approx((10, 20, 60, 80))]


def test_a_scanners_grain_does_not_make_a_page_of_prose_pass_for_a_crop(recognizer):
    page = 0.88 * rendered(pdf([[40]])) + 18
    grainy = np.random.default_rng(0).normal(page, 4).clip(0, 255).astype(np.uint8)
    assert detect(Page(1, grainy), models_of(recognizer).detector, margin_ems=1.5) == []


def test_a_tilted_scan_whose_columns_are_sharper_than_its_rows_is_not_left_on_its_side(caplog):
    def draw(canvas):
        canvas.setFont("Helvetica", 7)
        write_rows(canvas, figures(70, 4), 60 + 45 * np.arange(4), 780, pitch=8)
        for x in 52 + 45 * np.arange(5):
            canvas.line(x, 790, x, 224)

    class SeesOnlyUpright:
        def predict(self, grey, font_px):
            count = int(len(grey) > grey.shape[1])
            return Detection(np.ones((count, 4)), np.ones(count), font_px, is_flat=True)

    caplog.set_level("DEBUG", "edgetab")
    found = find_tables(Page(1, distort.turn(rendered(drawn(draw)), 1)), SeesOnlyUpright())
    assert re.search(r"rotated by -?89", caplog.text)
    assert len(found.detection.boxes) == 1
    top, bottom = found.view.to_caller(np.array([[0, 0], [0, 100]]))
    assert (bottom - top) / np.linalg.norm(bottom - top) == pytest.approx((0, 1), abs=0.03)
