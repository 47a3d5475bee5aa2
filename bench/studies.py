"""The FastTab paper's two experiments: unreadable text, and the number of recursion steps."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.harness import Bench
from edgetab import Recognizer
from edgetab.tools.anonymise import METHODS
from edgetab.tools.evaluation import evaluate_table, figures
from edgetab.tools.metrics.scoring import s_teds


def anonymised(bench: Bench) -> None:
    recognizer, cases, rows = Recognizer(), bench.cases(per_set=30), {}
    for method in (None, *METHODS):
        found = figures([evaluate_table(recognizer, case.label, False, method) for case in cases])
        rows[method or "clean"] = {
            "S-TEDS": found["s_teds"],
            "GriTS-Top": found["grits_top"],
            "exact, %": found["exact"],
        }
    bench.report(f"Anonymised text: {len(cases)} tables", rows)


def recursion(bench: Bench) -> None:
    """The bundled weights, which were trained with six steps, exported with other numbers."""
    from export import fasttab
    from training.checkpoint import BUNDLED, load_checkpoint
    from training.fasttab.network import FastTab

    cases, checkpoint, rows = bench.cases(per_set=30), BUNDLED / "fasttab.safetensors", {}
    network = load_checkpoint(checkpoint)
    assert isinstance(network, FastTab)
    for steps in (1, 3, 6, 12):
        network.grid.trm.steps = steps
        with TemporaryDirectory() as folder:
            fasttab.export(network, checkpoint).save(path := Path(folder, "model.edgetab"))
            recognizer = Recognizer(path)
        scores = [s_teds(recognizer.run(case.pixels(), text=False), case.label) for case in cases]
        rows[f"T = {steps}"] = {"S-TEDS": 100 * float(np.mean(scores))}
    bench.report(f"Recursion steps: {len(cases)} tables", rows)
