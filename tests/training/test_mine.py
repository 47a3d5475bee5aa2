"""Hard-example mining keeps what the bundled models get wrong, as data that training can read."""

from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import ROWS, Sheet
from training import mine
from training.dataset import CellLabel, DatasetWriter, PageLabel, TableLabel
from training.sources import KNOWN_TABLES, Sources


def grid(sheet):
    n_rows = len(ROWS)
    ys, xs = [sheet.box(row, 0)[1] for row in range(n_rows + 1)], [sheet.box(0, col)[0] for col in range(5)]
    places = zip(np.ndindex(n_rows, 4), sheet.words, strict=True)
    cells = [CellLabel(row, col, 1, 1, text, box) for (row, col), (box, text) in places]
    return TableLabel((xs[0], ys[0], xs[-1], ys[-1]), cells, 1, sheet.px, ys, xs, [True] * len(ys), [True] * len(xs))


@pytest.fixture
def data(tmp_path):
    sheet = Sheet()
    grey, table = np.pad(np.asarray(sheet.image), (0, 400), constant_values=255), grid(sheet)
    two_rows = replace(table, cells=table.cells[:4] + [replace(cell, row=1) for cell in table.cells[-4:]])
    with DatasetWriter(tmp_path / "data") as writer:
        writer.add("easy", grey, PageLabel("tests", "engine", sheet.px, [table.bbox]), [table])
        writer.add("hard", grey, PageLabel("tests", "engine", sheet.px, []), [two_rows])
    return tmp_path / "data"


def test_only_what_the_models_get_wrong_is_kept(data, tmp_path):
    mine.main([str(tmp_path / "hard"), str(data)])
    hard = Sources((tmp_path / "hard",))
    assert [len(load().spans) for load in hard.table_loaders()] == [8]
    assert [len(load().regions["tables"]) for load in hard.page_loaders(KNOWN_TABLES)] == [0]


def test_the_data_is_never_overwritten(data):
    labels = (data / "pages/labels.jsonl").read_bytes()
    with pytest.raises(SystemExit, match="among the data"):
        mine.main([str(data), str(data)])
    assert (data / "pages/labels.jsonl").read_bytes() == labels
