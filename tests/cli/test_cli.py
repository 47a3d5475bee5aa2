import json
import shutil
import subprocess
import sys
import time

import openpyxl
import psutil
import pytest

import edgetab
from edgetab.cli import main
from edgetab.cli.output import RECORD
from edgetab.io.images import SAMPLE
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, pdf


def rows_in(path):
    return [table.to_rows() for table in edgetab.load(path)]


def test_prints_markdown(capsys):
    assert main(["--demo"]) == 0
    output = capsys.readouterr()
    assert "| Label printers | 75 " in output.out
    assert output.err == ""


def test_prints_one_json_document_for_many_files(capsys, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf([[4, ROWS, 6]]))
    assert main([str(SAMPLE), str(tmp_path), "--format", "json"]) == 0
    assert [table["n_rows"] for table in json.loads(capsys.readouterr().out)["tables"]] == [7, 6]


def test_a_bad_file_loses_no_other_and_equal_stems_keep_apart(tmp_path, capsys):
    (source := tmp_path / "in" / "deep").mkdir(parents=True)
    shutil.copy(SAMPLE, source.parent / "scan.png")
    Sheet().image.save(source.parent / "scan.jpg", quality=95)
    Sheet().image.save(source / "scan.v2.png")
    (source / "broken.png").write_bytes(b"nothing")
    (source / "._scan.png").write_bytes(b"a Mac's shadow file")
    out = tmp_path / "out"
    assert main([str(source.parent), "-o", str(out), "--overlay"]) == 1
    assert capsys.readouterr().err.count("\n") == 1
    results = {path.relative_to(out).as_posix(): rows_in(path) for path in out.rglob("*.json")}
    assert results == {"scan.png.json": [SAMPLE_ROWS], "scan.jpg.json": [ROWS], "deep/scan.v2.json": [ROWS]}
    assert len(list(out.rglob("*.overlay.png"))) == 3


def test_one_workbook_takes_every_table(tmp_path):
    (source := tmp_path / "report.pdf").write_bytes(pdf([[3, ROWS, 5], [30], [ROWS, 9]]))
    assert main([str(source), str(SAMPLE), "-o", str(out := tmp_path / "all.xlsx")]) == 0
    assert [sheet["A1"].value for sheet in openpyxl.load_workbook(out)] == ["Item", "Item", "Region"]


@pytest.mark.parametrize("out", ["report.xlsx", "./"])
def test_a_column_that_reads_two_ways_is_named_until_a_locale_settles_it(tmp_path, capsys, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    rows = [["Item", "Weight"], ["Wire", "1.234"], ["Hinge", "2.500"], ["Rod", "7.125"]]
    (tmp_path / "report.pdf").write_bytes(pdf([[3, rows, 5]]))
    words = ["report.pdf", "-o", out, "-f", "xlsx"]
    assert main(words) == 0
    assert "report.pdf, page 1, table 1: Column 2 stays text" in capsys.readouterr().err
    assert openpyxl.load_workbook("report.xlsx").active["B2"].value == "1.234"
    assert main([*words, "--locale", "de"]) == 0
    assert capsys.readouterr().err == ""
    assert openpyxl.load_workbook("report.xlsx").active["B2"].value == 1234


def test_the_formula_guard_can_be_turned_off(tmp_path, capsys):
    (source := tmp_path / "report.pdf").write_bytes(pdf([[3, [*ROWS, ["=A1+1", "1", "2", "3"]], 5]]))
    for options, line in [([], "'=A1+1,1,2,3"), (["--no-escape-formulas"], "=A1+1,1,2,3")]:
        assert main([str(source), "-f", "csv", *options]) == 0
        assert capsys.readouterr().out.splitlines()[-1] == line


def test_a_failed_run_keeps_the_older_result(tmp_path):
    (out := tmp_path / "all.csv").write_text("older")
    assert main([str(tmp_path / "missing.png"), "-o", str(out), "--overwrite"]) == 1
    assert out.read_text() == "older"


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["a.png", "-f", "xlsx"],
        ["a.png", "-o", "a.csv", "-f", "html"],
        ["a.png", "-o", "a.docx"],
        ["a.png", "--threads", "0"],
        ["a.png", "--locale", "Klingon"],
    ],
)
def test_wrong_usage_exits_with_2(words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 2


def test_a_killed_run_resumes(tmp_path):
    (source := tmp_path / "in").mkdir()
    for n in range(40):
        shutil.copy(SAMPLE, source / f"{n}.png")
    command = [sys.executable, "-m", "edgetab", str(source), "-o", str(out := tmp_path / "out"), "--resume"]
    process = subprocess.Popen(command)
    while len(list(out.glob("*.json"))) < 3:
        assert process.poll() is None
        time.sleep(0.005)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    psutil.wait_procs(workers, timeout=1)
    assert all(not worker.is_running() or worker.status() == "zombie" for worker in workers)
    early = {path: path.stat().st_mtime_ns for path in out.glob("*.json")}
    assert len(early) < 40
    subprocess.run(command, check=True)
    assert [rows_in(path) for path in out.iterdir() if path.name != RECORD] == [[SAMPLE_ROWS]] * 40
    assert {path: path.stat().st_mtime_ns for path in early} == early


def test_info_says_why_a_back_end_is_missing(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino", None)
    monkeypatch.delitem(sys.modules, "edgetab.runtime.openvino", raising=False)
    assert main(["info"]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "ready: ONNX Runtime" in lines["onnxruntime"]
    assert 'pip install ".[openvino]"' in lines["openvino"]
    assert "int8" in lines["tablemaster"]


def test_verbose_shows_the_log_and_leaves_the_output_alone(capsys):
    assert main(["--demo", "-v", "--threads", "1"]) == 0
    verbose = capsys.readouterr()
    assert "edgetab.pipeline.review: kept a table of 7 x 6" in verbose.err
    assert main(["--demo", "--threads", "1"]) == 0
    assert capsys.readouterr() == (verbose.out, "")
