"""From a decoded picture to a filled table."""

from collections import defaultdict
from contextlib import ExitStack

import cv2

from bench.harness import Bench, by_set, goal, latency, timed
from bench.peer import peer, table_from_html
from edgetab import Recognizer
from edgetab.tools.metrics.scoring import score, summarise

PEER, OURS = "RapidTable + RapidOCR", "onnxruntime, 2 threads"


def text(bench: Bench) -> None:
    cv2.setNumThreads(2)
    cases = [case for case in bench.cases(per_set=17) if case.label.texts is not None]
    settings = (("onnxruntime", 2), ("onnxruntime", 1), ("openvino", 2))
    recognizers = {
        f"{name}, {n} thread{'s' * (n > 1)}": Recognizer(backend=name, threads=n).warm_up() for name, n in settings
    }
    seconds, scores = defaultdict(list), defaultdict(list)
    with ExitStack() as stack:
        ask = stack.enter_context(peer(bench.peers, PEER, 2)) if bench.peers else None
        for case in cases:
            pixels = case.pixels()
            runs = {name: timed(recognizer.run, pixels) for name, recognizer in recognizers.items()}
            if ask:
                markup, took = ask(pixels)
                runs[PEER] = table_from_html(markup), took
            for name, (table, took) in runs.items():
                seconds[name].append(took)
                scores[name].append(score(table, case.label, text=True))
    rows = {
        name: latency(seconds[name]) | {"wrong cells, %": summarise(found)["wrong_cells"]}
        for name, found in scores.items()
    }
    teds = {
        name: by_set(cases, [each.teds for each in found]) for name, found in scores.items() if name in (OURS, PEER)
    }
    bench.report(f"With text: {len(cases)} tables", rows)
    bench.report("With text: TEDS", teds)
    goal("our p95 over our median", rows[OURS]["p95 ms"] / rows[OURS]["median ms"], at_most=3)
    if PEER in rows:
        goal("the speed-up", rows[PEER]["median ms"] / rows[OURS]["median ms"], 60)
        goal(
            "our share of the peer's wrong cells",
            rows[OURS]["wrong cells, %"] / rows[PEER]["wrong cells, %"],
            at_most=1 / 3,
        )
        goal("our least lead in TEDS on a set", min(teds[OURS][name] - teds[PEER][name] for name in teds[OURS]), 0)
