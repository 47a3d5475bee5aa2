"""The main window: documents come in, and tables go out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt

import edgetab
from edgetab.core.types import Box, Pixels

from .camera import CameraDialog
from .clipboard import mime_data
from .commands import TOOL_BAR, Command, menus
from .document import Document, open_bytes, open_file, open_pixels
from .editor import Editor
from .page_view import Tool
from .reading import Reading
from .saving import Saving
from .worker import Worker
from .workspace import Workspace


class Window(QtWidgets.QMainWindow):
    def __init__(self, recognizer: Callable[[], edgetab.Recognizer]) -> None:
        """`recognizer` is called off the UI thread whenever one is needed, so it should cache what it returns."""
        super().__init__()
        self.worker = Worker()
        self.reading, self.saving = Reading(self.worker, recognizer), Saving(self, self.worker)
        self.editor, self.camera = Editor(self.worker), CameraDialog(self, recognizer)
        self.summary, self.progress = QtWidgets.QLabel(), QtWidgets.QProgressBar(format="%v of %m pages")
        self.cancel_button = QtWidgets.QPushButton("Cancel")
        self._may_close = False
        self._commands: dict[str, tuple[Command, QtGui.QAction]] = {}
        self._add_commands()
        self.progress.setMaximumWidth(200)
        for widget in (self.summary, self.progress, self.cancel_button):
            self.statusBar().addPermanentWidget(widget)
        self.cancel_button.clicked.connect(self.cancel)
        self.reading.found.connect(self.editor.add_found)
        self.reading.drawn.connect(self.editor.add_drawn)
        self.camera.captured.connect(self._take_photo)
        self.editor.page_view.region_drawn.connect(self._read_region)
        for report in (self.reading.failed, self.editor.reported, self.saving.reported):
            report.connect(self.say)
        for change in (self.reading.progressed, self.editor.changed):
            change.connect(self._refresh)
        self.setCentralWidget(self.editor)
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.say("Open, drop or paste a picture or a PDF.")

    def say(self, message: str) -> None:
        self.statusBar().showMessage(message)
        self._refresh()

    def choose_file(self) -> None:
        if path := QtWidgets.QFileDialog.getOpenFileName(self, "Open a picture or a PDF")[0]:
            self.open(Path(path))

    def open(self, path: Path, password: str | None = None) -> None:
        def failed(message: str) -> None:
            self.say(message)
            if "it is locked" in message:
                echo = QtWidgets.QLineEdit.EchoMode.Password
                attempt, is_given = QtWidgets.QInputDialog.getText(self, path.name, "Password:", echo)
                if is_given:
                    self.open(path, attempt)

        self.reading.start(partial(open_file, path, password), self._offer, failed)

    def paste(self) -> None:
        self._take(QtWidgets.QApplication.clipboard().mimeData())

    def can_read_on(self) -> bool:
        workspace = self.editor.workspace
        return bool(workspace and not self.reading.is_busy and self.reading.pages_read < workspace.document.n_pages)

    def read_on(self) -> None:
        if workspace := self.editor.workspace:
            self.say("")
            self.reading.read_on(workspace.document)

    def cancel(self) -> None:
        if self.editor.page_view.tool is not Tool.CHOOSE:
            self.editor.use(Tool.CHOOSE)
        elif self.reading.is_busy:
            self.reading.cancel()
            self.say("Cancelled." + " F5 reads on." * self.can_read_on())

    def copy(self) -> None:
        if draft := self.editor.current:
            QtWidgets.QApplication.clipboard().setMimeData(mime_data(draft.table))
            self.say("Copied the table.")

    def save_tables(self) -> None:
        if workspace := self.editor.workspace:
            self.saving.save_tables(workspace)

    def save_labels(self) -> None:
        if workspace := self.editor.workspace:
            self.saving.save_labels(workspace, self.editor.current)

    def _take(self, data: QtCore.QMimeData | None) -> None:
        if data and data.hasUrls() and data.urls()[0].isLocalFile():
            self.open(Path(data.urls()[0].toLocalFile()))
        elif data and data.hasImage():
            self.reading.start(partial(_open_image, data.imageData()), self._offer, self.say)
        else:
            self.say("That is neither a picture nor a file.")

    def _take_photo(self, pixels: Pixels, tables: list[edgetab.Table] | None) -> None:
        self.reading.start(partial(open_pixels, "camera.png", pixels), partial(self._offer, tables=tables), self.say)

    def _offer(self, document: Document, tables: list[edgetab.Table] | None = None) -> None:
        """Asked only now, so that a file that cannot be opened costs nothing."""
        self.editor.grid.finish_typing()
        self.saving.before_leaving(self.editor.workspace, partial(self._load, document, tables))

    def _load(self, document: Document, tables: list[edgetab.Table] | None) -> None:
        """`tables` are given if the document has been read already."""
        self.reading.reset(pages_read=0 if tables is None else document.n_pages)
        self.editor.load(Workspace(document))
        self.editor.add_found(tables or [])
        self.read_on()

    def _read_region(self, region: Box) -> None:
        self.editor.use(Tool.CHOOSE)
        if workspace := self.editor.workspace:
            self.reading.read_region(workspace.document, self.editor.page, region)

    def _add_commands(self) -> None:
        for title, commands in menus(self).items():
            menu = self.menuBar().addMenu(title)
            for command in commands:
                action = menu.addAction(command.name)
                action.setShortcut(QtGui.QKeySequence(command.key))
                action.setToolTip(f"{command.name} ({command.key})")
                action.triggered.connect(lambda _=False, command=command: self._run(command))
                self._commands[command.name] = command, action
            if title == "&Table":
                self.editor.grid.addActions(menu.actions())
        self.editor.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        bar = self.addToolBar("Tools")
        bar.setMovable(False)
        for group in TOOL_BAR:
            bar.addActions([self._commands[name][1] for name in group])
            bar.addSeparator()

    def _run(self, command: Command) -> None:
        self.editor.grid.finish_typing()  # a key or a tool button leaves the cell's editor open
        command.run()

    def _refresh(self) -> None:
        for command, action in self._commands.values():
            action.setEnabled(bool(command.is_possible()))
        workspace, reading = self.editor.workspace, self.reading
        n_pages = workspace.document.n_pages if workspace else 0
        self.progress.setMaximum(n_pages if n_pages > max(reading.pages_read, 1) else 0)  # 0 only shows activity
        self.progress.setValue(reading.pages_read)
        self.progress.setVisible(reading.is_busy)
        self.cancel_button.setVisible(reading.is_busy)
        self.setWindowTitle(f"{workspace.document.name}[*] – edgetab" if workspace else "edgetab[*]")
        self.setWindowModified(bool(workspace and workspace.is_modified))
        if workspace:
            self.summary.setText(_summarise(workspace, reading))

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self._take(event.mimeData())

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        def leave() -> None:
            self._may_close = True
            QtCore.QTimer.singleShot(0, self.close)  # after a save, this event is long gone

        self.editor.grid.finish_typing()
        if not self._may_close:
            self.saving.before_leaving(self.editor.workspace, leave)
        event.setAccepted(self._may_close)
        if self._may_close:
            self.reading.cancel()
            self.camera.reject()
            self.camera.worker.close()
            self.worker.close()


def _open_image(image: QtGui.QImage) -> Document:
    image.save(buffer := QtCore.QBuffer(), "PNG")  # type: ignore[call-overload]  # the stubs ask for bytes, which fail
    return open_bytes("pasted.png", bytes(buffer.data().data()))


def _summarise(workspace: Workspace, reading: Reading) -> str:
    parts = [
        f"{len(workspace.drafts)} table(s)",
        f"{sum(len(draft.doubts) for draft in workspace.drafts)} doubtful cell(s)",
    ]
    if n_warned := sum(bool(draft.general_doubts) for draft in workspace.drafts):
        parts.append(f"{n_warned} table(s) with a warning")
    if reading.n_failed_pages:
        parts.append(f"{reading.n_failed_pages} page(s) failed")
    if not reading.is_busy and (unread := workspace.document.n_pages - reading.pages_read):
        parts.append(f"{unread} page(s) unread")
    return ", ".join(parts)
