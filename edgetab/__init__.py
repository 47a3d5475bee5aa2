"""Turns a picture of a table into rows, columns, merged cells and text. Offline, and fast on a CPU."""

from edgetab.core.results import Cell, TableWarning, Word
from edgetab.errors import EdgetabError
from edgetab.formats import save
from edgetab.pipeline.join import join_pages
from edgetab.pipeline.join.stacking import stack
from edgetab.recognizer import Recognizer
from edgetab.session import DecoderSession, Token
from edgetab.table import Table, load
from edgetab.viewfinder import Viewfinder, ViewfinderState

__version__ = "0.1.0"
__all__ = [
    "Cell",
    "DecoderSession",
    "EdgetabError",
    "Recognizer",
    "Table",
    "TableWarning",
    "Token",
    "Viewfinder",
    "ViewfinderState",
    "Word",
    "join_pages",
    "load",
    "save",
    "stack",
]
