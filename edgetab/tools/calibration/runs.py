"""Runs a model through the real pipeline on sample pictures, to see what it is fed and what it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgetab.core.imaging import to_grey
from edgetab.core.types import Pixels
from edgetab.core.view import View
from edgetab.errors import EdgetabError
from edgetab.io.images import SUFFIXES, load_image
from edgetab.networks.readers.cascade import SURE
from edgetab.networks.registry import Models
from edgetab.pipeline.assemble import build_table, ocr_texts, with_layout_of
from edgetab.pipeline.recognize import predict
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.protocol import Backend
from edgetab.table import Cell, Table
from edgetab.tools.calibration.recording import Feeds, Recorder
from edgetab.tools.labels import Label, has_labels, read_labels, table_spans
from edgetab.tools.metrics.scoring import box_overlaps, s_teds
from edgetab.tools.metrics.teds import teds


@dataclass(frozen=True)
class Example:
    pixels: Pixels
    label: Label | None = None


def read_examples(sources: Iterable[Path], count: int) -> list[Example]:
    """Up to `count` pictures, spread over the sources: folders of pictures, or of labelled tables."""
    found: list[Label | Path] = []
    for source in sources:
        pictures = (path for path in sorted(source.rglob("[!.]*")) if path.suffix.lower() in SUFFIXES)
        if not (some := read_labels(source) if has_labels(source) else list(pictures)):
            raise EdgetabError(f"{source} holds no pictures. Give a folder of the tables that the model will see.")
        found += some
    chosen = (found[n] for n in np.unique(np.linspace(0, len(found) - 1, count).astype(int)))
    return [
        Example(load_image(item.read_image()), item) if isinstance(item, Label) else Example(load_image(item))
        for item in chosen
    ]


def answers(model: ModelFile, examples: Sequence[Example], backend: Backend | None = None) -> list[Table]:
    tools = Models(backend or choose_backend(model.runtime), [model])
    return [_answer(tools, model.family, example.pixels) for example in examples]


def record_feeds(model: ModelFile, examples: Sequence[Example], graphs: Iterable[str]) -> dict[str, Feeds]:
    recorder = Recorder(choose_backend(model.runtime), {(model.family, graph) for graph in graphs})
    answers(model, examples, recorder)
    if not all(recorder.feeds.values()) or not recorder.feeds:
        raise EdgetabError("None of these pictures holds a table. Give a folder of the tables that the model will see.")
    return recorder.feeds


def points_lost(family: str, before: Sequence[Table], after: Sequence[Table], examples: Sequence[Example]) -> float:
    """In S-TEDS points; for a reader, in per cent of cells; for a detector, in per cent of tables.

    Without a label, the first model's answer counts as right in the measure that it was sure of it.
    """
    losses = []
    for old, new, example in zip(before, after, examples, strict=True):
        if family == "detector":
            overlaps = box_overlaps(*(np.reshape([c.bbox for c in table.cells], (-1, 4)) for table in (old, new)))
            losses += (overlaps.max(1, initial=0) < 0.8).tolist()
        elif family == "quickread":  # what it doubts goes to the second reader, so only a sure change counts
            losses += [a.text != b.text and b.confidence >= SURE for a, b in zip(old.cells, new.cells, strict=True)]
        elif example.label is not None:
            losses.append(s_teds(old, example.label) - s_teds(new, example.label))
        else:
            losses.append(old.confidence * (1 - teds(table_spans(new), table_spans(old))))
    return 100 * float(np.mean(losses or [0]))


def _answer(tools: Models, family: str, pixels: Pixels) -> Table:
    """A detector's answer has a cell for each table that it found."""
    grey = to_grey(pixels)
    if family == "detector":
        return Table(cells=[Cell(0, 0, 1, 1, region.box) for region in tools.detector().find_tables(grey)])
    if (prediction := predict(tools.fasttab(), View.of(grey))) is None:
        return Table()
    if family == "tablemaster":
        try:
            prediction = with_layout_of(tools.tablemaster(), prediction, pixels, whole=True)
        except EdgetabError:  # too wide or too long, which scores as no table
            return Table()
    return build_table(prediction, ocr_texts(prediction, tools.read_quickly) if family == "quickread" else None)
