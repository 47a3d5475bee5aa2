import gc
import io
import json
import weakref

import numpy as np
import openpyxl
import pytest

import edgetab
from edgetab import EdgetabError, Word
from edgetab.formats import FORMATS
from tests.helpers import ROWS, table_of

TABLE = table_of(ROWS)


def test_one_table_is_saved_as_a_list_of_one(tmp_path):
    edgetab.save(TABLE, tmp_path / "a.json")
    assert edgetab.load(tmp_path / "a.json") == [TABLE]


@pytest.mark.parametrize("format", FORMATS)
def test_each_table_is_let_go_once_it_is_written(format):
    references = []

    def tables():
        for _ in range(8):
            gc.collect()
            assert sum(reference() is not None for reference in references) <= 1
            references.append(weakref.ref(table := table_of(ROWS)))
            yield table

    edgetab.save(tables(), io.BytesIO(), format=format)
    assert len(references) == 8


def test_what_came_before_an_error_is_saved(tmp_path):
    def tables(count):
        yield from [TABLE] * count
        raise EdgetabError("Page 2 is damaged.")

    for count in (2, 0):  # with nothing to save, the older file stays
        with pytest.raises(EdgetabError, match="Page 2 is damaged"):
            edgetab.save(tables(count), tmp_path / "a.json")
        assert edgetab.load(tmp_path / "a.json") == [TABLE, TABLE]


def test_failures_among_the_results_are_raised_after_the_rest_is_saved(tmp_path):
    failures = [EdgetabError(f"Cannot read {number}.png.") for number in range(12)]
    with pytest.raises(EdgetabError, match=r"(?s)12 inputs failed.*0\.png.*2 more") as raised:
        edgetab.save([TABLE, *failures, TABLE], tmp_path / "a.xlsx")
    assert list(raised.value.__cause__.exceptions) == failures
    assert len(openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames) == 2


def test_buffers_and_open_files(tmp_path):
    edgetab.save(TABLE, text := io.StringIO(), format="csv")
    assert text.getvalue() == TABLE.to_csv()
    TABLE.save(buffer := io.BytesIO(), format="json")
    with pytest.raises(EdgetabError, match=r"seek\(0\)"):
        edgetab.load(buffer)
    buffer.seek(0)
    assert edgetab.load(buffer) == [TABLE]
    with (tmp_path / "a.md").open("wb") as file:
        edgetab.save([TABLE], file)
    assert (tmp_path / "a.md").read_text("utf-8") == TABLE.to_markdown()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda path: edgetab.save(TABLE, io.BytesIO()), "Pass format="),
        (lambda path: edgetab.save(TABLE, io.StringIO(), format="xlsx"), "not text"),
        (lambda path: edgetab.save(TABLE, io.BufferedReader(io.BytesIO()), format="csv"), "open for writing"),
        (lambda path: edgetab.save(TABLE, None), "Give a path"),
        (lambda path: edgetab.save(TABLE, path, format="doc"), "no format 'doc'"),
        (lambda path: edgetab.save(TABLE, path, repeat="up"), "repeat must be"),
        (lambda path: edgetab.save(TABLE, path, locale="German"), "no locale"),
        (lambda path: edgetab.save(str(path), TABLE), "found a str"),
        (lambda path: edgetab.save([[TABLE]], path), "found a list"),
        (lambda path: edgetab.save(None, path), "found a NoneType"),
        (lambda path: edgetab.load(None), "takes a path"),
        (lambda path: edgetab.load(path), "Cannot read"),
        (lambda path: edgetab.load(io.BytesIO(b"PK\x03\x04")), "Only JSON"),
        (lambda path: TABLE.to_csv(delimiter=";;"), "one character"),
        (lambda path: TABLE.to_csv(delimiter="\n"), "line break"),
        (lambda path: TABLE.to_csv(delimiter=None), "one character"),
    ],
)
def test_a_mistake_is_named(tmp_path, call, cause):
    with pytest.raises(EdgetabError, match=cause):
        call(tmp_path / "a.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_half_a_character_is_written_as_an_unknown_one(format):
    table = table_of([["a\ud800", "\ud83d\ude00"], ["x", "y"]])
    table.source, table.outside_words = "caf\udce9.png", [Word((0, 0, 1, 1), "\udc00")]
    table.save(buffer := io.BytesIO(), format=format)
    if format == "xlsx":
        text = " ".join(cell.value for cell in openpyxl.load_workbook(buffer).active[1])
    else:
        text = buffer.getvalue().decode()
    assert "a�" in text and "😀" in text
    assert table.to_dataframe().columns.tolist() == ["a�", "😀"]


def test_numpy_numbers_are_json_numbers():
    table = table_of([["a"]])
    table.bbox, table.page = np.array([0, 1, 2, 3], np.float32), np.int64(4)
    assert json.loads(table.to_json())["tables"][0]["bbox"] == [0, 1, 2, 3]
