import importlib.util
from copy import deepcopy
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps, features

import edgetab
from edgetab.core.view import View
from edgetab.pipeline.patches.scrubbing import erase_rules, rule_dashes
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.text.ink import FAINTEST
from edgetab.pipeline.text.joining import join_lines
from edgetab.pipeline.text.ocr import read_cells
from edgetab.recognizer import models_of
from tests.helpers import ROWS, Sheet
from training.fonts import first_with, font


def with_texts(changes):
    rows = deepcopy(ROWS)
    for (row, col), text in changes.items():
        rows[row][col] = text
    return rows


def font_with(char):
    if not (pattern := first_with(char, ["WenQuanYi Micro Hei", "DejaVu Sans"][:: 1 if char > "\u2e80" else -1])):
        pytest.skip(f"no installed font has {char}")
    return font(pattern, 20).path


@pytest.mark.parametrize("rules", [True, False])
@pytest.mark.parametrize("px", [14, 28])
def test_what_ruins_a_spreadsheet(recognizer, px, rules):
    rows = [
        ["Account name", "First", "Second", "Third"],
        ["Cost of goods sold", "-5", "0.05", "(1,250)"],
        ["Net income", "1", "-", "7"],
        ["Tax rate", "-0.75", "(3.2)", "11.1%"],
        ["Other items", "0", "8", "-"],
        ["All other costs", "<0.001", "100", "[12]"],
    ]
    assert recognizer.run(Sheet(rows, px, width=10, rules=rules).image).to_rows() == rows


def test_a_currency_sign_far_from_its_number_and_dot_leaders(recognizer):
    sheet = Sheet([ROWS[0][:2], *([row[0], ""] for row in ROWS[1:])], width=13, rules=False)
    sheet.pen.rectangle(sheet.box(0, 1), fill=255)
    for n, row in enumerate(ROWS):
        x0, y0, x1, y1 = sheet.box(n, 1)
        sheet.write(x1 - 100, (y0 + y1) / 2, row[2], "rm")
        if n:
            sheet.write(x0 + 20, (y0 + y1) / 2, "$")
            sheet.write(
                38 + sheet.font.getlength(row[0]), (y0 + y1) / 2, ". " * int((225 - sheet.font.getlength(row[0])) / 10)
            )
    assert recognizer.run(sheet.image).to_rows()[1:] == [[row[0], f"$ {row[2]}"] for row in ROWS[1:]]


@pytest.mark.parametrize(("dash", "period"), [(7, 12), (2, 5)])
def test_dashed_and_dotted_rules_are_not_text(recognizer, dash, period):
    rows = with_texts({(2, 1): "-", (3, 3): "1", (4, 1): "-4.08"})
    ruled, plain = (np.array(Sheet(rows, rules=rules).image) for rules in (True, False))
    is_gap = np.add(*np.indices(ruled.shape)) % period >= dash
    assert recognizer.run(np.where(is_gap, plain, ruled)).to_rows() == rows


def test_a_column_of_thin_letters_beside_a_boundary_is_no_dashed_rule():
    letters = np.array([[102, y + 3, 104, y + 17] for y in range(0, 200, 22)])
    grid = np.array([0, 100, 200]), np.arange(0, 221, 22)
    assert not rule_dashes(letters, np.ones(len(letters), bool), *grid, em=20).any()
    assert rule_dashes(letters, np.arange(len(letters)) % 2 > 0, *grid, em=20).all()


def test_wrapped_lines_are_joined(recognizer):
    rows = with_texts({(2, 0): "Brass hinge with\nfour screws", (4, 0): "Heat-\nproof seal"})
    found = recognizer.run(Sheet(rows, width=9, height=3.1).image).to_rows()
    assert found == with_texts({(2, 0): "Brass hinge with four screws", (4, 0): "Heat-proof seal"})


def test_chinese_lines_are_joined_without_a_space(recognizer):
    rows = [
        ["名称", "说明", "数量"],
        ["电缆", "适用于室外\n安装的设备", "12"],
        ["开关", "普通型号", "305"],
        ["插座", "三孔", "48"],
    ]
    found = recognizer.run(Sheet(rows, height=3.2, font=font_with("缆")).image).to_rows()
    assert found == [[text.replace("\n", "") for text in row] for row in rows]


def test_accents_reach_the_second_reader(recognizer):
    rows = with_texts({(1, 0): "Größe", (2, 0): "Café crème"})
    assert recognizer.run(Sheet(rows, font=font_with("ß")).image).to_rows() == rows


@pytest.mark.parametrize(
    "words",
    [
        ["Товар", "Сахар", "Молоко", "Гречка", "Чай зеленый", "Печенье"],
        ["Tỉnh", "Hà Nội", "Việt Trì", "Lạng Sơn", "Hưng Yên", "Nam Định"],
        ["Είδος", "Ζάχαρη", "Γάλα", "Αλεύρι", "Καφές", "Ποσότητα"],
    ],
    ids=["ru", "vi", "el"],
)
@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_other_alphabets_need_no_setting(words, backend):
    recognizer = edgetab.Recognizer(backend=backend, threads=1)
    rows = with_texts({(row, 0): word for row, word in enumerate(words)})
    assert recognizer.run(Sheet(rows, font=font_with("ộ")).image).to_rows() == rows


