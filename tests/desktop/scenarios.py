"""What people do with the desktop example. test_window.py runs these on a screen."""

import sys
import threading
from dataclasses import replace

import cv2
import openpyxl
import pytest
from PySide6 import QtGui, QtWidgets
from PySide6.QtCore import QItemSelectionModel, Qt

from edgetab import TableWarning
from edgetab.io.images import SAMPLE
from edgetab.tools.labels import read_labels
from examples.desktop.window import Window
from tests.desktop.user import User
from tests.helpers import ROWS, pdf
from tests.video import SIZE, Camera, page

APPLICATION = QtWidgets.QApplication([])


@pytest.fixture
def user(recognizer, monkeypatch):
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error))  # Qt only prints a slot's exception
    yield (user := User(Window(lambda: recognizer)))
    user.leave()
    assert not errors


@pytest.fixture
def read(user, tmp_path):
    def read(pages):
        (path := tmp_path / "report.pdf").write_bytes(pdf(pages))
        user.drop(path)
        user.wait_for_reading()
        return path

    return read


def test_page_and_grid_show_the_same_cell(user, read):
    read([[9], [ROWS]])
    assert user.editor.page == 2 and user.rows == ROWS
    user.click_cell(2, 1)
    assert user.editor.page_view.highlight.boundingRect().getCoords() == pytest.approx((182.5, 102, 295, 122), abs=2)
    user.click_page(450, 150)
    assert user.editor.grid.place == (4, 3)


def test_one_key_visits_the_doubtful_cells_of_every_page(user, read):
    dates = [["Item", "Due", "Stock"], ["Copper wire", "03/04/2026", "18"], ["Steel rod", "05/06/2026", "65"]]
    read([[dates], [ROWS], [dates]])
    visited = []
    for _ in range(5):
        user.press("F8")
        visited.append((user.editor.page, *user.editor.grid.place))
    assert visited == [(1, 1, 1), (1, 2, 1), (3, 1, 1), (3, 2, 1), (1, 1, 1)]
    assert user.editor.reasons.text() and user.editor.grid.currentIndex().data(Qt.BackgroundRole)
    user.press(*["Ctrl+Return"] * 4)
    user.wait_for("No doubtful cells")
    assert user.editor.grid.currentIndex().data(Qt.BackgroundRole) is None


def test_the_first_cell_is_not_passed_over(user, read):
    read([[ROWS]])
    table = replace(user.editor.current.table, findings=[TableWarning("smudge", "A smudge.", ((0, 0), (1, 1)))])
    user.editor.add_drawn([table])
    user.editor.grid.selectionModel().setCurrentIndex(
        user.editor.grid.model().index(0, 0), QItemSelectionModel.NoUpdate
    )
    user.press("F8")
    assert user.editor.grid.place == (0, 0)


def test_every_correction_can_be_undone(user, read):
    read([[ROWS]])
    user.click_cell(2, 0)
    user.press("Ctrl+R")
    assert user.rows[1][0] == "Copper wire Brass hinge" and user.editor.grid.place == (1, 0)
    user.press("Ctrl+Shift+R")
    user.click_page(120, 102)
    user.click_cell(0, 1)
    user.click_cell(0, 2, Qt.ShiftModifier)
    user.press("Ctrl+K")
    assert user.rows[1] == ["Copper wire", "12.5 340.00", "18"]
    user.press("Ctrl+Shift+K")
    user.click_page(295, 92)
    assert user.rows == ROWS
    user.click_cell(5, 0)
    user.type("Tray")
    user.press("Return", "Ctrl+D")
    user.drag_on_page((60, 55), (530, 144))
    user.wait_for("replaces 1 table")
    assert user.rows == ROWS[:4]
    user.press("Ctrl+Z")
    assert user.rows[5][0] == "Tray" and user.window.isWindowModified()
    user.press(*["Ctrl+Z"] * 5)
    assert user.rows == ROWS and not user.window.isWindowModified()
    user.press("Ctrl+Shift+Z")
    assert len(user.rows) == len(ROWS) - 1


def test_copied_text_stays_text(user):
    APPLICATION.clipboard().setImage(QtGui.QImage(str(SAMPLE)))
    user.press("Ctrl+V")
    user.wait_for_reading()
    for row, text in ((2, "=1+1"), (3, "<b>&")):
        user.click_cell(row, 1)
        user.type(text)
        user.press("Return")
    user.editor.grid.model().setData(user.editor.grid.model().index(4, 1), "a\n=2+2")
    user.press("Ctrl+C")
    copied = APPLICATION.clipboard().mimeData()
    assert "North\t'=1+1\t1,204" in copied.text() and "South\ta =2+2\t" in copied.text()
    for markup in ("<td>'=1+1</td>", "<td>&lt;b&gt;&amp;</td>", "<td>-7.6%</td>", '<th colspan="2">Units sold</th>'):
        assert markup in copied.html()
    assert user.rows[2][1] == "=1+1"
    APPLICATION.clipboard().clear()


