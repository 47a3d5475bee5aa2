import numpy as np
import pytest

from edgetab.networks.page.votes import VOTE_STRIDE, find_boxes, unite_tiles
from edgetab.networks.tiles import tile_ranges


def votes_for(boxes, probabilities, far_share=1):
    """`far_share` shortens every reach beyond 100 pixels, as a network that cannot see so far would."""
    inside, reaches = np.zeros((64, 32)), np.ones((64, 32, 4))
    for row, col in np.ndindex(inside.shape):
        x, y = (col + 0.5) * VOTE_STRIDE, (row + 0.5) * VOTE_STRIDE
        for probability, (x0, y0, x1, y1) in zip(probabilities, boxes, strict=True):
            if x0 < x < x1 and y0 < y < y1:
                reaches[row, col], inside[row, col] = (x - x0, y - y0, x1 - x, y1 - y), probability
    return inside, np.minimum(reaches, 100 + far_share * (reaches - 100).clip(0)), inside.copy()


def test_votes_part_two_tables_that_touch_and_a_stray_vote_gives_none():
    boxes = [(16, 16, 200, 96), (16, 96, 200, 160)]
    inside, reaches, quality = votes_for(boxes, (0.9, 0.8))
    inside[28, 10], reaches[28, 10], quality[28, 10] = 0.95, 25, 0.95
    assert find_boxes(inside, reaches, quality) == pytest.approx(np.c_[boxes, [0.9, 0.8]])


def test_a_long_table_is_found_whole_although_no_cell_sees_both_its_ends():
    (found,) = find_boxes(*votes_for([(16, 16, 200, 496)], [0.9], far_share=0.5))
    assert found[:4] == pytest.approx((16, 16, 200, 496), abs=2)


def test_tiles_give_each_table_once_and_whole():
    tables = np.array([(10, 20, 200, 700), (10, 720, 200, 760), (10, 770, 200, 2500), (220, 600, 400, 1400)])
    (across,), found = tile_ranges(448, 1024), []
    for down in tile_ranges(2560, 1024, 256):
        seen = (tables - [0, down.start] * 2).clip(0, down.end - down.start)
        seen = seen[seen[:, 3] > seen[:, 1]]
        found.append((down, across, np.c_[seen, np.ones(len(seen))]))
    assert len(found) == 3
    assert sorted(unite_tiles(found)[:, :4].tolist()) == sorted(tables.tolist())
