"""Calibration pictures for those who have none: the renderer's tables, and pages composed from them."""

from itertools import islice
from random import Random

import cv2

from edgetab.core.imaging import scaled
from edgetab.networks.registry import DETECTOR_FAMILIES
from edgetab.tools.calibration.runs import Example
from edgetab.tools.labels import Label
from training.labelled import LabelledTable
from training.render import random_tables
from training.render.page import compose
from training.wear import relight


def rendered_examples(family: str, count: int) -> list[Example]:
    rnd = Random(0)
    tables = random_tables(rnd)
    if family in DETECTOR_FAMILIES:
        return [Example(relight(compose(tables, rnd).grey, rnd)) for _ in range(count // 3 + 1)]
    return [_example(table, rnd) for table in islice(tables, count)]


def _example(table: LabelledTable, rnd: Random) -> Example:
    scale = min(rnd.uniform(8, 20) / table.font_px, 1)
    grey = relight(scaled(table.grey, scale), rnd)
    label = Label(
        "rendered",
        lambda: cv2.imencode(".png", grey)[1].tobytes(),
        table.spans,
        None,
        table.boxes * scale,
        table.header_rows,
    )
    return Example(grey, label)
