import json
import subprocess
import time

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edgetab import EdgetabError
from tests.helpers import ROOT, ROWS, pdf
from training.harvest.documents import Quota
from training.rebuild import __main__ as command
from training.rebuild import tucd
from training.rebuild.catalogue import MNIST, SOURCES, TUCD
from training.rebuild.checkout import checkout
from training.rebuild.privacy import lists_people
from training.rebuild.real import Job, take_turns
from training.rebuild.source import Source
from training.rebuild.store import Store
from training.typeset.wordlists import source_files

TOWNS = Source("towns", "people/towns", "report", "en", Quota(), publisher_in_path=r"/(town\d+)/", pages_a_publisher=2)


def publish(host, repository, files):
    """Makes a git repository under the folder `host`."""
    for name, data in files.items():
        (path := host / repository / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-mAdd"],
    ):
        subprocess.run(["git", *arguments], cwd=host / repository, check=True, capture_output=True)


def pages(folder):
    return [json.loads(line) for path in folder.glob("*/pages/labels.jsonl") for line in path.read_bytes().splitlines()]


def tucd_table(folder, name="ar_bmw_2010_eng_0_1", sideways=False):
    """A caption, then four rows of 50 px, of which the third is a spacer."""
    picture, cells = Image.new("L", (640, 280), 255), []
    draw = ImageDraw.Draw(picture)
    draw.text((20, 10), "A caption", font=(font := ImageFont.load_default(26)), fill=0)
    draw.line((20, 110, 620, 110), fill=0, width=2)
    for row, texts in enumerate(
        [["", "2019", "2018"], ["Revenue", "1,204", "1,100"], [""] * 3, ["Profit", "310", "295"]]
    ):
        for col, text in enumerate(texts):
            x, y = 20 + 200 * col, 60 + 50 * row
            draw.text((x + 30, y + 10), text, font=font, fill=0)
            values = {"start_row": row, "end_row": row, "start_col": col, "end_col": col}
            x0, y0, x1, y1 = (y, 440 - x, y + 50, 640 - x) if sideways else (x, y, x + 200, y + 50)
            values |= {"x0": x0, "y0": y0, "x1": x1, "y1": y1}
            cells.append("".join(f"<{key}>{value}</{key}>" for key, value in values.items()))
    xml, jpeg = folder / "cell_xml" / f"{name}.xml", folder / "images" / f"{name}.jpg"
    for path in (xml, jpeg):
        path.parent.mkdir(parents=True, exist_ok=True)
    xml.write_text(f"<annotation>{''.join(f'<tablecell>{cell}</tablecell>' for cell in cells)}</annotation>")
    picture.rotate(90 * sideways, expand=True).save(jpeg)
    return xml, jpeg


def test_a_tucd_table_is_cropped_shrunk_and_loses_its_spacer(tmp_path):
    page = tucd.import_table(*tucd_table(tmp_path))
    (table,) = page.grids
    assert (page.label.labelled_by, page.label.tables, page.label.publisher) == ("source", None, "tucd/bmw")
    assert table.font_px == tucd.MOST_FONT_PX
    assert page.grey.shape[1] / page.grey.shape[0] == pytest.approx(606 / 206, rel=0.02)
    assert [(cell.row, cell.col) for cell in table.cells] == list(np.ndindex(3, 3))
    assert table.ruled_rows == [False, True, False, False]
    assert table.cells[0].bbox is None
    x0, y0, x1, y1 = table.cells[1].bbox
    assert (x1 - x0, y1 - y0) == pytest.approx((31, 13), abs=3)


def test_a_sideways_tucd_table_is_left_out(tmp_path):
    assert tucd.import_table(*tucd_table(tmp_path, sideways=True)) is None


