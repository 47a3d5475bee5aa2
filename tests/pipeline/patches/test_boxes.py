import numpy as np
import pytest
from PIL import ImageDraw

from edgetab.core.view import ScoredBox
from edgetab.pipeline.patches.boxes import complete
from tests.helpers import ROWS, Sheet


def page_with(sheet, x=100):
    """Ink at about the detector's scale."""
    ink = np.zeros((300, 512), np.uint8)
    ink[60 : 60 + sheet.image.height, x : x + sheet.image.width] = ~np.asarray(sheet.image)
    return ink


def small(rows=ROWS + ROWS[1:], **options):
    return Sheet(rows, px=7, width=7, **options)


@pytest.mark.parametrize("rough", [(116, 76, 250, 226), (170, 76, 320, 226), (116, 76, 320, 170), (116, 130, 320, 226)])
def test_a_box_grows_along_the_rules(rough):
    (region,) = complete(page_with(small()), [ScoredBox(*rough)])
    assert region.box == pytest.approx((120, 80, 316, 223), abs=5)


def test_pieces_of_one_grid_are_united():
    assert len(complete(page_with(small()), [ScoredBox(116, 76, 320, 130), ScoredBox(116, 170, 320, 226)])) == 1


def test_a_frame_around_the_page_is_not_followed():
    ink = page_with(small(rules=False))
    ink[:, [117, 318]] = 255
    assert complete(ink, [rough := ScoredBox(116, 76, 320, 226)]) == [rough]


@pytest.mark.parametrize("gap", [0, 90])
def test_an_unruled_first_column_is_taken_in(gap):
    ink = page_with(small([row[1:] for row in ROWS + ROWS[1:]]), x=200)
    ink |= page_with(small([row[:1] for row in ROWS + ROWS[1:]], rules=False), x=148 - gap)
    (region,) = complete(ink, [ScoredBox(216, 76, 372, 226)])
    assert region.x0 == pytest.approx(171 - gap, abs=4)


def test_prose_and_other_tables_beside_a_table_are_left_out():
    beside = small(rules=False)
    ink = page_with(beside, x=0) | page_with(beside, x=230)
    assert complete(ink, rough := [ScoredBox(18, 76, 200, 226), ScoredBox(248, 76, 430, 226)]) == rough
    column = Sheet([["some prose"]] * 19, px=7, width=7, rules=False)
    ink = page_with(beside, x=100)
    ink[: column.image.height, 30 : 30 + column.image.width] |= ~np.asarray(column.image)
    assert complete(ink, [rough := ScoredBox(118, 76, 300, 226)]) == [rough]


def test_a_boxed_total_below_a_gap_is_taken_in():
    sheet = small()
    for col in range(4):
        x0, y0, x1, y1 = sheet.box(11, col)
        ImageDraw.Draw(sheet.image).rectangle((x0, y0 + 6, x1, y1 + 5), outline=0)
    (region,) = complete(page_with(sheet), [ScoredBox(116, 76, 320, 226)])
    assert region.y1 == pytest.approx(241, abs=3)


def test_a_crop_with_far_apart_columns_is_read_whole(recognizer):
    rows = [[row[0], row[2]] for row in ROWS]
    picture = Sheet(rows, width=45, rules=False).image.crop((20, 20, 1020, 250))
    assert [table.to_rows() for table in recognizer.extract(picture)] == [rows]
