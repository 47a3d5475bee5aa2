"""A small desktop app. Open, drop or paste a picture or a PDF, correct the cells, then copy or save them.

pip install PySide6-Essentials
python examples/desktop_app.py [FILE]
"""

import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from PIL.ImageQt import ImageQt
from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt

import edgetab

DOUBTFUL = 0.5
type Index = QtCore.QModelIndex | QtCore.QPersistentModelIndex


@cache
def recognizer() -> edgetab.Recognizer:
    return edgetab.Recognizer().warm_up()


class Reader(QtCore.QObject):
    """Reads on one background thread. Signals carry each job's cancel flag, so that a stale result can be told."""

    found = QtCore.Signal(object, object, QtGui.QImage)
    finished = QtCore.Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self.pool = ThreadPoolExecutor(1)
        self.pool.submit(recognizer)

    def start(self, source: str | bytes) -> threading.Event:
        cancelled = threading.Event()

        def report(job: Future[None]) -> None:
            self.finished.emit(cancelled, str(job.exception() or ""))

        self.pool.submit(self._read, source, cancelled).add_done_callback(report)
        return cancelled

    def _read(self, source: str | bytes, cancelled: threading.Event) -> None:
        for table in recognizer().extract(source, cancelled=cancelled.is_set):
            overlay = table.draw()
            overlay.thumbnail((1600, 1600))
            table.backdrop = None
            self.found.emit(cancelled, table, ImageQt(overlay).copy())


class Grid(QtCore.QAbstractTableModel):
    """Edits go straight into the table's cells."""

    def __init__(self, table: edgetab.Table) -> None:
        super().__init__()
        self.table, self.cells = table, {(cell.row, cell.col): cell for cell in table.cells}

    def rowCount(self, parent: Index | None = None) -> int:
        return self.table.n_rows

    def columnCount(self, parent: Index | None = None) -> int:
        return self.table.n_cols

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | QtGui.QColor | None:
        if (cell := self.cells.get((index.row(), index.column()))) is None:
            return None
        if role == Qt.ItemDataRole.BackgroundRole and cell.confidence < DOUBTFUL:
            return QtGui.QColor(255, 150, 0, 90)
        if role == Qt.ItemDataRole.BackgroundRole and cell.row < self.table.header_rows:
            return QtGui.QColor(30, 110, 230, 40)
        return cell.text if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) else None

    def setData(self, index: Index, value: str, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if cell := self.cells.get((index.row(), index.column())):
            cell.text, cell.confidence = value, 1.0
            self.dataChanged.emit(index, index)
        return cell is not None


class Window(QtWidgets.QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.results: list[tuple[edgetab.Table, QtGui.QImage]] = []
        self.reader, self.job = Reader(), threading.Event()
        self.reader.found.connect(self.add_table)
        self.reader.finished.connect(self.finish)
        self.picture, self.grid, self.chooser = QtWidgets.QGraphicsView(), QtWidgets.QTableView(), QtWidgets.QComboBox()
        self.page = QtWidgets.QGraphicsScene()
        self.picture.setScene(self.page)
        self.picture.setAcceptDrops(False)
        self.picture.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
        self.chooser.setMinimumContentsLength(22)
        self.chooser.currentIndexChanged.connect(self.show_table)
        self.setCentralWidget(halves := QtWidgets.QSplitter())
        halves.addWidget(self.picture)
        halves.addWidget(self.grid)
        halves.setSizes([1000, 1000])
        bar, keys = self.addToolBar("Actions"), QtGui.QKeySequence.StandardKey
        bar.addAction("Open", keys.Open, self.choose_file)
        bar.addAction("Paste", keys.Paste, lambda: self.take(QtWidgets.QApplication.clipboard().mimeData()))
        bar.addAction("Cancel", keys.Cancel, lambda: self.job.set())
        bar.addWidget(self.chooser)
        bar.addAction("Copy table", keys.Copy, self.copy)
        bar.addAction("Save as XLSX", keys.Save, self.choose_workbook)
        self.grid.installEventFilter(self)
        self.setAcceptDrops(True)
        self.setWindowTitle("edgetab")
        self.resize(1240, 440)
        self.statusBar().showMessage("Open, drop or paste a picture or a PDF.")

    def read(self, source: str | bytes) -> None:
        self.job.set()
        self.results.clear()
        self.chooser.clear()
        self.statusBar().showMessage("Reading…")
        self.job = self.reader.start(source)

    def take(self, data: QtCore.QMimeData) -> None:
        if data.hasUrls() and data.urls()[0].isLocalFile():
            self.read(data.urls()[0].toLocalFile())
        elif data.hasImage():
            data.imageData().save(buffer := QtCore.QBuffer(), "PNG", 100)
            self.read(bytes(buffer.data().data()))

    def add_table(self, job: threading.Event, table: edgetab.Table, overlay: QtGui.QImage) -> None:
        if job is self.job:
            self.results.append((table, overlay))
            self.chooser.addItem(f"Page {table.page}: {table.n_rows} rows, {table.n_cols} columns")

    def finish(self, job: threading.Event, error: str) -> None:
        if job is self.job:
            summary = f"{'Cancelled. ' * job.is_set()}Tables found: {len(self.results)}. Check the orange cells."
            self.statusBar().showMessage(error or summary)

    def show_table(self, number: int) -> None:
        self.page.clear()
        self.grid.clearSpans()
        table, overlay = self.results[number] if number >= 0 else (edgetab.Table(), QtGui.QImage())
        self.model = Grid(table)
        self.grid.setModel(self.model)
        self.grid.resizeColumnsToContents()  # before the spans, whose cells it would not measure
        for cell in (cell for cell in table.cells if cell.rowspan * cell.colspan > 1):
            self.grid.setSpan(cell.row, cell.col, cell.rowspan, cell.colspan)
        item = self.page.addPixmap(QtGui.QPixmap.fromImage(overlay))
        item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self.page.setSceneRect(item.boundingRect())
        self.picture.fitInView(item, Qt.AspectRatioMode.KeepAspectRatio)

    def copy(self) -> None:
        """As tab-separated text, which spreadsheets paste as cells, with formulas disarmed."""
        if self.results:
            data = QtCore.QMimeData()
            data.setText(self.model.table.to_csv(delimiter="\t"))
            QtWidgets.QApplication.clipboard().setMimeData(data)

    def save(self, path: str) -> None:
        try:
            edgetab.save([table for table, _ in self.results], path)
            self.statusBar().showMessage(f"Saved {path}")
        except edgetab.EdgetabError as error:
            self.statusBar().showMessage(str(error))

    def choose_file(self) -> None:
        if path := QtWidgets.QFileDialog.getOpenFileName(self, "Open a picture or a PDF")[0]:
            self.read(path)

    def choose_workbook(self) -> None:
        dialog = QtWidgets.QFileDialog(self, "Save the tables", "", "Workbooks (*.xlsx)")
        dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("xlsx")
        if self.results and dialog.exec():
            self.save(dialog.selectedFiles()[0])

    def eventFilter(self, watched: QtCore.QObject, event: QtCore.QEvent) -> bool:
        """The grid would take the copy key for its current cell alone."""
        if isinstance(event, QtGui.QKeyEvent) and event.matches(QtGui.QKeySequence.StandardKey.Copy):
            self.copy()
            return True
        return False

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self.take(event.mimeData())

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        self.job.set()
        self.reader.pool.shutdown()


if __name__ == "__main__":
    application = QtWidgets.QApplication(sys.argv)
    window = Window()
    window.show()
    if len(sys.argv) > 1:
        window.read(sys.argv[1])
    sys.exit(application.exec())
