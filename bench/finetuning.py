"""The documented path from 50 corrected results to a model file, on a style that the bundled weights misread."""

import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from bench.harness import Bench, goal, timed
from edgetab import Cell, Recognizer, Table
from edgetab.tools.evaluation import evaluate_table, figures
from edgetab.tools.labels import Label, read_labels
from training.checkpoint import BUNDLED
from training.render import draw
from training.render.content import from_rows
from training.render.invention import phrase
from training.render.style import Style

TABLES, STEPS = 50, 150
ROOT = Path(__file__).parents[1]


def finetuning(bench: Bench) -> None:
    with TemporaryDirectory() as name:
        folder, rnd = Path(name), Random(0)
        taught, unseen = (_write_tables(folder / part, rnd) for part in ("taught", "unseen"))
        model, took = timed(_tune, taught, folder, bench.count(STEPS))
        sets = {"the new style": read_labels(unseen)}
        if bench.tables:
            sets["real tables"] = [case.label for case in bench.cases(per_set=30)]
        rows = {"bundled": _scores(Recognizer(), sets), "fine-tuned": _scores(Recognizer(model), sets)}
    bench.report(f"Fine-tuning on {TABLES} tables, in {took / 60:.1f} minutes: S-TEDS", rows)
    goal("the fine-tuned S-TEDS", rows["fine-tuned"]["the new style"], rows["bundled"]["the new style"] + 1)


def _scores(recognizer: Recognizer, sets: dict[str, list[Label]]) -> dict[str, float]:
    return {
        name: figures([evaluate_table(recognizer, label, False) for label in sets[name]])["s_teds"] for name in sets
    }


def _tune(data: Path, folder: Path, steps: int) -> Path:
    checkpoint, model = folder / "tuned.safetensors", folder / "tuned.edgetab"
    start = BUNDLED / "fasttab.safetensors"
    for command in (
        ["training", "fasttab", checkpoint, "--start-from", start, "--data", data, "--rate", 1e-4, "--steps", steps],
        ["export.to_onnx", checkpoint, "-o", model, "--precision", "int8", "--calibration", data],
    ):
        subprocess.run([sys.executable, "-m", *map(str, command)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return model


def _write_tables(folder: Path, rnd: Random) -> Path:
    """A till's printout: each record takes two evenly spaced lines, and no rule parts it from the next."""
    folder.mkdir()
    style = Style(rules="none", family="DejaVu Sans Mono", em=17, pad_y=0.1, leading=1.5, bold_head=False)
    for n in range(TABLES):
        columns = range(rnd.randint(2, 5))
        head = [phrase(rnd, 1).upper() for _ in range(len(columns) + 1)]
        body = (
            [f"{phrase(rnd, 2).upper()}\nNo. {rnd.randrange(10**6)}"]
            + [f"{rnd.uniform(1, 999):.2f}\n{rnd.randrange(1, 60)} pcs" for _ in columns]
            for _ in range(rnd.randint(3, 9))
        )
        table = draw(from_rows([[(text, 1, 1, "") for text in row] for row in (head, *body)], 1), style, rnd)
        assert table.drawn is not None
        ys, xs = (np.asarray(bounds, float).tolist() for bounds in table.drawn.bounds)
        cells = [
            Cell(row, col, 1, 1, (xs[col], ys[row], xs[col + 1], ys[row + 1]), text)
            for (row, col, _, _), text in zip(table.spans.tolist(), table.drawn.texts, strict=True)
        ]
        Image.fromarray(table.grey).save(folder / f"{n}.png")
        Table(len(ys) - 1, len(xs) - 1, 1, cells=cells, source=f"{n}.png").save(folder / f"{n}.json")
    return folder