def test_rebuilding_clones_splits_by_publisher_and_resumes(tmp_path, monkeypatch, caplog):
    host, data = tmp_path / "host", tmp_path / "data"
    files = {f"town{n}/a.pdf": pdf([[[[name * n, "x"], [name, "1"]]] for name in "ijl"]) for n in range(20, 32)}
    roll = [["No", "Name of student"], *([str(n), "Kim Tan"] for n in range(1, 9))]
    publish(host, TOWNS.repository, files | {"town1/roll.pdf": pdf([[roll]]), "town2/bad.pdf": b"?", "big.bin": b"0"})
    for name in ("ar_bmw_2010_eng_0_1", "ar_gsk_2010_eng_0_1"):
        tucd_table(data / "sources" / TUCD, name)
    gone = Source("gone", "people/gone", "report", "en", Quota())
    monkeypatch.setattr(command, "SOURCES", [TOWNS, gone])
    arguments = [str(data), "--host", host.as_uri(), "--no-models", "--typeset-pages", "0"]

    assert command.main([*arguments, "--minutes", "0.0001", "--only", "towns", "gone", "tucd"]) == 1
    assert "Cannot clone people/gone" in caplog.text
    assert len(pages(data / "real")) < 5
    assert command.main([*arguments, "--only", "towns", "tucd"]) == 0

    assert "bad.pdf: it is damaged" in caplog.text
    assert not (data / "sources" / TOWNS.repository / "big.bin").exists()
    real, held_out = ({page["publisher"] for page in pages(data / part)} for part in ("real", "held_out"))
    assert not real & held_out
    assert "tucd/gsk" in held_out
    assert len(held_out) > 1
    assert real | held_out == {"tucd/bmw", "tucd/gsk", *(f"people/towns/town{n}" for n in range(20, 32))}
    assert len(pages(data / "real") + pages(data / "held_out")) == 2 + 12 * TOWNS.pages_a_publisher


def test_typesetting_gets_word_lists_and_makes_a_subset_first(tmp_path, monkeypatch):
    for repository, names in source_files().items():
        publish(tmp_path / "host", repository, dict.fromkeys(names, b"table 12\n"))
    calls = []
    monkeypatch.setattr(command.subprocess, "call", calls.append)
    assert command.main([str(tmp_path / "data"), "--host", (tmp_path / "host").as_uri(), "--only"]) == 0
    assert (tmp_path / "data" / "words" / "en.txt").read_text() == "table\n"
    assert [call[4] for call in calls] == ["--pages=1000", "--pages=20000"]


def test_a_failed_clone_leaves_nothing_that_passes_for_a_source(tmp_path):
    with pytest.raises(EdgetabError, match="Cannot clone a/b"):
        checkout("a/b", tmp_path / "sources", ["*.pdf"], tmp_path.as_uri())
    assert not (tmp_path / "sources" / "a" / "b").exists()


def test_a_file_that_crashes_twice_is_not_tried_again(tmp_path):
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt), Store(tmp_path) as store:
            assert not store.is_done("a.pdf")
            with store.working_on("a.pdf"):
                raise KeyboardInterrupt
    with Store(tmp_path) as store:
        assert store.is_done("a.pdf")


def test_sources_share_the_time_by_weight(monkeypatch):
    turns = []
    monkeypatch.setattr(time, "process_time", lambda: len(turns))

    def steps(name):
        while True:
            turns.append(name)
            yield name

    assert len(take_turns([Job(steps("a"), 3), Job(steps("b"), 1), Job(iter([]), 1)], seconds=40)) == 2
    assert (turns.count("a"), turns.count("b")) == (30, 10)


def test_lists_of_people_are_told_from_other_lists():
    assert lists_people(["", "Họ và tên\n" + "".join(f"{n} Nguyễn Văn An\n" for n in range(9))])
    assert lists_people([" ".join(f"S123456{n}A" for n in range(9))])
    assert not lists_people(["Write to Mr Tan.\n" + "".join(f"{n} {row[0]}\n" for n, row in enumerate(ROWS * 3))])


def test_the_docs_credit_every_source():
    text = (ROOT / "docs" / "data.md").read_text("utf-8")
    repositories = [TUCD, MNIST, *source_files(), *(source.repository for source in SOURCES)]
    assert [name for name in repositories if not all(part in text for part in name.split("/"))] == []
