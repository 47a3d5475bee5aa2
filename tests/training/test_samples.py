"""Labels must stay on their ink, from the dataset's folder through wear to each network's targets."""

from itertools import islice
from random import Random

import cv2
import numpy as np
import pytest

from edgetab.networks.page.blocks import MASK_STRIDE
from training.dataset import CellLabel, DatasetWriter, PageLabel, TableLabel, TextLine
from training.fasttab import samples as fasttab
from training.page import samples as page
from training.page.network import MASKS
from training.sources import KNOWN_TABLES, KNOWN_TEXT, Sources
from training.warp import Warp

TITLE, TABLE = (100, 60, 220, 74), (100, 100, 400, 190)
CELLS = [
    CellLabel(row, col, 1, 1, "1234", (110 + 100 * col, 108 + 30 * row, 160 + 100 * col, 122 + 30 * row))
    for row, col in np.ndindex(3, 3)
]


def add_page(writer, name):
    grey = np.full((400, 500), 255, np.uint8)
    lines = [TextLine(TITLE, "Title", 14), *(TextLine(cell.bbox, cell.text, 14) for cell in CELLS)]
    for x0, y0, x1, y1 in (line.bbox for line in lines):
        grey[y0 + 2 : y1 - 2, x0:x1:3] = 0
    cv2.rectangle(grey, TABLE[:2], TABLE[2:], 0)
    ruled = [True, False, False, True]
    table = TableLabel(TABLE, CELLS, 1, 14, [100, 130, 160, 190], [100, 200, 300, 400], ruled, ruled)
    writer.add(name, grey, PageLabel("tests", "engine", 14, [TABLE], captions=[TITLE], lines=lines), [table])


@pytest.fixture
def sources(tmp_path):
    with DatasetWriter(tmp_path / "nested" / "set") as writer:
        add_page(writer, "one")
    return Sources((tmp_path,), real_share=1)


def test_a_dataset_goes_on_after_an_interruption(tmp_path):
    with DatasetWriter(tmp_path) as writer:
        add_page(writer, "one")
        add_page(writer, "two")
    labels = tmp_path / "pages" / "labels.jsonl"
    labels.write_bytes(labels.read_bytes()[:-20])
    with DatasetWriter(tmp_path) as writer:
        assert writer.names == {"one"}
        add_page(writer, "two")
    sources = Sources((tmp_path,))
    assert len(sources.table_loaders()) == len(sources.page_loaders(KNOWN_TABLES)) == 2
    assert sources.page_loaders(KNOWN_TEXT)[1]().lines[0].text == "Title"


def test_a_title_in_a_loose_crop_is_outside_the_table_and_is_no_row(sources, monkeypatch):
    monkeypatch.setattr(fasttab, "MISPOSED_SHARE", 0)
    rnd, with_title = Random(0), 0
    for table in islice(sources.tables(rnd), 30):
        sample = fasttab.make_sample(table, rnd)
        is_content, is_outside = sample["rows"][:, 0] > 0, sample["rows_outside"][:, 0] > 0
        assert np.count_nonzero(np.diff(is_content)) == 2 * 3
        assert not (is_content & is_outside).any()
        with_title += (sample["lines"].any((1, 2)) & is_outside.reshape(-1, 8).all(1)).any()
    assert 2 <= with_title < 20


@pytest.mark.parametrize("seed", range(6))
def test_a_warp_moves_points_with_the_picture(seed):
    grey, points = np.full((300, 240), 255, np.uint8), np.array([[30.0, 40], [200, 60], [215, 260]])
    for x, y in points.astype(int):
        grey[y - 2 : y + 3, x - 2 : x + 3] = 0
    warp = Warp.random(grey.shape, Random(seed), is_photo=seed > 0)
    warped = warp.picture(grey, np.full(warp.size[::-1], 255, np.uint8))
    assert [warped[y, x] for x, y in warp.points(points).round().astype(int)] == [0, 0, 0]


def test_page_targets_hold_the_table_and_ignore_what_was_not_labelled(sources):
    rnd = Random(0)
    for labelled in islice(page.pages(sources, rnd), 20):
        sample = page.make_sample(labelled, rnd)
        x, y, width, height = cv2.boundingRect(sample["table_ids"])
        assert np.multiply([x, y, x + width, y + height], MASK_STRIDE) == pytest.approx(
            sample["boxes"][1], abs=2 * MASK_STRIDE
        )
        assert [name for n, name in enumerate(MASKS) if sample["weights"][..., n].any()] == list(MASKS[:3])
