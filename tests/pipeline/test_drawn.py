"""Where a table's rules are all drawn, the grid is what is drawn."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageDraw

from edgetab.core.view import View
from edgetab.pipeline.drawn import as_drawn
from edgetab.pipeline.recognize import predict
from tests.helpers import ROWS, Sheet, assert_tiles


def found(recognizer, sheet):
    prediction = predict(recognizer._models.fasttab, View.of(np.asarray(sheet.image)))
    return prediction.structure, prediction.crop


def with_grid(structure, ys, xs):
    """As if FastTab had found these boundaries, and no merges."""
    spans = np.array([(row, col, row + 1, col + 1) for row, col in np.ndindex(len(ys) - 1, len(xs) - 1)])
    ones = np.ones(len(spans))
    return replace(structure, ys=ys, xs=xs, spans=spans, has_text=ones > 0, cell_confidences=ones)


def erase(sheet, box):
    ImageDraw.Draw(sheet.image).rectangle(box, 255)


@pytest.mark.parametrize("px", [12, 20, 40])
def test_a_missed_blank_column_and_row_come_back(recognizer, px):
    rows = [[first, "", *rest] for first, *rest in ROWS]
    rows.insert(2, [""] * len(rows[0]))
    structure, crop = found(recognizer, Sheet(rows, px=px))
    ys, xs = (
        np.linspace(0.5, side - 0.5, count + 1) for side, count in zip(crop.grey.shape, np.shape(rows), strict=True)
    )
    drawn = as_drawn(with_grid(structure, np.delete(ys, 2), np.delete(xs, 1)), crop)
    assert drawn.shape == np.shape(rows) and len(drawn.spans) == np.size(rows)
    assert np.abs(drawn.xs - xs).max() < 0.25 * px
    assert drawn.has_text.tolist() == [bool(text) for row in rows for text in row]


def test_a_wrapped_cell_is_one_cell_however_far_apart_its_lines_are(recognizer):
    rows = [*ROWS[:2], ["and more", *[""] * (len(ROWS[0]) - 1)], *ROWS[2:]]
    sheet = Sheet(rows)
    for col in range(len(rows[0])):
        x0, y, x1, _ = sheet.box(2, col)
        erase(sheet, (x0 + 1, y - 2, x1 - 1, y + 2))
    table = recognizer.run(sheet.image)
    assert table.to_rows() == [ROWS[0], [f"{ROWS[1][0]} and more", *ROWS[1][1:]], *ROWS[2:]]
    assert_tiles(table)


def test_rows_with_no_rule_between_them_stay_apart(recognizer):
    sheet = Sheet([*ROWS, *ROWS[1:]])
    structure, crop = found(recognizer, sheet)
    grey = crop.grey.copy()
    for col in range(len(ROWS[0])):
        x0, y, x1, _ = np.subtract(sheet.box(2, col), crop.origin * 2).round().astype(int)
        grey[y - 2 : y + 3, x0 + 2 : x1 - 1] = 255
    assert as_drawn(structure, replace(crop, grey=grey)).shape == (2 * len(ROWS) - 1, len(ROWS[0]))


def test_headings_with_no_rule_between_them_stay_apart(recognizer):
    sheet = Sheet()
    for col in range(1, len(ROWS[0])):
        x, y0, _, y1 = sheet.box(0, col)
        erase(sheet, (x - 2, y0 + 1, x + 2, y1 - 1))
    assert len(as_drawn(*found(recognizer, sheet)).spans) == np.size(ROWS)


def test_letters_in_tight_rows_are_no_rules(recognizer):
    rows = [["III HIll", "1111 DE", "Ill 11"]] * 9
    drawn = as_drawn(*found(recognizer, Sheet(rows, width=6, height=1.15)))
    assert (drawn.shape, len(drawn.spans)) == ((9, 3), 27)
