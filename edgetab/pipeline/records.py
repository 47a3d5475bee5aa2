"""What the stages hand to each other."""

from dataclasses import dataclass, field

import numpy as np

from edgetab.core.crop import Crop
from edgetab.core.results import Word
from edgetab.core.structure import TableStructure
from edgetab.core.types import Array
from edgetab.core.view import View
from edgetab.core.words import Words
from edgetab.networks.readers.ctc import Reading
from edgetab.networks.thresholds import FastTabThresholds


def _no_outlines() -> Array:
    return np.empty((0, 4, 2))


@dataclass(frozen=True, eq=False)
class Region:
    """A part of a page that may hold one table."""

    view: View
    is_certain: bool = True  # if not, FastTab must find a clear table in it
    outline: Array | None = None  # of the table as it was detected, in the caller's coordinates; the view has a margin
    is_given: bool = False  # the caller says that the whole picture is one table
    quarter_turns: int | None = None  # that would set it upright, if a text layer tells
    is_flat: bool = False  # its page is level, and the detector sees no perspective or curl
    is_photo: bool = False  # its page was lit unevenly or bent, so its columns may lean
    # The outlines of what else was detected on its page.
    neighbours: Array = field(default_factory=_no_outlines)
    captions: Array = field(default_factory=_no_outlines)
    notes: Array = field(default_factory=_no_outlines)

    def __str__(self) -> str:
        return "the region ({:.0f}, {:.0f}, {:.0f}, {:.0f})".format(*self.view.area)


@dataclass(frozen=True)
class Prediction:
    """A table's structure, with the crop that it lies on."""

    view: View  # of the crop's pixels
    crop: Crop
    structure: TableStructure
    thresholds: FastTabThresholds  # for its logits and confidences


@dataclass(frozen=True)
class CellTexts:
    readings: dict[int, Reading] = field(default_factory=dict)  # by cell index; a cell without text is absent
    outside: list[Word] = field(default_factory=list)  # in the caller's coordinates
    layer: Words | None = None  # the shown words in and around the table, if its text came from the text layer
    is_ocr: bool = False
    caption: str | None = None
    notes: list[str] = field(default_factory=list)
