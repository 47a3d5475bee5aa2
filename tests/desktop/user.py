"""Works the desktop example's window as a person does: by keys, clicks and answers to its questions."""

import time

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


class User:
    def __init__(self, window):
        self.window, self.editor = window, window.editor
        self.answers, self.questions = [], []
        self._watch = QtCore.QTimer(interval=10)
        self._watch.timeout.connect(self._answer)
        self._watch.start()
        window.show()
        assert QTest.qWaitForWindowExposed(window)

    @property
    def rows(self):
        """As the grid shows them."""
        model = self.editor.grid.model()
        return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]

    def leave(self):
        self.answers = ["Discard"]
        self.window.close()
        self._watch.stop()

    def wait_until(self, is_done):
        deadline = time.monotonic() + 60
        while not is_done():
            assert time.monotonic() < deadline, (self.window.statusBar().currentMessage(), self.questions)
            QtWidgets.QApplication.processEvents()
            time.sleep(0.002)

    def wait_for(self, words):
        self.wait_until(lambda: words in self.window.statusBar().currentMessage())

    def wait_for_reading(self):
        self.wait_until(lambda: not self.window.reading.is_busy and self.editor.page_view.picture)

    def drop(self, path):
        (data := QtCore.QMimeData()).setUrls([QtCore.QUrl.fromLocalFile(str(path))])
        self.window.dropEvent(QtGui.QDropEvent(QtCore.QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))

    def press(self, *keys):
        for key in keys:
            self.window.activateWindow()
            assert QTest.qWaitForWindowActive(self.window)
            QTest.keySequence(self.window.windowHandle(), QtGui.QKeySequence(key))
            QtWidgets.QApplication.processEvents()

    def type(self, text):
        """It leaves the cell's editor open."""
        self.press("F2")
        QTest.keyClicks(QtWidgets.QApplication.focusWidget(), text)

    def click_cell(self, row, col, modifier=Qt.NoModifier):
        grid = self.editor.grid
        QTest.mouseClick(
            grid.viewport(), Qt.LeftButton, modifier, grid.visualRect(grid.model().index(row, col)).center()
        )

    def drag_on_page(self, start, end):
        view = self.editor.page_view
        QTest.mousePress(view.viewport(), Qt.LeftButton, pos=view.mapFromScene(*start))
        QTest.mouseRelease(view.viewport(), Qt.LeftButton, pos=view.mapFromScene(*end))

    def click_page(self, x, y):
        self.drag_on_page((x, y), (x, y))

    def _answer(self):
        dialog = QtWidgets.QApplication.activeModalWidget()
        if dialog is None or dialog is self.window.camera:
            return
        self.questions.append(dialog.text() if isinstance(dialog, QtWidgets.QMessageBox) else dialog.windowTitle())
        if not self.answers:
            dialog.reject()
        elif isinstance(dialog, QtWidgets.QMessageBox):
            QtCore.QTimer.singleShot(0, dialog.button(dialog.StandardButton[self.answers.pop(0)]).click)
        else:
            dialog.findChild(QtWidgets.QLineEdit).setText(str(self.answers.pop(0)))
            dialog.accept()
