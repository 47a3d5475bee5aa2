"""Questions for the user. Their text is plain, since it may quote a file's name."""

import os
from pathlib import Path

from PySide6 import QtCore, QtWidgets

Button = QtWidgets.QMessageBox.StandardButton
_FORMATS = {
    "Workbook (*.xlsx)": "xlsx",
    "CSV (*.csv)": "csv",
    "HTML (*.html)": "html",
    "Markdown (*.md)": "md",
    "JSON (*.json)": "json",
}


def ask(parent: QtWidgets.QWidget, text: str, buttons: Button = Button.Ok, default: Button = Button.Ok) -> Button:
    box = QtWidgets.QMessageBox(QtWidgets.QMessageBox.Icon.Warning, "edgetab", text, buttons, parent)
    box.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    return Button(box.exec())


def may_replace(parent: QtWidgets.QWidget, paths: list[Path]) -> bool:
    others = f", with {len(paths) - 1} more" * (len(paths) > 1)
    return not paths or ask(parent, f"Replace {paths[0]}{others}?", Button.Yes | Button.No, Button.No) == Button.Yes


def choose_output(parent: QtWidgets.QWidget, stem: str) -> Path | None:
    dialog = QtWidgets.QFileDialog(parent, "Save the tables", "", ";;".join(_FORMATS))
    dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
    dialog.setOption(dialog.Option.DontConfirmOverwrite)  # it would ask about the name without its extension
    dialog.selectFile(stem)
    if not dialog.exec():
        return None
    path = Path(dialog.selectedFiles()[0])
    if path.suffix[1:].lower() not in _FORMATS.values():
        path = path.with_name(f"{path.name}.{_FORMATS[dialog.selectedNameFilter()]}")
    return path if may_replace(parent, [path] if os.path.lexists(path) else []) else None
