"""Runs a model through the real pipeline on sample pictures, to see what it is fed and what it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from edgetab.core.files import walk
from edgetab.core.results import Cell
from edgetab.core.types import Pixels
from edgetab.core.view import box_overlaps
from edgetab.errors import EdgetabError
from edgetab.io.images import is_picture, load_image
from edgetab.io.page import Page
from edgetab.networks.registry import DETECTOR_FAMILIES, OWN_READERS, Models
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.pipeline.detect import find_tables
from edgetab.pipeline.flow import Options, read_page
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend
from edgetab.table import Table
from edgetab.tools.calibration.recording import Feeds, Recorder
from edgetab.tools.labels import Label, is_dataset, read_labels, read_results, table_spans
from edgetab.tools.metrics.scoring import s_teds
from edgetab.tools.metrics.teds import teds


@dataclass(frozen=True)
class Example:
    pixels: Pixels
    label: Label | None = None


def read_examples(sources: Iterable[Path], count: int) -> list[Example]:
    """Up to `count` pictures, spread over the sources: folders of pictures, or of labelled tables."""
    found: list[Label | Path] = []
    for source in sources:
        if not (some := read_labels(source) if is_dataset(source) else _pictures(source)):
            raise EdgetabError(f"{source} holds no pictures. Give a folder of the tables that the model will see.")
        found += some
    chosen = (found[n] for n in np.unique(np.linspace(0, len(found) - 1, count).astype(int)))
    return [
        Example(load_image(item.read_image()), item) if isinstance(item, Label) else Example(load_image(item))
        for item in chosen
    ]


def answers(model: ModelFile, examples: Sequence[Example], backend: Backend | None = None) -> list[Table]:
    models = Models(backend or choose_backend(model.runtime), [model])
    models.load(model.family)
    return [_answer(models, model.family, example.pixels) for example in examples]


def record_feeds(model: ModelFile, examples: Sequence[Example], graphs: Iterable[str]) -> dict[str, Feeds]:
    recorder = Recorder(choose_backend(model.runtime), {(model.family, graph) for graph in graphs})
    answers(model, examples, recorder)
    if not all(recorder.feeds.values()) or not recorder.feeds:
        raise EdgetabError("None of these pictures holds a table. Give a folder of the tables that the model will see.")
    return recorder.feeds


def points_lost(
    model: ModelFile, before: Sequence[Table], after: Sequence[Table], examples: Sequence[Example]
) -> float:
    """In S-TEDS points; for a reader, in per cent of cells; for a detector, in per cent of tables.

    Without a label, the first model's answer counts as right in the measure of its confidence.
    """
    family, losses = model.family, []
    for old, new, example in zip(before, after, examples, strict=True):
        if family in DETECTOR_FAMILIES:
            overlaps = box_overlaps(*(np.reshape([c.bbox for c in table.cells], (-1, 4)) for table in (old, new)))
            losses += (overlaps.max(1, initial=0) < 0.8).tolist()
        elif family in OWN_READERS:  # a line of low confidence is read again or flagged, so it does not count
            accepted, pairs = QuickReadThresholds.of(model).accepted_confidence, zip(old.cells, new.cells, strict=False)
            losses += [a.text != b.text and b.confidence >= accepted for a, b in pairs]
        elif example.label is not None:
            losses.append(s_teds(old, example.label) - s_teds(new, example.label))
        else:
            losses.append(old.confidence * (1 - teds(table_spans(new), table_spans(old))))
    return 100 * float(np.mean(losses or [0]))


def _pictures(folder: Path) -> list[Label | Path]:
    """A folder's pictures, each as its corrected result if it has one."""
    labels = read_results(folder)
    labelled = {PureWindowsPath(label.name).name for label in labels}
    return [*labels, *(path for path in walk(folder) if is_picture(path) and path.name not in labelled)]


def _answer(models: Models, family: str, pixels: Pixels) -> Table:
    """A detector's answer has a cell for each table that it found."""
    page = Page(1, pixels)
    if family in DETECTOR_FAMILIES:
        return Table(cells=[Cell(0, 0, 1, 1, tuple(box)) for box in find_tables(page, models.detector).detection.boxes])
    try:
        tables = read_page(page, models, Options(text=family in OWN_READERS, is_one_table=True), None)
        return next(iter(tables), Table())
    except EdgetabError:
        if family != "tablemaster":
            raise
        return Table()  # too wide or too long, which scores as no table
