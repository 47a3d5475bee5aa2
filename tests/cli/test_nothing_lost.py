import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

import edgetab
from edgetab.cli import jobs, main
from edgetab.cli.output import RECORD
from edgetab.io.images import SAMPLE
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, pdf
from tests.io.damage import tiff_with_bad_pages

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs pipes, links or signals")


def rows_in(path):
    return [table.to_rows() for table in edgetab.load(path)]


def run(line):
    return main([*line.split(), "--threads", "1"])


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    shutil.copy(SAMPLE, "in/scan.png")


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that the command has read."""
    names, extract = [], edgetab.Recognizer.extract

    def spy(self, source, **options):
        names.append(source.name)
        return extract(self, source, **options)

    monkeypatch.setattr(edgetab.Recognizer, "extract", spy)
    return names


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("in -o in -f csv", "in/scan.csv"),
        ("in -o in --resume", "in/scan.json"),
        ("in -o all.xlsx", "all.xlsx"),
        ("in --overlay", "scan.overlay.png"),
    ],
)
def test_a_file_of_the_users_is_replaced_only_on_request(capsys, line, theirs):
    Path(theirs).write_bytes(b"my own")
    assert run(line) == 1
    assert f"Left {Path(theirs)} as it is" in capsys.readouterr().err
    assert Path(theirs).read_bytes() == b"my own"
    assert run(f"{line} --overwrite") == 0
    assert Path(theirs).read_bytes() != b"my own"
    assert run(line) == 0  # it is now the command's own


@pytest.mark.parametrize("option", ["", "--resume"])
def test_a_corrected_result_is_left_and_the_rest_go_on(capsys, option):
    assert run("in -o in") == 0
    result = Path("in/scan.json")
    before = result.stat()
    result.write_bytes(corrected := result.read_bytes().replace(b"Kiosks", b"Kiosky"))
    os.utime(result, ns=(before.st_atime_ns, before.st_mtime_ns))
    Sheet().image.save("in/z.png")
    assert run(f"in -o in {option}") == 1
    assert "has changed since" in capsys.readouterr().err
    assert (result.read_bytes(), rows_in("in/z.json")) == (corrected, [ROWS])
    assert [path.name for path in Path("in").glob(".*")] == [RECORD]


def test_resume_tells_inputs_of_one_name_apart_and_keeps_both_results(capsys):
    Path("feb").mkdir()
    Sheet().image.save("feb/scan.png")
    assert run("in -o out --resume") == run("feb -o out --resume") == 0
    (aside,) = Path("out").glob("scan.*.json")
    assert (rows_in("out/scan.json"), rows_in(aside)) == ([ROWS], [SAMPLE_ROWS])
    assert aside.name in capsys.readouterr().err


def test_resume_reads_again_only_what_is_not_done(reads):
    def is_read(options=""):
        reads.clear()
        assert run(f"in -o out --resume {options}") == 0
        return bool(reads)

    assert is_read()
    assert not is_read()
    Path("out/scan.json").write_bytes(b"")
    assert is_read()
    Sheet().image.save("in/scan.png")
    os.utime("in/scan.png", (0, 0))
    assert is_read()
    assert rows_in("out/scan.json") == [ROWS]
    assert is_read("--no-text")
    assert not is_read("--no-text")


def test_a_torn_record_costs_nothing_else(reads):
    assert run("in -o out") == 0
    with Path("out", RECORD).open("ab") as record:
        record.write(b'{"file": "other.js')
    Sheet().image.save("in/z.png")
    assert run("in -o out --resume") == run("in -o out --resume") == 0
    assert reads == ["scan.png", "z.png"]


def test_a_result_and_its_entry_are_synced_before_it_appears(monkeypatch):
    synced, fsync = [], os.fsync

    def spy(descriptor):
        if not Path("out/scan.json").exists():
            synced.append(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", spy)
    assert run("in -o out") == 0
    assert synced == [Path("out", name).stat().st_ino for name in (RECORD, "scan.json")]
    assert json.loads(Path("out", RECORD).read_text())["origin"]["input"] == str(Path("in/scan.png").absolute())


def test_a_folder_run_reads_newer_formats():
    for suffix in ("avif", "jp2", "pnm", "JPE"):
        Sheet().image.save(f"in/{suffix}.{suffix}")
    assert run("in -o out") == 0
    assert [rows_in(f"out/{name}.json") for name in ("avif", "jp2", "pnm", "JPE")] == [[ROWS]] * 4


@posix
def test_a_folder_run_follows_links_and_names_all_that_it_cannot_read(capsys, monkeypatch):
    Path("elsewhere").mkdir()
    Sheet().image.save("elsewhere/a.png")
    for name, target in {"linked": "../elsewhere", "loop": ".", "up": "..", "unmounted": "../gone"}.items():
        Path("in", name).symlink_to(target)
    os.mkfifo("in/pipe.png")
    Path("in/photo.jxl").write_bytes(b"\xff\x0a")
    Path("in/letter.docx").write_bytes(b"PK")
    Path("in/locked").mkdir()
    iterdir = Path.iterdir

    def refusing(path):  # no mode keeps root out
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refusing)
    assert run("in -o out") == 1
    lines = capsys.readouterr().err.splitlines()
    for line, name in zip(lines, ["locked", "photo.jxl", "pipe.png", "unmounted", "letter.docx"], strict=True):
        assert f"in/{name}" in line
    assert {path.as_posix(): rows_in(path) for path in Path("out").rglob("*.json")} == {
        "out/scan.json": [SAMPLE_ROWS],
        "out/linked/a.json": [ROWS],
    }


@pytest.mark.parametrize("out", ["out/ --resume --overlay", "out/fax.json --join"])
def test_the_good_pages_are_saved_and_the_bad_one_is_named_each_time(capsys, out):
    Path("fax.tif").write_bytes(tiff_with_bad_pages([Sheet().image, Sheet().image, Image.open(SAMPLE)], [2]))
    for _ in range(2):
        assert run(f"fax.tif -o {out}") == 1
        assert "Page 2:" in capsys.readouterr().err
        assert rows_in("out/fax.json") == [ROWS, SAMPLE_ROWS]


@pytest.fixture
def ctrl_c_in_page_3(monkeypatch):
    read_page = edgetab.pipeline.pages.read_page

    def interrupted(page, *rest):
        if page.number == 3:
            signal.raise_signal(signal.SIGINT)
        return read_page(page, *rest)

    Path("report.pdf").write_bytes(pdf([[ROWS, 9]] * 4))
    return lambda patch=monkeypatch: patch.setattr(edgetab.pipeline.pages, "read_page", interrupted)


@pytest.mark.parametrize("out", ["out/ --resume", "out/report.json"])
def test_ctrl_c_keeps_the_pages_that_are_done(ctrl_c_in_page_3, monkeypatch, out):
    with monkeypatch.context() as patch:
        ctrl_c_in_page_3(patch)
        assert run(f"report.pdf in -o {out}") == 130
    assert [path.name for path in Path("out").glob("*.json")] == ["report.json"]
    assert rows_in("out/report.json") == [ROWS] * 3
    assert run(f"report.pdf -o {out}") == 0
    assert rows_in("out/report.json") == [ROWS] * 4
    ctrl_c_in_page_3()
    assert run(f"report.pdf -o {out.split()[0]}") == 130
    assert rows_in("out/report.json") == [ROWS] * 4  # a fragment replaces no finished result
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@posix
@pytest.mark.skipif(jobs.usable_cores() < 2, reason="needs two cores")
def test_ctrl_c_reaches_the_workers():
    Path("in/scan.png").unlink()
    long = pdf([[ROWS, 9]] * 500)
    for n in range(24):
        Path(f"in/{n:02}.pdf").write_bytes(long)
    command = [sys.executable, "-m", "edgetab", "in", "-o", "out", "--threads", "2", "--overlay"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not all(Path(f"out/{n:02}.page2.overlay.png").exists() for n in range(2)):
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert sorted(path.name for path in Path("out").glob("*.json")) == ["00.json", "01.json"]
    assert 2 <= len(edgetab.load("out/00.json")) < 500


@pytest.mark.parametrize("line", ["{}.png", "in -o {}.csv", "in -o {}/", "in --model {}", "evaluate {}"])
def test_a_name_too_long_is_explained(capsys, line):
    assert run(line.format("x" * 300)) == 1
    assert ("no model" if "--model" in line else "too long") in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("word", ["--demo", "info"])
def test_printing_to_a_full_disk_is_explained(word):
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run([sys.executable, "-m", "edgetab", word], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "No space left" in line


def test_a_read_only_result_is_kept_and_leaves_no_draft(capsys):
    assert run("in -o out") == 0
    Path("out/scan.json").chmod(stat.S_IREAD)
    assert run("in -o out --no-text --overwrite") == 1
    assert "read-only" in capsys.readouterr().err
    assert {path.name for path in Path("out").iterdir()} == {RECORD, "scan.json"}
    assert rows_in("out/scan.json") == [SAMPLE_ROWS]


def test_a_workbook_that_is_open_on_windows_gets_the_right_advice(capsys, monkeypatch):
    def refuse(*_):
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    assert run("in -o all.xlsx") == 0
    monkeypatch.setattr(Path, "replace", refuse)
    assert run("in -o all.xlsx") == 1
    assert "such as Excel, close it" in capsys.readouterr().err
    assert not list(Path().glob(".*.part"))


def test_windows_gets_wildcards_and_no_more_workers_than_it_can_wait_for(monkeypatch):
    from edgetab.cli.inputs import expand_wildcards

    Path("in/a[1].png").touch()
    assert jobs.process_count(128, 10_000) == (61 if sys.platform == "win32" else 128)
    monkeypatch.setattr(sys, "platform", "win32")
    assert jobs.process_count(128, 10_000) == 61
    expanded = expand_wildcards(map(Path, ["in/*.png", "in/a[1].png", "*.tif"]))
    assert [path.as_posix() for path in expanded] == ["in/a[1].png", "in/scan.png", "in/a[1].png", "*.tif"]
