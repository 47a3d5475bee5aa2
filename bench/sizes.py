"""From a 2 x 2 table to 500 x 40 and beyond, on invented tables: reading, and each output format."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from bench.command import run_command
from bench.harness import Bench, goal, median_ms, timed
from edgetab import Recognizer
from edgetab.formats import FORMATS, encode
from edgetab.tools.labels import table_spans
from edgetab.tools.metrics.scoring import comparable
from training.render import plain_table

SIZES = ((2, 2), (20, 6), (50, 40), (200, 12), (500, 40))


def sizes(bench: Bench) -> None:
    recognizer, rows, formats = Recognizer().warm_up(), {}, {}
    for n_rows, n_cols in SIZES[: bench.count(len(SIZES)) + 1]:
        drawn, name = plain_table(Random(n_rows), n_rows, n_cols), f"{n_rows} x {n_cols}"
        assert drawn.drawn is not None
        repeats = 5 if n_rows * n_cols < 500 else 1
        table, took = timed(recognizer.run, drawn.grey)
        is_exact = np.array_equal(table_spans(table), drawn.spans)
        right = [
            comparable(cell.text) == comparable(text)
            for cell, text in zip(table.cells, drawn.drawn.texts, strict=False)
        ]
        with TemporaryDirectory() as folder:
            cv2.imwrite(path := f"{folder}/table.png", drawn.grey)
            command = run_command(path, "-o", str(Path(folder, "table.csv")))
        rows[name] = {
            "megapixels": drawn.grey.size / 1e6,
            "structure ms": median_ms(lambda grey=drawn.grey: recognizer.run(grey, text=False), repeats),  # type: ignore[misc]
            "with text ms": 1e3 * took,
            "exact structure": "yes" if is_exact else f"no: {table.n_rows} x {table.n_cols}",
            "right cells, %": 100 * float(np.mean(right)),
            "command s": command.seconds,
            "command MB": command.peak_mb,
        }
        writers = {kind: lambda t=table, kind=kind: encode([t], kind) for kind in FORMATS}
        formats[name] = {
            kind: median_ms(write, 3) for kind, write in (writers | {"dataframe": table.to_dataframe}).items()
        }
    bench.report("Sizes", rows)
    bench.report("Formats: ms", formats)
    if {"50 x 40", "500 x 40"} <= rows.keys():
        for column in ("structure ms", "with text ms"):
            small, large = (rows[name][column] / rows[name]["megapixels"] for name in ("50 x 40", "500 x 40"))  # type: ignore[operator]
            goal(f"the growth of {column} a pixel, at ten times the area", large / small, at_most=1.2)
