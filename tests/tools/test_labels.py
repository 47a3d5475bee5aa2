import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from edgetab import EdgetabError, save
from edgetab.cli import main
from edgetab.tools.calibration.runs import read_examples
from edgetab.tools.labels import read_labels, spans_in_html
from edgetab.tools.markup import Markup
from tests.helpers import ROWS, Sheet, table_of


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pairs(labels, pictures):
    """Each picture holds its own path. None stands for a label that gets no picture."""
    for name in pictures:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    for name, source in labels.items():
        save([replace(table_of([[name]]), source=source)], name)
    found = {}
    for label in read_labels(Path("data")):
        try:
            found[label.texts[0]] = label.read_image().decode()
        except EdgetabError:
            found[label.texts[0]] = None
    return [found[name] for name in labels]


@pytest.mark.parametrize("source", ["1.png", "data/{}/1.png", "old/{}/1.png", "scans/1.png", r"C:\scans\{}\1.PNG"])
@pytest.mark.parametrize(("labels", "images"), [("{}", "{}"), ("labels/{}", "images/{}"), ("{}/labels", "{}/images")])
def test_pictures_of_one_name_go_to_their_own_labels(source, labels, images):
    pictures = [f"data/{images.format(name)}/1.png" for name in "ab"]
    assert pairs({f"data/{labels.format(name)}/1.json": source.format(name) for name in "ab"}, pictures) == pictures


@pytest.mark.parametrize(
    ("labels", "pictures", "expected"),
    [
        ({"data/a/1.json": "1.png", "data/b/1.json": "1.png"}, ["data/a/1.png"], ["data/a/1.png", None]),
        ({"data/b/1.json": "old/b/1.png"}, ["data/a/1.png"], [None]),
        ({"data/1.json": "1.png"}, ["data/a/1.png", "data/b/1.png"], [None]),
        ({"data/1.json": "scans/1.png"}, ["scans/1.png", "data/other/1.png"], ["scans/1.png"]),
        ({"data/1.json": "scans/1.png"}, ["scans/1.png", "data/1.png"], [None]),
        ({"data/x/1.json": "images/1.png"}, ["images/1.png", "data/images/1.png"], [None]),
        ({"data/1.JSON": "1.png"}, ["1.png", "data/images/1.png"], ["data/images/1.png"]),
    ],
)
def test_no_label_settles_for_another_picture(labels, pictures, expected):
    assert pairs(labels, pictures) == expected


def test_the_commands_own_results_are_labels_for_evaluation_and_the_int8_gate(capsys):
    for name, rows in {"a": ROWS, "b": ROWS[:4]}.items():
        Path("data", name).mkdir(parents=True)
        Sheet(rows).image.save(f"data/{name}/1.png")
    assert main(["data", "--crop", "-o", "data", "--overlay", "--threads", "1"]) == 0
    Path("data/a/._1.json").write_bytes(b"\0\5\26\7")
    assert main(["evaluate", "data", "--json", "--threads", "1"]) == 0
    assert json.loads(capsys.readouterr().out)["teds"] == 100
    Sheet().image.save("data/unlabelled.png")
    Path("data/settings.json").write_text("{}")
    examples = read_examples([Path("data")], 10)
    assert [example.label and len(example.label.spans) for example in examples] == [24, 16, None]


def test_a_report_replaces_no_file_of_the_users(capsys):
    Sheet().image.save("a.png")
    Path("labels.jsonl").write_text(line())
    Path("report.html").write_text("my own")
    assert main(["evaluate", "labels.jsonl", "--report", "report.html"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert Path("report.html").read_text() == "my own"


def test_a_result_may_write_whole_numbers_with_a_point():
    text = replace(table_of(ROWS), source="a.png").to_json()
    Path("a.json").write_text(json.dumps(json.loads(text, parse_int=float)))
    assert read_labels(Path("a.json"))[0].spans[-1].tolist() == [5, 3, 6, 4]


def test_a_page_of_several_tables_is_no_label():
    save([replace(table_of(ROWS), source="page.png")] * 2, "page.json")
    with pytest.raises(EdgetabError, match=r"page\.png has 2 tables"):
        read_labels(Path("page.json"))


def line(**changes):
    cells = [{"row": 0, "col": col, "rowspan": 1, "colspan": 1, "text": "a"} for col in (10, 2)]
    return json.dumps({"image": "a.png", "header_rows": 1.0, "cells": [cells[0] | changes, cells[1]]})


@pytest.mark.parametrize("number", [10, 10.0, "10"])
def test_whole_numbers_may_be_written_as_other_programs_do(number):
    Path("LABELS.JSONL").write_text(line(col=number, rowspan=1.0))
    (label,) = read_labels(Path())
    assert (label.spans.dtype.kind, label.spans.tolist()) == ("i", [[0, 2, 1, 3], [0, 10, 1, 11]])
    assert repr(label.header_rows) == "1"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"row": 0.5}, "whole number"),
        ({"row": -1}, "from 0 up"),
        ({"colspan": 0}, "from 1 up"),
        ({"col": 2}, "two cells"),
        ({"col": 10**9}, "no table has"),
        ({"text": 12.5}, "must be a string"),
    ],
)
def test_a_wrong_label_is_named_with_its_line(changes, cause):
    Path("labels.jsonl").write_text(f"{line()}\n{line(**changes)}\n")
    with pytest.raises(EdgetabError, match=f"labels.jsonl, line 2: .*{cause}"):
        read_labels(Path())


def test_a_picture_missing_from_a_zip_is_named():
    with zipfile.ZipFile("LABELS.ZIP", "w") as archive:
        archive.writestr("labels.jsonl", line())
    (label,) = read_labels(Path("LABELS.ZIP"))
    with pytest.raises(EdgetabError, match=r"a\.png is missing"):
        label.read_image()


def test_html_may_have_heading_cells_and_any_spelling():
    markup = "<TR class=top><th colspan=2>a</th><th rowspan='3'>b<tr><td>c<td colspan=\"1.0\">d</td></tr>"
    assert spans_in_html(markup).tolist() == [[0, 0, 1, 2], [0, 2, 2, 3], [1, 0, 2, 1], [1, 1, 2, 2]]
    assert Markup(markup).header_rows == 1
    assert Markup("<thead><tr><td></td></tr><tr><th></th></tr></thead><tr><td></td></tr>").header_rows == 2