def test_corrections_are_never_dropped_unasked(user, read, tmp_path):
    read([[ROWS]])
    user.click_cell(1, 0)
    user.type("=Half typed")
    user.answers = ["Cancel"]
    assert not user.window.close()
    user.drop(tmp_path / "missing.pdf")
    user.wait_for("No such file")
    user.answers = ["Cancel"]
    user.drop(SAMPLE)
    user.wait_for_reading()
    assert user.rows[1][0] == "=Half typed" and len(user.questions) == 2

    (kept := tmp_path / "kept.xlsx").write_bytes(b"earlier work")
    user.answers = ["Save", tmp_path / "kept", "No"]
    assert not user.window.close() and kept.read_bytes() == b"earlier work"
    kept.chmod(0o444)
    user.answers = ["Save", kept, "Yes", "Ok"]
    user.window.close()
    user.wait_until(lambda: not user.answers)
    assert "read-only" in user.questions[-1] and user.window.isVisible() and user.window.isWindowModified()

    user.answers = ["Save", tmp_path / "new"]
    user.window.close()
    user.wait_until(lambda: not user.window.isVisible())
    cell = openpyxl.load_workbook(tmp_path / "new.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=Half typed", "s")


def test_labels_are_for_checked_tables_and_spare_earlier_ones(user, read, tmp_path):
    path = read([[ROWS], [ROWS]])
    (folder := tmp_path / "labels").mkdir()
    for text in ("First", "Second"):
        user.click_cell(1, 0)
        user.type(text)
        user.answers = [folder]
        user.press("Ctrl+L")
        user.wait_for("Saved 1 label")
    user.drop(path)
    user.wait_for_reading()
    user.answers = [folder, "No"]
    user.press("Ctrl+L")
    assert user.questions[:3] == ["Save labels"] * 3 and user.questions[3].startswith("Replace")
    assert [label.texts[4] for label in read_labels(folder)] == ["Second"]


def test_reading_shows_progress_and_can_be_cancelled(user, recognizer, monkeypatch, tmp_path):
    extract, may_go_on = recognizer.extract, threading.Event()

    def held_at_page_two(source, pages, **options):
        assert pages != 2 or may_go_on.wait(60)
        return extract(source, pages=pages, **options)

    monkeypatch.setattr(recognizer, "extract", held_at_page_two)
    (path := tmp_path / "locked.pdf").write_bytes(pdf([[ROWS]] * 3, password="open"))
    user.answers = ["wrong", "open"]
    user.drop(path)
    user.wait_until(lambda: user.editor.current)
    assert user.window.progress.isVisible() and user.window.progress.text() == "1 of 3 pages"
    user.wait_until(lambda: user.editor.page_view.picture)
    user.press("Esc")
    assert "2 page(s) unread" in user.window.summary.text() and not user.window.progress.isVisible()
    may_go_on.set()
    user.press("F5")
    user.click_cell(1, 0)
    user.type("Typed meanwhile")
    user.wait_for_reading()
    user.press("Return")
    assert user.editor.table_box.count() == 3 and user.rows[1][0] == "Typed meanwhile"


def film(path, frames):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, SIZE)
    for frame in frames:
        video.write(frame)
    video.release()
    return str(path)


def test_the_camera_reads_a_steady_page(user, tmp_path):
    camera, paper = Camera(), page(ROWS)
    user.window.camera.source = film(tmp_path / "steady.avi", (camera.frame(paper) for _ in range(12)))
    user.press("Ctrl+T")
    user.wait_for_reading()
    assert user.rows == ROWS and not user.window.camera.isVisible()


def test_the_camera_gives_advice_and_can_be_overruled(user, monkeypatch, tmp_path):
    dialog = user.window.camera
    dialog.source = str(tmp_path / "missing.avi")
    user.press("Ctrl+T")
    user.wait_until(lambda: "Cannot open" in dialog.advice.text())
    assert not dialog.shutter.isEnabled()
    dialog.reject()
    dialog.source = film(tmp_path / "short.avi", [Camera().frame(page(ROWS))])
    said, say = [], dialog.advice.setText
    monkeypatch.setattr(dialog.advice, "setText", lambda text: (said.append(text), say(text)))
    user.press("Ctrl+T")
    user.wait_until(lambda: "stopped" in dialog.advice.text())
    dialog.shutter.click()
    user.wait_for_reading()
    assert user.rows == ROWS and said[1] == "Hold still."
