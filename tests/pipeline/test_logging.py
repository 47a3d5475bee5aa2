"""The log tells a user what became of each region."""

import logging
import re

import numpy as np
import pytest

from edgetab.tools import distort
from tests.helpers import ROWS, Sheet, pdf


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.DEBUG, "edgetab")
    return caplog


def test_a_kept_table_and_its_text_source(recognizer, log):
    (table,) = recognizer.extract(pdf([[6, ROWS, 20]], password="sesame"), password="sesame")
    assert "the detector found 1 table" in log.text
    assert "text comes from the text layer" in log.text
    assert f"kept a table of {table.n_rows} x {table.n_cols}" in log.text
    assert {(record.name.partition(".")[0], record.levelname) for record in log.records} == {("edgetab", "DEBUG")}
    assert "sesame" not in log.text and ROWS[1][0] not in log.text


def test_a_dropped_region_and_why(recognizer, log, shared):
    assert recognizer.run(shared / "reports" / "prose.png").cells == []
    assert re.search(r"dropped the region \(0, 0, \d+, \d+\) as prose", log.text)


def test_a_blank_picture(recognizer, log):
    blank = np.full((200, 300), 255, np.uint8)
    assert not recognizer.run(blank).cells and not list(recognizer.extract(blank))
    assert "dropped the region (0, 0, 300, 200): it shows neither text nor a grid" in log.text
    assert "the page is blank" in log.text


@pytest.mark.parametrize(
    ("degrees", "message"), [(180, "by 180 degrees, to set"), (6, r"by -[56]\.\d degrees, to level")]
)
def test_a_rotation(recognizer, log, degrees, message):
    recognizer.run(distort.turn(np.asarray(Sheet().image), degrees))
    assert re.search(f"rotated {message}", log.text)
    assert "text comes from OCR" in log.text
