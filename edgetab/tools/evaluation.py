"""One model's attempt at one labelled table, and the figures for many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgetab.core.imaging import to_grey
from edgetab.core.types import Pixels
from edgetab.core.view import View, bounds, corners
from edgetab.errors import EdgetabError
from edgetab.io.images import load_image
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.text.lines import cut_cell_lines
from edgetab.recognizer import Recognizer, models_of
from edgetab.table import Table
from edgetab.tools.anonymise import anonymise
from edgetab.tools.labels import Label
from edgetab.tools.metrics.scoring import Scores, score, summarise

_BLOCK_EMS = 0.4  # the size of the blocks that anonymised text is averaged over


@dataclass(frozen=True)
class EvaluationRecord:
    label: Label
    table: Table
    scores: Scores
    error: str | None = None


def evaluate_table(recognizer: Recognizer, label: Label, text: bool, anonymised: str | None = None) -> EvaluationRecord:
    text = text and label.texts is not None and anonymised is None
    try:
        data = label.read_image()
        picture = _anonymised(recognizer, load_image(data), anonymised) if anonymised else data
        table, error = recognizer.run(picture, text=text), None
    except EdgetabError as failure:
        table, error = Table(), str(failure)
    table.backdrop = None
    return EvaluationRecord(label, table, score(table, label, text), error)


def figures(records: Sequence[EvaluationRecord]) -> dict[str, float]:
    summary = {"tables": len(records), **summarise([record.scores for record in records])}
    is_wrong = [not record.scores.exact for record in sorted(records, key=lambda record: record.table.confidence)]
    if any(is_wrong) and len(records) >= 5:
        summary["caught"] = 100 * sum(is_wrong[: round(len(records) / 5)]) / sum(is_wrong)
    return {name: round(value, 2) for name, value in summary.items()}


def _anonymised(recognizer: Recognizer, pixels: Pixels, method: str) -> Pixels:
    """Few labels give each line's box, so the lines are found on the clean picture."""
    grey = to_grey(pixels)
    if prediction := predict(models_of(recognizer).fasttab, View.of(grey)):
        cells = cut_cell_lines(prediction.crop, prediction.structure)
        quads = corners(np.reshape([line.box for cell in cells for line in cell.candidates[0]], (-1, 4)))
        anonymise(grey, bounds(prediction.view.to_caller(quads)), method, _BLOCK_EMS * prediction.crop.font_px)
    return grey
