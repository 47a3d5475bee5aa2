import cv2
import numpy as np
import pytest
import shapely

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


def test_a_straight_table_is_left_alone(recognizer, sample):
    assert all(cell.outline is None for cell in recognizer.run(sample, text=False).cells)


def test_a_photo_on_a_desk_with_a_shadow(recognizer):
    paper = np.pad(np.asarray(Sheet(ROWS + ROWS[1:]).image), 130, constant_values=255)
    corners = np.array([[0.05, 0.04], [-0.04, 0.01], [0.01, -0.02], [0, 0]])
    photo, cover = (
        np.pad(distort.keystone(part, corners), 70, constant_values=255) for part in (paper, np.zeros_like(paper))
    )
    light = np.outer(np.linspace(0.9, 0.6, len(photo)), np.linspace(0.65, 1, photo.shape[1]))
    photo = np.where(cover > 128, 45, photo) * light + np.random.default_rng(0).normal(0, 3, photo.shape)
    assert [table.to_rows() for table in recognizer.extract(photo.clip(0, 255).astype(np.uint8))] == [ROWS + ROWS[1:]]
