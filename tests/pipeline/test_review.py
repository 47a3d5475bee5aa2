"""What is wrong with a picture reaches the table's warnings."""

import cv2
import pytest

import edgetab
from edgetab.cli import main
from edgetab.recognizer import models_of
from tests.helpers import ROWS, Sheet, pdf
from tests.video import Camera, page


def kinds(table):
    return {warning.kind for warning in table.warnings}


def test_clean_tables_need_no_review(recognizer):
    tables = [recognizer.run(Sheet().image), *recognizer.extract(pdf([[5, ROWS]]))]
    tables += recognizer.extract(Camera().frame(page(ROWS)))
    assert [(table.needs_review, table.warnings) for table in tables] == [(False, [])] * 3


@pytest.mark.parametrize(
    ("kind", "options"),
    [("glare", {"glare": (1100, 540)}), ("cut_off", {"shift": (700, 0)}), ("blurred", {"blur": 10})],
)
def test_a_poor_photo(recognizer, kind, options):
    table, *_ = recognizer.extract(Camera().frame(page(ROWS), **options))
    assert table.needs_review and kind in kinds(table)
    assert edgetab.Table.from_json(table.to_json()).warnings == table.warnings


def test_a_table_that_the_page_network_is_unsure_of(recognizer, monkeypatch):
    monkeypatch.setattr(models_of(recognizer).detector, "certain_score", 1)
    (table,) = recognizer.extract(pdf([[5, ROWS]]))
    assert table.needs_review and kinds(table) == {"doubtful_table"}


def test_tiny_print(recognizer):
    assert "tiny_text" in kinds(recognizer.run(Sheet(px=7).image))


def test_a_white_cell_among_grey_ones_is_no_glare(recognizer):
    sheet = Sheet()
    sheet.image.paste(sheet.image.point(lambda level: level * 0.85))
    x0, y0, x1, y1 = sheet.box(2, 2)
    sheet.pen.rectangle((x0 + 1, y0 + 1, x1 - 1, y1 - 1), 255)
    assert "glare" not in kinds(recognizer.run(sheet.image))


@pytest.mark.parametrize(("name", "kind"), [("retake_cut", "cut_off"), ("retake_glare", "glare")])
def test_photos_to_take_again(recognizer, shared, name, kind):
    tables = recognizer.extract(shared / "documents" / "cases" / "retake" / f"{name}.jpg")
    assert kind in kinds(max(tables, key=lambda table: table.n_rows))


def test_a_folder_run_ends_with_the_tables_to_check(tmp_path, capsys):
    Sheet().image.save(tmp_path / "clean.png")
    cv2.imwrite(str(tmp_path / "glare.png"), Camera().frame(page(ROWS), glare=(1100, 540)))
    assert main([str(tmp_path), "-o", str(tmp_path / "out")]) == 0
    heading, line = capsys.readouterr().err.splitlines()[-2:]
    assert heading == "edgetab: 1 of 2 table(s) should be checked:"
    assert "glare.png, page 1, table 1:" in line and line.count("glare") == 2
