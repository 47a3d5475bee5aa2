"""A draft as a spreadsheet. It reports what is typed, and changes nothing itself."""

import html
from functools import reduce

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt

from edgetab.core.results import Place

from .draft import Draft, Span
from .mesh import locate

DOUBTFUL = QtGui.QColor(255, 150, 0, 100)
_HEADER = QtGui.QColor(128, 128, 128, 45)
_WIDEST_COLUMN_PX, _PADDING_PX = 260, 16
type Index = QtCore.QModelIndex | QtCore.QPersistentModelIndex


class _Model(QtCore.QAbstractTableModel):
    typed = QtCore.Signal(object, str)
    draft: Draft | None = None

    def rowCount(self, parent: Index | None = None) -> int:
        return self.draft.shape[0] if self.draft else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return self.draft.shape[1] if self.draft else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if self.draft is None or not index.isValid():
            return None
        cell = self.draft.cell_at[index.row(), index.column()]
        doubts, is_header = self.draft.doubts.get(cell.place), cell.span.row < self.draft.header_rows
        match role:
            case Qt.ItemDataRole.DisplayRole | Qt.ItemDataRole.EditRole:
                return cell.text
            case Qt.ItemDataRole.BackgroundRole:
                return DOUBTFUL if doubts else _HEADER if is_header else None
            case Qt.ItemDataRole.FontRole:
                font = QtGui.QFont()
                font.setBold(is_header)
                font.setItalic(bool(doubts))  # for those who cannot see the colour
                return font
            case Qt.ItemDataRole.ToolTipRole if doubts:
                return "".join(f"<p>{html.escape(message)}</p>" for message in doubts)
        return None

    def setData(self, index: Index, value: str, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if self.draft and (cell := self.draft.cell_at[index.row(), index.column()]).text != value:
            self.typed.emit(cell.span, value)
        return True


class GridView(QtWidgets.QTableView):
    chosen = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model()
        self.typed = self._model.typed
        self.setModel(self._model)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)

    @property
    def place(self) -> Place:
        """Of the current cell. With none chosen, it is (-1, -1), which comes before them all."""
        index = self.currentIndex()
        return (index.row(), index.column()) if self.selectionModel().hasSelection() else (-1, -1)

    @property
    def span(self) -> Span | None:
        """Around the chosen cells."""
        if not (draft := self._model.draft):
            return None
        places = [(index.row(), index.column()) for index in self.selectionModel().selectedIndexes()]
        return reduce(Span.joined, {draft.cell_at[place].span for place in places}) if places else None

    def show_draft(self, draft: Draft | None) -> None:
        old, model = self._model.draft, self._model
        if old and draft and old.key == draft.key and [c.span for c in old.cells] == [c.span for c in draft.cells]:
            model.draft = draft  # a reset would close the editor that is handing over its text
            model.dataChanged.emit(model.index(0, 0), model.index(draft.shape[0] - 1, draft.shape[1] - 1))
            self.resizeRowsToContents()
            return
        old_place = self.place
        self.clearSpans()
        model.beginResetModel()
        model.draft = draft
        model.endResetModel()
        if draft:
            self._lay_out(draft)
            if old and old.key == draft.key and old_place in old.cell_at:
                # The choice stays on the same print, whatever its row and column now are.
                row, col = old_place
                position = locate(draft.mesh, *old.mesh[row : row + 2, col : col + 2].mean((0, 1)))
                self.choose((int(position[0]), int(position[1])) if position else (0, 0))

    def choose(self, place: Place) -> None:
        if self._model.draft:
            index = self._model.index(*self._model.draft.cell_at[place].place)
            self.selectionModel().setCurrentIndex(index, QtCore.QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.setFocus()

    def finish_typing(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QtWidgets.QAbstractItemDelegate.EndEditHint.NoHint)

    def _lay_out(self, draft: Draft) -> None:
        for row, col, end_row, end_col in (cell.span for cell in draft.cells):
            if (end_row - row) * (end_col - col) > 1:
                self.setSpan(row, col, end_row - row, end_col - col)
        # Qt's own measure goes wrong on merged cells.
        widths, font = [0] * draft.shape[1], self.font()
        font.setBold(True)
        metrics = QtGui.QFontMetrics(font)
        for cell in draft.cells:
            columns = range(*cell.span.along(1))
            width = metrics.horizontalAdvance(cell.text)
            if cell.span.row < draft.header_rows:  # a heading should wrap before it widens its column
                width = max([width // 2, *map(metrics.horizontalAdvance, cell.text.split())])
            for col in columns:
                widths[col] = max(widths[col], width // len(columns))
        for col, width in enumerate(widths):
            self.setColumnWidth(col, min(width + _PADDING_PX, _WIDEST_COLUMN_PX))
        self.resizeRowsToContents()
