"""Structure alone, from a decoded picture to a Table, each picture seen once."""

import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from bench.harness import Bench, by_set, goal, latency, timed
from bench.peer import SETTLE_S, peer, table_from_html
from edgetab import Recognizer
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.precision import with_precision
from edgetab.tools.metrics.scoring import s_teds

PEER, TURN = "SLANet-plus", 25  # the systems take turns of this many pictures
PROTOTYPE = {
    "ctdar_modern": 93.42, "dpbench": 93.25, "fintabnet_c": 98.46, "icdar2013_practice": 95.15,
    "pubtables1m": 97.84, "pubtabnet": 95.14, "scitsr": 98.37,
}  # fmt: skip


def structure(bench: Bench) -> None:
    speeds: dict[str, dict[str, float]] = {}
    for threads, per_set in ((2, 10_000), (1, 40)):
        seconds, scores, confidences = _race(bench, threads, per_set)
        speeds |= {f"{name}, {threads} thread{'s' * (threads > 1)}": latency(times) for name, times in seconds.items()}
        if threads == 2:
            accuracies = {name: by_set(bench.cases(per_set), found) for name, found in scores.items()}
            is_wrong = np.array(scores["onnxruntime"])[np.argsort(confidences)] < 1
    bench.report("Structure: time", speeds)
    bench.report("Structure: S-TEDS", accuracies)
    ours, medians = accuracies["onnxruntime"], {name: row["median ms"] for name, row in speeds.items()}
    goal(
        "OpenVINO's time over ONNX Runtime's",
        medians["openvino, 2 threads"] / medians["onnxruntime, 2 threads"],
        at_most=1.25,
    )
    goal(
        "the share of wrong tables in the least confident fifth",
        is_wrong[: len(is_wrong) // 5].sum() / is_wrong.sum(),
        0.7,
    )
    for name in ours.keys() & PROTOTYPE.keys():
        goal(
            f"S-TEDS on {name}, on the worse back end",
            min(ours[name], accuracies["openvino"][name]),
            PROTOTYPE[name] - 0.2,
        )
    if bench.peers:
        for cores, wanted in (("2 threads", 12), ("1 thread", 10)):
            goal(f"the speed-up on {cores}", medians[f"{PEER}, {cores}"] / medians[f"onnxruntime, {cores}"], wanted)
        for name, score in ours.items():
            goal(
                f"our error on {name}, against half of {PEER}'s,", 100 - score, at_most=50 - accuracies[PEER][name] / 2
            )


def _race(
    bench: Bench, threads: int, per_set: int
) -> tuple[dict[str, list[float]], dict[str, list[float]], list[float]]:
    cv2.setNumThreads(threads)
    cases, seconds, scores, confidences = bench.cases(per_set), defaultdict(list), defaultdict(list), []
    with ExitStack() as stack:
        ask = stack.enter_context(peer(bench.peers, PEER, threads, settle=False)) if bench.peers else None
        recognizers = [Recognizer(backend=name, threads=threads).warm_up() for name in ("onnxruntime", "openvino")]
        for some in batched(cases, TURN):
            turn = [(case.label, case.pixels()) for case in some]
            for label, pixels in turn if ask else ():
                markup, took = ask(pixels) if ask else ("", 0)
                seconds[PEER].append(took)
                scores[PEER].append(s_teds(table_from_html(markup), label))
            time.sleep(2 * SETTLE_S)
            for recognizer in recognizers[::-1]:
                runs = [timed(recognizer.run, pixels, text=False) for _, pixels in turn]
                seconds[recognizer.backend] += [took for _, took in runs]
                scores[recognizer.backend] += [
                    s_teds(table, label) for (table, _), (label, _) in zip(runs, turn, strict=True)
                ]
            confidences += [table.confidence for table, _ in runs]
    return seconds, scores, confidences


def precisions(bench: Bench) -> None:
    """The very graphs that TensorRT builds from, run on the CPU."""
    cases, bundled, rows = bench.cases(), ModelFile.open("fasttab"), {}
    models = {
        "INT8, bundled": bundled,
        **{name.upper(): with_precision(bundled, name) for name in ("fp32", "fp16", "int8")},
    }
    with TemporaryDirectory() as folder:
        for name, model in models.items():
            model.save(path := Path(folder, "model.edgetab"))
            recognizer = Recognizer(path)
            runs = [timed(recognizer.run, case.pixels(), text=False) for case in cases]
            scores = [s_teds(table, case.label) for (table, _), case in zip(runs, cases, strict=True)]
            rows[name.replace("INT8", "INT8, symmetric") if name == "INT8" else name] = by_set(cases, scores) | latency(
                [took for _, took in runs]
            )
    bench.report("Precisions: S-TEDS on ONNX Runtime", rows)
    for name, allowed in (("FP16", 0.05), ("INT8, symmetric", 0.2), ("INT8, bundled", 0.2)):
        goal(f"the cost of {name}", rows["FP32"]["all"] - rows[name]["all"], at_most=allowed)
