"""Shows a camera's picture with the viewfinder's advice, until a page is read."""

from collections.abc import Callable
from functools import partial

import cv2
from PySide6 import QtCore, QtWidgets
from PySide6.QtCore import Qt

import edgetab
from edgetab.core.types import Pixels
from edgetab.viewfinder import ViewfinderState

from .document import Picture
from .page_view import PageView
from .worker import Worker

_WANTED_SIZE = 1920, 1080  # a camera starts at 640 x 480, which is too coarse for print
_ADVICE = {
    None: "Hold a table up to the camera.",
    "hold_still": "Hold still.",
    "move_closer": "Move closer.",
    "cut_off": "Bring the whole table into view.",
    "glare": "Tilt the page away from the glare.",
    "too_dark": "It is too dark.",
}


class _Stream:
    """Only the camera's worker calls it, since opening a camera and waiting for a frame both block."""

    def __init__(self, source: int | str, recognizer: Callable[[], edgetab.Recognizer]) -> None:
        self._source, self._recognizer = source, recognizer
        self._capture = cv2.VideoCapture()
        self._viewfinder: edgetab.Viewfinder | None = None

    def next_frame(self) -> tuple[Pixels, ViewfinderState]:
        if self._viewfinder is None:
            self._open()
            self._viewfinder = edgetab.Viewfinder(self._recognizer())
        is_read, frame = self._capture.read()
        if not is_read:
            raise edgetab.EdgetabError("The camera or the video stopped before a table was read.")
        return frame, self._viewfinder.feed(frame)

    def release(self) -> None:
        self._capture.release()

    def _open(self) -> None:
        if not self._capture.open(self._source):
            raise edgetab.EdgetabError(f"Cannot open the camera {self._source}. Name another with --camera.")
        if isinstance(self._source, int):
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED_SIZE[0])
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED_SIZE[1])
            self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # or the picture would lag behind the hand


class CameraDialog(QtWidgets.QDialog):
    captured = QtCore.Signal(object, object)  # the picture, and its tables or None if it is still to be read

    def __init__(self, parent: QtWidgets.QWidget, recognizer: Callable[[], edgetab.Recognizer]) -> None:
        super().__init__(parent)
        self.source: int | str = 0
        self.worker = Worker()  # its own, so that a camera that hangs cannot hold up a save
        self._recognizer = recognizer
        self._stream: _Stream | None = None
        self.view = PageView()
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.advice = QtWidgets.QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.advice.setStyleSheet("font-size: 16pt")
        buttons = QtWidgets.QDialogButtonBox(QtWidgets.QDialogButtonBox.StandardButton.Cancel)
        self.shutter = buttons.addButton("Take it now", buttons.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._take)
        buttons.rejected.connect(self.reject)
        layout = QtWidgets.QVBoxLayout(self)
        for widget in (self.view, self.advice, buttons):
            layout.addWidget(widget)
        self.setWindowTitle("Camera")
        self.resize(880, 620)

    def start(self) -> None:
        self._stream = _Stream(self.source, self._recognizer)
        self.view.show_picture(None)
        self.shutter.setEnabled(False)
        self.advice.setText("Starting the camera…")
        self.open()
        self._ask(self._stream)

    def done(self, result: int) -> None:
        if self._stream:
            self.worker.submit(self._stream.release, lambda _: None, self.advice.setText)
        self._stream = None
        super().done(result)

    def _ask(self, stream: _Stream) -> None:
        """For one frame at a time, so that none queue up."""
        self.worker.submit(stream.next_frame, partial(self._show, stream), partial(self._fail, stream))

    def _show(self, stream: _Stream, result: tuple[Pixels, ViewfinderState]) -> None:
        if stream is not self._stream:
            return
        frame, state = result
        if state.tables and (backdrop := state.tables[0].backdrop):
            self.accept()
            self.captured.emit(backdrop.pixels, state.tables)  # their boxes are in that picture, not in this frame
            return
        self.view.show_picture(Picture(frame, 1.0))
        self.view.show_tables(None, state.outlines)
        self.view.fit_page()
        self.shutter.setEnabled(True)
        self.advice.setText(_ADVICE[state.advice])
        self._ask(stream)

    def _fail(self, stream: _Stream, message: str) -> None:
        if stream is self._stream:
            self.advice.setText(message)

    def _take(self) -> None:
        if picture := self.view.picture:
            self.accept()
            self.captured.emit(picture.pixels, None)
