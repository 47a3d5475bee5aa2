"""A table for the clipboard, in two forms, neither of which a spreadsheet will run."""

import csv
import io
from dataclasses import replace

from PySide6 import QtCore

import edgetab


def mime_data(table: edgetab.Table) -> QtCore.QMimeData:
    # A spreadsheet may start a new cell, and so a formula, at a line break or a tab.
    cells = [replace(cell, text=" ".join(cell.text.split())) for cell in table.cells]
    grid = edgetab.Table(table.n_rows, table.n_cols, table.header_rows, cells=cells)
    text = grid.to_csv(delimiter="\t")
    # Spreadsheets prefer the HTML, and run formulas in that too.
    guarded = list(csv.reader(io.StringIO(text), delimiter="\t"))
    for cell in cells:
        cell.text = guarded[cell.row][cell.col]
    data = QtCore.QMimeData()
    data.setText(text)
    data.setHtml(f'<meta charset="utf-8">\n{grid.to_html()}')
    return data
