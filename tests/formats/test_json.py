import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgetab
from edgetab import EdgetabError, Table
from edgetab.tools import distort
from tests.helpers import ROOT, SAMPLE_ROWS, assert_tiles, table_of

FIXTURE = ROOT / "tests" / "fixtures" / "format-1.json"
VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=5)


def test_a_result_of_format_1_still_opens():
    (table,) = edgetab.load(FIXTURE)
    assert table.to_rows() == SAMPLE_ROWS
    assert json.loads(table.to_json())["tables"] == json.loads(FIXTURE.read_text("utf-8"))["tables"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_opens_as_windows_editors_save_it(tmp_path, encoding):
    (path := tmp_path / "edited.json").write_text(FIXTURE.read_text("utf-8"), encoding, newline="\r\n")
    assert edgetab.load(path) == edgetab.load(FIXTURE)


def test_a_real_result_loads_back_with_its_polygons(recognizer, sample):
    table = recognizer.run(distort.turn(sample, 8))
    assert table.cells[0].outline
    assert Table.from_json(table.to_json()) == table


@given(st.lists(st.lists(st.text(), min_size=2, max_size=2), min_size=1, max_size=4))
def test_any_text_loads_back(rows):
    assert Table.from_json(table_of(rows).to_json().encode()).to_rows() == rows


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "Upgrade edgetab"),
        ('"n_rows": 7', '"n_rows": 8', "no cell covers row 7"),
        ('"n_rows": 7', '"n_rows": 900000000', "no table has"),
        ('"colspan": 2', '"colspan": 3', "overlaps"),
        ('"text": "860"', '"text": 860', "type str"),
        ('"cells"', '"sells"', "lacks 'cells'"),
        ("\n]}", "", "cut short"),
    ],
)
def test_damage_is_named(old, new, cause):
    with pytest.raises(EdgetabError, match=cause):
        Table.from_json(FIXTURE.read_text("utf-8").replace(old, new, 1))


@given(st.data(), VALUES)
def test_any_one_wrong_value_fails_cleanly_or_gives_a_whole_table(data, value):
    document = json.loads(FIXTURE.read_text("utf-8"))
    part = data.draw(st.sampled_from([document, document["tables"][0], document["tables"][0]["cells"][3]]))
    part[data.draw(st.sampled_from([*part, "polygon", "page"]))] = value
    with suppress(EdgetabError):
        table = Table.from_json(json.dumps(document))
        assert_tiles(table)
        assert table.to_html().startswith("<table>")
