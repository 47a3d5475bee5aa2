"""Captions and notes that are set around a table stay outside its labels."""

from itertools import islice
from random import Random

import numpy as np

from training.render import random_tables
from training.render.captions import cut_out, with_captions


def test_the_table_is_untouched_and_its_labels_move_with_it():
    rnd, kinds = Random(0), set()
    for table in islice(random_tables(rnd, None), 12):
        bare, (dressed, regions) = cut_out(table), with_captions(table, rnd)
        ((x0, y0, x1, y1),) = regions["tables"]
        assert np.array_equal(dressed.grey[y0:y1, x0:x1], bare.grey)
        assert np.allclose(dressed.boxes, bare.boxes + np.array([0, y0, 0, y0]), equal_nan=True)
        assert (regions["captions"][:, 3] <= y0).all() and (regions["notes"][:, 1] >= y1).all()
        kinds |= {kind for kind, boxes in regions.items() if len(boxes)}
    assert kinds == {"tables", "captions", "notes"}
