"""A page and one of its tables side by side, kept in step with each other and with the workspace."""

from collections.abc import Callable
from functools import partial

from PySide6 import QtCore, QtWidgets
from PySide6.QtCore import Qt

import edgetab

from . import edits
from .document import Picture
from .draft import Draft, Span
from .grid_view import GridView
from .mesh import locate
from .page_view import PageView, Tool
from .worker import Worker
from .workspace import Change, Workspace

_HINTS = {
    Tool.CHOOSE: "",
    Tool.DRAW_REGION: "Drag a box around the table. Esc gives up.",
    Tool.SPLIT_ROW: "Click on the page where the row should be cut. Esc gives up.",
    Tool.SPLIT_COLUMN: "Click on the page where the column should be cut. Esc gives up.",
}


class Editor(QtWidgets.QSplitter):
    changed = QtCore.Signal()
    reported = QtCore.Signal(str)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.workspace: Workspace | None = None
        self.current: Draft | None = None
        self.page = 0
        self._follows_reading = True  # until the user turns to a page
        self.page_view, self.grid = PageView(), GridView()
        self.page_box = QtWidgets.QSpinBox(prefix="Page ", minimum=1, maximum=1)
        self.page_box.setKeyboardTracking(False)
        self.page_box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.table_box = QtWidgets.QComboBox(placeholderText="No table on this page")
        self.caption, self.notes, self.reasons = (_plain_label() for _ in range(3))
        self.reasons.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.addWidget(_column(self.page_box, self.page_view))
        self.addWidget(_column(self.table_box, self.caption, self.grid, self.notes, self.reasons))
        self.setSizes([1000, 1000])
        self.setChildrenCollapsible(False)
        self.page_box.valueChanged.connect(self.turn_to)
        self.table_box.activated.connect(self._choose_table)
        self.page_view.clicked.connect(self._click)
        self.grid.chosen.connect(self._show_choice)
        self.grid.typed.connect(lambda span, text: self._apply(lambda draft: edits.set_text(draft, span, text)))

    def load(self, workspace: Workspace) -> None:
        self.workspace, self.page, self._follows_reading = workspace, 0, True
        with QtCore.QSignalBlocker(self.page_box):
            self.page_box.setMaximum(workspace.document.n_pages)
        self.page_box.setSuffix(f" of {workspace.document.n_pages}")
        self.grid.show_draft(None)
        self.grid.setFocus()
        self.page_view.use(Tool.CHOOSE)
        self._show(None, 1)

    def add_found(self, tables: list[edgetab.Table]) -> None:
        if self.workspace and tables:
            self.workspace.add_found(tables)
            if self.current is None and (self._follows_reading or tables[0].page == self.page):
                self._show_page(tables[0].page)
            else:
                self._list_tables()

    def add_drawn(self, tables: list[edgetab.Table]) -> None:
        self.grid.finish_typing()
        if not self.workspace or not tables:
            self.reported.emit("There is no table in that region.")
            return
        change = self.workspace.add_drawn(tables[0])
        self._show(change.added[0], tables[0].page)
        replaced = f" It replaces {len(change.removed)} table(s), which Undo brings back." * bool(change.removed)
        self.reported.emit(f"Read the region.{replaced}")

    def turn_to(self, page: int) -> None:
        self.grid.finish_typing()
        self._follows_reading = False
        self._show_page(page)

    def use(self, tool: Tool) -> None:
        self._follows_reading &= tool is Tool.CHOOSE
        self.page_view.use(tool)
        if tool is Tool.DRAW_REGION:
            self.page_view.fit_page()
        self.reported.emit(_HINTS[tool])

    def edit(self, change: Callable[[Draft, Span], Draft]) -> None:
        """Applies `change` to the chosen cells."""
        if span := self.grid.span:
            self._apply(lambda draft: change(draft, span))
        else:
            self.reported.emit("Choose a cell first.")

    def split_cells(self) -> None:
        if picture := self.page_view.picture:
            self.edit(partial(edits.split_cells, picture=picture))

    def accept(self) -> None:
        self.edit(edits.accept)
        self.go_to_next_doubt()

    def go_to_next_doubt(self) -> None:
        if not self.workspace or not (found := self.workspace.next_doubt(self.current, self.grid.place)):
            self.reported.emit("No doubtful cells are left.")
            return
        draft, place = found
        self._show(draft, draft.page)
        self.grid.choose(place)

    def remove_table(self) -> None:
        if self.workspace and self.current:
            self.workspace.change([self.current], [])
            self._show_page(self.page)

    def undo(self) -> None:
        if self.workspace and self.workspace.done:
            self._reveal(self.workspace.undo())

    def redo(self) -> None:
        if self.workspace and self.workspace.undone:
            self._reveal(self.workspace.redo())

    def _reveal(self, change: Change) -> None:
        self.reported.emit("")
        self._show(draft := next(iter(change.added), None), change.page)
        if draft and change.removed and (old := change.removed[0]).shape == draft.shape:
            altered = [cell.place for cell in draft.cells if cell != old.cell_at[cell.place]]
            if altered:
                self.grid.choose(altered[0])

    def _apply(self, change: Callable[[Draft], Draft]) -> None:
        if self.workspace and self.current:
            try:
                revised = change(self.current)
            except edits.Refused as refusal:
                self.reported.emit(str(refusal))
                return
            self.workspace.change([self.current], [revised])
            self.reported.emit("")
            self._show(revised, self.page)

    def _click(self, x: float, y: float) -> None:
        self.grid.finish_typing()
        if (axis := self.page_view.tool.axis) is not None:
            if self.current and (picture := self.page_view.picture) and (position := locate(self.current.mesh, x, y)):
                self.use(Tool.CHOOSE)
                self._apply(partial(edits.split_line, axis=axis, position=position[axis], picture=picture))
            return
        for draft in sorted(self._drafts_on(self.page), key=lambda draft: draft is not self.current):
            if position := locate(draft.mesh, x, y):
                self._show(draft, self.page)
                self.grid.choose((int(position[0]), int(position[1])))
                return

    def _choose_table(self, index: int) -> None:
        self.grid.finish_typing()
        if self.workspace:
            self._show(draft := self.workspace.drafts[index], draft.page)

    def _drafts_on(self, page: int) -> list[Draft]:
        return [draft for draft in self.workspace.drafts if draft.page == page] if self.workspace else []

    def _show_page(self, page: int) -> None:
        self._show(next(iter(self._drafts_on(page)), None), page)

    def _show(self, draft: Draft | None, page: int) -> None:
        previous, self.current = self.current, draft
        self._follows_reading &= draft is None
        others = (other for other in self._drafts_on(page) if other is not draft)
        self.page_view.show_tables(draft, (other.outline(Span(0, 0, *other.shape)) for other in others))
        if page != self.page:
            self._fetch_picture(page)
        elif not (previous and draft and previous.original is draft.original):
            self.page_view.fit_table()
        self.grid.show_draft(draft)
        texts = (draft.table.caption or "", "\n".join(draft.table.notes)) if draft else ("", "")
        for label, text in zip((self.caption, self.notes), texts, strict=True):
            label.setText(text)
            label.setVisible(bool(text))
        self._show_choice()
        self._list_tables()

    def _fetch_picture(self, page: int) -> None:
        workspace, self.page = self.workspace, page
        with QtCore.QSignalBlocker(self.page_box):
            self.page_box.setValue(page)
        self.page_view.show_picture(None)

        def is_wanted() -> bool:
            return self.workspace is workspace and self.page == page

        def done(picture: Picture | None) -> None:
            if picture and is_wanted():
                self.page_view.show_picture(picture)
                self.page_view.fit_table()

        if workspace:  # pages that were only flicked past are not rendered
            picture = partial(workspace.document.picture, page)
            self._worker.submit(lambda: picture() if is_wanted() else None, done, self.reported.emit)

    def _show_choice(self) -> None:
        self.page_view.show_span(self.grid.span)
        messages = []
        if draft := self.current:
            cell = draft.cell_at.get(self.grid.place)
            messages = (draft.doubts.get(cell.place, []) if cell else []) + draft.general_doubts
        self.reasons.setText("\n".join(messages))

    def _list_tables(self) -> None:
        drafts = self.workspace.drafts if self.workspace else []
        # In place, since the list may be open while more tables are found.
        while self.table_box.count() > len(drafts):
            self.table_box.removeItem(len(drafts))
        self.table_box.addItems([""] * (len(drafts) - self.table_box.count()))
        for index, draft in enumerate(drafts):
            self.table_box.setItemText(index, _describe(draft))
        self.table_box.setCurrentIndex(drafts.index(self.current) if self.current else -1)
        self.changed.emit()


def _describe(draft: Draft) -> str:
    states = {
        f"{len(draft.doubts)} doubtful": draft.doubts,
        "has a warning": draft.general_doubts,
        "corrected": draft.is_corrected,
    }
    name = f"Page {draft.page}, table {draft.number}: {draft.shape[0]} × {draft.shape[1]}"
    return ", ".join([name, *(state for state, is_so in states.items() if is_so)])


def _plain_label() -> QtWidgets.QLabel:
    label = QtWidgets.QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)  # or one long word would widen the window
    label.setMaximumHeight(6 * label.fontMetrics().lineSpacing())
    return label


def _column(*widgets: QtWidgets.QWidget) -> QtWidgets.QWidget:
    layout = QtWidgets.QVBoxLayout(column := QtWidgets.QWidget())
    layout.setContentsMargins(4, 4, 4, 0)
    for widget in widgets:
        layout.addWidget(widget, stretch=isinstance(widget, QtWidgets.QAbstractScrollArea))
    return column