@pytest.mark.parametrize(
    "words",
    [["מוצר", "סוכר", "חלב", "קמח", "שמן זית", "לחם"], ["품목", "설탕", "우유", "사과", "고기", "가격"]],
    ids=["he", "ko"],
)
@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_hebrew_and_korean_need_no_setting(words, backend):
    if not features.check("raqm"):
        pytest.skip("needs FriBiDi")
    rows = with_texts({(row, 0): word for row, word in enumerate(words)})
    table = edgetab.Recognizer(backend=backend, threads=1).run(Sheet(rows, font=font_with(words[0][0])).image)
    assert [row[1:] for row in table.to_rows()] == [row[1:] for row in rows]
    # FullRead is young: docs/benchmarks.md has its share of wrong cells.
    assert sum(row[0] != word for row, word in zip(table.to_rows(), words, strict=True)) <= 1


def test_writing_that_no_reader_knows_is_flagged(recognizer):
    words = ["საქონელი", "შაქარი", "რძე", "ფქვილი", "მარილი", "პური"]
    table = recognizer.run(
        Sheet(with_texts({(row, 0): word for row, word in enumerate(words)}), font=font_with("ა")).image
    )
    assert table.needs_review and all(cell.confidence < 0.75 for cell in table.cells if cell.col == 0)


def test_a_superscript_is_not_another_digit(recognizer):
    sheet = Sheet(with_texts({(2, 1): "4 x 10"}))
    (_, _, x1, _), _ = next(word for word in sheet.words if word[1] == "4 x 10")
    sheet.pen.text((x1 + 1, sheet.box(2, 1)[1] + 19), "3", 0, ImageFont.load_default(13), "ls")
    assert recognizer.run(sheet.image).to_rows()[2][1].endswith("10³")


def test_light_text_on_dark_fills(recognizer):
    sheet = Sheet()
    for box in ((20, 20, *sheet.box(0, 3)[2:]), (*sheet.box(1, 0)[:2], *sheet.box(5, 0)[2:])):
        sheet.image.paste(ImageOps.invert(sheet.image.crop(box)).point(lambda tone: max(tone, 60)), box)
    assert recognizer.run(sheet.image).to_rows() == ROWS


@pytest.mark.parametrize("leading", [1.05, 1.15, 1.25])
def test_a_dark_fill_between_light_lines_is_no_rule(recognizer, leading):
    sheet = Sheet([[""] * 2, *(row[:2] for row in ROWS[1:])], height=4.2, width=11)
    sheet.pen.rectangle((20, 20, *sheet.box(0, 1)[2:]), 50)
    for col, lines in enumerate([["Item"], ["Net yearly mass", "averaged in terms", "of whole tonnes"]]):
        x0, y0, _, y1 = sheet.box(0, col)
        for n, line in enumerate(lines):
            sheet.write(x0 + 10, (y0 + y1) / 2 + (n - len(lines) // 2) * leading * sheet.px, line, tone=255)
    assert recognizer.run(sheet.image).to_rows()[0] == ["Item", "Net yearly mass averaged in terms of whole tonnes"]


@pytest.mark.parametrize("angle", [90, -90])
def test_vertical_header_text(recognizer, angle):
    body = Sheet(ROWS[1:], width=7)
    picture = Image.new("L", (body.image.width, body.image.height + 100), 255)
    picture.paste(body.image, (0, 100))
    for col, name in enumerate(ROWS[0]):
        x0, _, x1, _ = body.box(0, col)
        ImageDraw.Draw(label := Image.new("L", (90, 30), 255)).text((45, 15), name, 0, body.font, "mm")
        picture.paste(label.rotate(angle, expand=True), (x0 + 12, 25))
        ImageDraw.Draw(picture).rectangle((x0, 20, x1, 120), outline=0)
    assert recognizer.run(picture).to_rows() == ROWS


def test_ink_that_the_mask_misses_is_still_read(recognizer, sample):
    models = models_of(recognizer)
    prediction = predict(models.fasttab, View.of(sample))

    def texts():
        return [reading.text for reading in read_cells(prediction, models.readers.best).readings.values()]

    assert "Label printers" in (whole := texts())
    prediction.structure.line_mask.patches[:] = False
    assert texts() == whole


def test_a_named_recogniser_reads_every_line(tmp_path):
    if not (package := importlib.util.find_spec("rapidocr")):
        pytest.skip("needs rapidocr, for its PP-OCR model")
    model = next(Path(package.origin).parent.rglob("*rec*.onnx"))
    assert edgetab.Recognizer(ocr_model=model, threads=1).run(Sheet().image).to_rows() == ROWS
    (tmp_path / "wrong.onnx").write_bytes(b"not a model")
    with pytest.raises(edgetab.EdgetabError, match="not an ONNX model"):
        edgetab.Recognizer(ocr_model=tmp_path / "wrong.onnx")


def test_joining():
    assert join_lines(["日本語の", "テキスト"]) == "日本語のテキスト"
    assert join_lines(["한국어", "텍스트"]) == "한국어 텍스트"
    assert join_lines(["loss", "-", "5"]) == "loss - 5"


def test_a_blurred_word_is_not_erased_as_a_rule():
    words = np.array(Sheet([["Sandpaper"]], px=24, rules=False).image)
    ink, mask = cv2.GaussianBlur(~words, (0, 0), 2.5), np.zeros_like(words)
    mask[37:52, 30:150] = 1
    kept, _ = erase_rules(ink, FAINTEST, mask, np.array([[0, 0, *ink.shape[::-1]]]), 24)
    assert kept[mask > 0].sum() == ink[mask > 0].sum()
