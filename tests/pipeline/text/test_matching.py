import csv
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgetab import EdgetabError
from tests.helpers import ROWS, Sheet


def union(words):
    boxes = np.array([box for box, _ in words])
    return *boxes[:, :2].min(0), *boxes[:, 2:].max(0)


@pytest.mark.parametrize("model", ["recognizer", "tablemaster"])
def test_words_in_any_order_as_boxes_or_quadrilaterals(request, model):
    sheet = Sheet()
    words = [
        (box if len(text) % 2 else np.take(box, [[0, 1], [2, 1], [2, 3], [0, 3]]), text.upper(), 0.9)
        for box, text in sheet.words
    ]
    table = request.getfixturevalue(model).run(sheet.image, words=iter([*words[::-1], ((20, 0, 90, 9), "Caption")]))
    assert table.to_rows() == [[text.upper() for text in row] for row in ROWS]
    assert table.outside_words == [((20, 0, 90, 9), "Caption")]


@pytest.mark.parametrize("rules", [True, False])
@pytest.mark.parametrize("space", [" ", ""])
def test_a_line_across_columns_is_split(recognizer, rules, space):
    sheet = Sheet(rules=rules)
    first = 0 if space else 2
    lines = [
        (union(row := sheet.words[n + first : n + 4]), space.join(text for _, text in row)) for n in range(4, 24, 4)
    ]
    assert [row[first:] for row in recognizer.run(sheet.image, words=lines).to_rows()[1:]] == [
        row[first:] for row in ROWS[1:]
    ]


def test_a_box_down_a_column_of_digits_is_split(recognizer):
    sheet = Sheet([[*row[:3], text] for row, text in zip(ROWS, ["No", *"38526"], strict=True)])
    table = recognizer.run(sheet.image, words=[(union(sheet.words[7::4]), "38526")])
    assert [row[3] for row in table.to_rows()] == ["", *"38526"]


def test_reading_order_within_a_cell(recognizer):
    words = [((90, 60, 130, 74), "two"), ((30, 78, 70, 92), "three"), ((30, 61, 80, 75), "one")]
    words += [((200, 62, 240, 80), "עולם"), ((250, 62, 300, 80), "שלום")]
    assert recognizer.run(Sheet().image, words=words).to_rows()[1][:2] == ["one two three", "שלום עולם"]


def test_no_words_give_empty_cells_and_no_table_keeps_the_words(recognizer):
    assert recognizer.run(Sheet().image, words=[]).to_rows() == [[""] * 4] * 6
    assert recognizer.run(np.zeros((9, 9)), words=[((0, 0, 5, 5), "x")]).outside_words == [((0, 0, 5, 5), "x")]


@pytest.mark.parametrize("words", [[("x", (0, 0, 5, 5))], [((0, 0, 5), "x")], [((0, 0, 5, np.nan), "x")], ["text"], 7])
def test_malformed_words_are_explained(recognizer, words):
    with pytest.raises(EdgetabError, match=r"\(box, text\)"):
        recognizer.run(Sheet().image, words=words)


@given(st.lists(st.tuples(st.floats(-50, 780), st.floats(-50, 320), st.floats(0, 400), st.floats(0, 120)), max_size=12))
def test_every_character_lands_once(recognizer, boxes):
    words = [
        ((x, y, x + width, y + height), f"{chr(97 + n)}{chr(65 + n)} {chr(945 + n)}")
        for n, (x, y, width, height) in enumerate(boxes)
    ]
    table = recognizer.run(Sheet(px=12).image, words=words)
    placed = "".join(part.text for part in (*table.cells, *table.outside_words))
    assert sorted(placed.replace(" ", "")) == sorted("".join(text for _, text in words).replace(" ", ""))


def test_tesseracts_words(recognizer, tmp_path):
    if not shutil.which("tesseract"):
        pytest.skip("needs the tesseract program")
    Sheet(px=32, rules=False).image.save(path := tmp_path / "table.png")
    tsv = subprocess.check_output(["tesseract", path, "-", "--psm", "6", "tsv"], text=True, stderr=subprocess.DEVNULL)
    found = list(csv.reader(tsv.splitlines()[1:], delimiter="\t", quoting=csv.QUOTE_NONE))
    words = [((int(x), int(y), int(x) + int(w), int(y) + int(h)), text) for *_, x, y, w, h, _, text in found]
    assert recognizer.run(path, words=words).to_rows() == ROWS


def test_rapidocrs_words(recognizer):
    rapidocr = pytest.importorskip("rapidocr")
    image = np.asarray(Sheet().image.convert("RGB"))
    found = rapidocr.RapidOCR()(image)
    table = recognizer.run(image, words=zip(found.boxes, found.txts, strict=True))
    assert sorted(cell.text for cell in table.cells) == sorted(found.txts)
    assert [row[0] for row in table.to_rows()] == [row[0] for row in ROWS]
