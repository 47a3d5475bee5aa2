"""Resident memory over many pictures of all sizes, and over many loads. Each run has a fresh process."""

import gc
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from random import Random

import cv2
import numpy as np
import psutil

from bench.harness import Bench, goal
from edgetab import EdgetabError, Recognizer
from edgetab.io.images import SAMPLE
from edgetab.runtime import usable_cores
from training.render import plain_table

PICTURES, CYCLES = 20_000, 200


def endurance(bench: Bench) -> None:
    rows = {}
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        jobs = {
            f"{model} on {backend}, {count:,} {unit}": pool.submit(work, model, backend, count)
            for work, usual, unit in ((_pictures, PICTURES, "pictures"), (_cycles, CYCLES, "loads"))
            for model in ("tablemaster", "fasttab")
            for backend in ("openvino", "onnxruntime")
            if (count := bench.count(usual))
        }
        for name, job in jobs.items():
            early, middle, late = job.result()
            rows[name] = {
                "early MB": early,
                "halfway": middle,
                "at the end": late,
                "growth, %": 100 * (late / early - 1),
            }
    bench.report("Resident memory", rows)
    goal("the largest growth in per cent", max(row["growth, %"] for row in rows.values()), at_most=5)


def _watch(work: Callable[[int], None], count: int, settled: int) -> list[float]:
    """Resident megabytes after `settled` rounds, halfway and at the end. Each is a median, since the heap breathes."""
    cv2.setNumThreads(1)
    sizes = []
    for n in range(count):
        work(n)
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    window = max(settled // 5, 1)
    return [float(np.median(sizes[end - window : end])) for end in (settled, max(count // 2, settled), count)]


def _pictures(model: str, backend: str, count: int) -> list[float]:
    """Tables from 2 x 2 to 80 x 12, most of them small, come round in turn, stretched anew each time.

    One in thirty has its text read. So the first thousand hold every size, and what grows later is not a new peak.
    """
    recognizer, rnd = Recognizer(model, backend=backend, threads=1).warm_up(), Random(0)
    sizes = [(round(2 * 40 ** ((n / 299) ** 5)), round(2 * 6 ** (rnd.random() ** 2))) for n in range(300)]
    tables = [plain_table(rnd, *size, rules=rnd.choice(["grid", "rows", "booktabs"])).grey for size in sizes]

    def read(n: int) -> None:
        scale = rnd.uniform(0.8, 2)
        picture = cv2.resize(tables[n % len(tables)], None, fx=scale * rnd.uniform(0.85, 1.2), fy=scale)
        with suppress(EdgetabError):  # TableMASTER refuses a table now and then
            recognizer.run(picture, text=n % 30 == 29)

    return _watch(read, count, min(1000, count // 2 + 1))


def _cycles(model: str, backend: str, count: int) -> list[float]:
    def cycle(_: int) -> None:
        with Recognizer(model, backend=backend, threads=1) as recognizer:
            recognizer.run(SAMPLE, text=False)
        gc.collect()

    return _watch(cycle, count, count // 4 + 1)
