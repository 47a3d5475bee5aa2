"""Saves tables and labels, and sees that no correction is dropped or overwritten unasked."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6 import QtCore, QtWidgets

import edgetab

from .dialogs import Button, ask, choose_output, may_replace
from .draft import Draft
from .labels import label_path, write_label
from .worker import Worker
from .workspace import Workspace


class Saving(QtCore.QObject):
    reported = QtCore.Signal(str)

    def __init__(self, window: QtWidgets.QWidget, worker: Worker) -> None:
        super().__init__(window)
        self._window, self._worker = window, worker
        self._label_folder = ""

    def before_leaving(self, workspace: Workspace | None, leave: Callable[[], object]) -> None:
        """Calls `leave` once the corrections are saved or given up, and otherwise never."""
        if workspace is None or not workspace.is_modified:
            leave()
            return
        question = f"Your corrections to {workspace.document.name} are not saved."
        answer = ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        if answer == Button.Discard:
            leave()
        elif answer == Button.Save:  # and look again, since the user can go on typing during a save
            self.save_tables(workspace, lambda: self.before_leaving(workspace, leave))

    def save_tables(self, workspace: Workspace, then: Callable[[], object] | None = None) -> None:
        if path := choose_output(self._window, Path(workspace.document.name).stem):
            tables = [draft.table for draft in workspace.drafts]
            self._write(workspace, lambda: edgetab.save(tables, path), f"{len(tables)} table(s) in {path}", then)

    def save_labels(self, workspace: Workspace, current: Draft | None) -> None:
        """A table that nobody has looked at would only teach the model its own mistakes."""
        if not (drafts := [draft for draft in workspace.drafts if draft.is_corrected or draft is current]):
            self.reported.emit("Choose or correct a table first.")
            return
        if not (folder := QtWidgets.QFileDialog.getExistingDirectory(self._window, "Save labels", self._label_folder)):
            return
        self._label_folder = folder
        labels = {label_path(Path(folder), workspace.document, draft): draft for draft in drafts}
        earlier = [path for path in labels if os.path.lexists(path) and path not in workspace.label_paths]

        def write() -> None:
            for path, draft in labels.items():
                write_label(path, workspace.document, draft)

        if may_replace(self._window, earlier):
            self._write(
                workspace, write, f"{len(labels)} label(s) in {folder}", lambda: workspace.label_paths.update(labels)
            )

    def _write(
        self, workspace: Workspace, write: Callable[[], None], what: str, then: Callable[[], object] | None
    ) -> None:
        revision = workspace.revision

        def done(_: None) -> None:
            workspace.saved_revision = revision
            self.reported.emit(f"Saved {what}")
            if then:
                then()

        def failed(message: str) -> None:
            self.reported.emit("Not saved.")
            ask(self._window, message)

        self.reported.emit(f"Saving {what}…")
        self._worker.submit(write, done, failed)
