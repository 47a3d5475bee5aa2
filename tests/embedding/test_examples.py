import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import openpyxl
import psutil
import pytest

from edgetab.io.images import SAMPLE
from tests.helpers import ROOT, ROWS, SAMPLE_ROWS, pdf

DRIVE_THE_APP = """
import sys, time
from PySide6 import QtCore, QtGui, QtTest, QtWidgets
from PySide6.QtCore import Qt
from examples.desktop_app import Window

picture, document, workbook = sys.argv[1:]
app, window, turns = QtWidgets.QApplication([]), Window(), []
window.show()
assert app.platformName() == "xcb" and QtTest.QTest.qWaitForWindowExposed(window)

def wait_until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline, window.statusBar().currentMessage()
        app.processEvents(); turns.append(None); time.sleep(0.002)

def says(text):
    return lambda: text in window.statusBar().currentMessage()

(data := QtCore.QMimeData()).setUrls([QtCore.QUrl.fromLocalFile(document)])
window.dropEvent(QtGui.QDropEvent(QtCore.QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
wait_until(lambda: window.results)
assert len(turns) > 5, "the window did not answer while the file was read"
actions = {action.text(): action for action in window.findChildren(QtGui.QAction)}
actions["Cancel"].trigger()
wait_until(says("Cancelled"))
assert len(window.results) < 300

window.read(document + ".missing")
wait_until(says("No such file"))
app.clipboard().setImage(QtGui.QImage(picture))
actions["Paste"].trigger()
wait_until(says("Tables found: 1"))
cell = window.model.index(2, 1)
window.model.cells[2, 1].confidence = 0.1
assert cell.data(Qt.BackgroundRole) is not None
window.grid.edit(cell)
QtTest.QTest.keyClicks(editor := window.grid.indexWidget(cell), "=Stands")
QtTest.QTest.keyClick(editor, Qt.Key_Return)
wait_until(lambda: cell.data() == "=Stands")
assert cell.data(Qt.BackgroundRole) is None
QtTest.QTest.keyClick(window.grid, Qt.Key_C, Qt.ControlModifier)
assert "North\\t'=Stands\\t1,204" in app.clipboard().text()
window.save(workbook)
app.clipboard().clear()
window.close()
"""


def test_the_desktop_app_in_a_real_window(tmp_path):
    if not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb-run, for a screen")
    (document := tmp_path / "long.pdf").write_bytes(pdf([[ROWS, 9]] * 300))
    command = [
        "xvfb-run",
        "-a",
        sys.executable,
        "-c",
        DRIVE_THE_APP,
        SAMPLE,
        document,
        workbook := tmp_path / "out.xlsx",
    ]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"QT_QPA_PLATFORM": "xcb"}, check=True, timeout=120)
    sheet = openpyxl.load_workbook(workbook).active
    assert (sheet["B3"].value, sheet["B3"].data_type, sheet["C3"].value) == ("=Stands", "s", 1204)


def busy_readers(driver):
    for child in driver.children(recursive=True):
        with suppress(psutil.Error):
            if "ReadTables" in "".join(child.cmdline()[:1]) and any(
                "onnxruntime" in m.path for m in child.memory_maps()
            ):
                yield child


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker by its memory maps")
def test_the_ray_example_survives_a_killed_worker(tmp_path):
    """Ray probes the clouds' metadata addresses as it starts, so its cluster gets a network with nothing else on it."""
    import pyarrow.parquet

    alone = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], capture_output=True).returncode:
        pytest.skip("needs unshare and ip, and leave to make a network namespace")
    (archive := tmp_path / "archive").mkdir()
    for n in range(300):
        shutil.copy(SAMPLE, archive / f"{n}.png")
    (archive / "broken.png").write_bytes(b"nothing")
    command = [
        sys.executable,
        ROOT / "examples" / "ray_archive.py",
        archive,
        out := tmp_path / "out",
        "--workers",
        "2",
        "--local",
    ]
    with tempfile.TemporaryDirectory() as short_path:  # Ray's socket paths must be short
        driver = psutil.Popen([*alone, *command], env=os.environ | {"RAY_TMPDIR": short_path})
        try:
            while not (victims := list(busy_readers(driver))):
                assert driver.poll() is None
                time.sleep(0.2)
            time.sleep(1)
            victims[0].kill()
            assert driver.wait(240) == 0
        finally:
            with suppress(psutil.Error):
                for process in (*driver.children(recursive=True), driver):
                    process.kill()
    rows = pyarrow.parquet.read_table(out).to_pylist()
    assert len(rows) == len({row["path"] for row in rows}) == 301
    assert [json.loads(row["tables"]) for row in rows if not row["error"]] == [[SAMPLE_ROWS]] * 300
