import cv2
import numpy as np
import pytest
import shapely

from edgetab.pipeline.rectify.lighting import even_out
from edgetab.tools import distort
from tests.helpers import ROWS, Sheet

DISTORTIONS = {
    "tilted": lambda grey: distort.turn(grey, 4),
    "steep": lambda grey: distort.turn(grey, -37),
    "on its side": lambda grey: np.rot90(grey),
    "on its other side": lambda grey: np.rot90(grey, 3),
    "upside down": lambda grey: np.rot90(grey, 2),
    "upside down and tilted": lambda grey: distort.turn(grey, 171),
    "in perspective": lambda grey: distort.keystone(
        grey, np.array([[0.06, 0.08], [-0.05, -0.04], [0.02, 0.06], [-0.02, -0.05]])
    ),
    "curled": lambda grey: distort.curl(grey, 0.06, at_left=True),
}


@pytest.mark.parametrize("rules", [True, False])
@pytest.mark.parametrize("name", DISTORTIONS)
def test_polygons_follow_the_cells(recognizer, name, rules):
    sheet, spoil = Sheet(ROWS + ROWS[1:], rules=rules), DISTORTIONS[name]
    table = recognizer.run(spoil(np.asarray(sheet.image)))
    assert table.to_rows() == ROWS + ROWS[1:]
    for cell, ((x0, y0, x1, y1), _) in list(zip(table.cells, sheet.words, strict=True))[::5]:
        spot = cv2.circle(
            np.full(sheet.image.size[::-1], 255, np.uint8), (round(x0 + x1) // 2, round(y0 + y1) // 2), 3, 0, -1
        )
        y, x = np.argwhere(spoil(spot) < 128).mean(0)
        assert shapely.Polygon(cell.polygon).contains(shapely.Point(x, y))


@pytest.mark.parametrize("quarters", range(4))
def test_a_grid_of_centred_text_is_set_upright_by_its_words(recognizer, quarters):
    sheet = Sheet([[""] * 4] * len(ROWS))
    for (row, col), text in np.ndenumerate(np.array(ROWS, object)):
        x0, y0, x1, y1 = sheet.box(row, col)
        sheet.write((x0 + x1) / 2, (y0 + y1) / 2, text, "mm")
    assert recognizer.run(np.rot90(sheet.image, quarters)).to_rows() == ROWS


@pytest.mark.parametrize(("ground", "ink"), [(18, 225), (45, 190), (70, 255)])
def test_a_dark_screenshot_is_not_taken_for_a_dim_photo(recognizer, ground, ink):
    page = np.pad(np.asarray(Sheet(px=14, rules=False).image), 90, constant_values=255)
    screen = np.interp(page, [0, 255], [ink, ground]).astype(np.uint8)
    assert even_out(screen) is screen
    assert [table.to_rows() for table in recognizer.extract(screen)] == [ROWS]


def test_a_straight_table_is_left_alone(recognizer, sample):
    assert all(cell.outline is None for cell in recognizer.run(sample, text=False).cells)


def on_a_desk(light):
    """`light` takes x and y, from 0 to 1."""
    paper = np.pad(np.asarray(Sheet(ROWS + ROWS[1:]).image), 130, constant_values=255)
    corners = np.array([[0.05, 0.04], [-0.04, 0.01], [0.01, -0.02], [0, 0]])
    photo, cover = (
        np.pad(distort.keystone(part, corners), 70, constant_values=255) for part in (paper, np.zeros_like(paper))
    )
    lit = np.where(cover > 128, 45, photo) * light(*np.meshgrid(*(np.linspace(0, 1, n) for n in photo.shape[::-1])))
    return (lit + np.random.default_rng(0).normal(0, 3, photo.shape)).clip(0, 255).astype(np.uint8), photo < 100


def test_a_photo_on_a_desk_with_a_shadow(recognizer):
    photo, _ = on_a_desk(lambda x, y: (0.9 - 0.3 * y) * (0.65 + 0.35 * x))
    assert [table.to_rows() for table in recognizer.extract(photo)] == [ROWS + ROWS[1:]]


@pytest.mark.parametrize("top", [0.45, -1], ids=["over a corner", "over a side"])
def test_print_in_a_deep_shadow_is_not_erased_with_the_desk(top):
    photo, is_print = on_a_desk(lambda x, y: 0.9 - 0.58 * np.clip(60 * np.minimum(x - 0.55, y - top), 0, 1))
    assert (even_out(photo)[is_print] < 150).mean() > 0.999


@pytest.mark.parametrize("lean", [0.06, 0.1])
def test_a_photographed_form_with_leaning_columns_and_blank_rows(recognizer, lean):
    rows = [*ROWS[:3], *[[""] * 4] * 9]
    page = np.pad(Sheet(rows, px=18, width=11, height=2.8).image, 150, constant_values=255)
    slanted = distort.keystone(page, np.array([[lean, 0], [-lean, 0], [0, 0], [0, 0]]))
    (table,) = recognizer.extract((slanted * np.linspace(0.6, 0.9, slanted.shape[1])).astype(np.uint8))
    assert table.to_rows() == rows
    assert table.cells[0].bbox[0] > table.cells[-4].bbox[0] + 15
