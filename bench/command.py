"""The command: its cold start, its memory, and folders."""

import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from bench.harness import Bench, goal
from edgetab.io.images import SAMPLE

# The kernel's peak for a child starts from its parent's size, so a bare interpreter stands between.
_LAUNCHER = (
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process


def run_command(*arguments: str) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "edgetab", "--quiet", *arguments]
    seconds, peak = subprocess.check_output(command).split()
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3))


def start(bench: Bench) -> None:
    variants = {
        "default": (),
        "--no-text": ("--no-text",),
        "--backend openvino": ("--backend", "openvino"),
        "--model tablemaster": ("--model", "tablemaster"),
    }
    rows = {}
    for name, options in variants.items():
        seconds, peak = np.median([run_command(str(SAMPLE), *options) for _ in range(3)], 0).tolist()
        rows[name] = {"seconds to the result": seconds, "peak MB": peak}
    bench.report("The command on the sample table", rows)
    goal("the cold start in seconds", rows["default"]["seconds to the result"], at_most=1)
    goal("the peak in MB", rows["default"]["peak MB"], at_most=250)


def folder(bench: Bench) -> None:
    """Real tables' files, repeated to make up the number."""
    cases, rows = bench.cases(), {}
    runs = [(5000, 2, "--crop", "--no-text"), (1500, 1, "--crop", "--no-text"), (400, 2), (200, 1)]
    for usual, threads, *options in runs:
        with TemporaryDirectory() as root:
            count = bench.count(int(str(usual)))
            (inputs := Path(root, "in")).mkdir()
            for n, case in enumerate(islice(cycle(cases[:200]), count)):
                (inputs / f"{n}{Path(case.label.name).suffix}").write_bytes(case.label.read_image())
            os.sync()
            time.sleep(0.5)
            cost = run_command(str(inputs), "-o", f"{root}/out", "--threads", str(threads), *map(str, options))
        name = f"{' '.join(map(str, options)) or 'default'}, {threads} core{'s' * (threads != 1)}"
        rows[name] = {"files": count, "files a second": count / cost.seconds, "peak MB": cost.peak_mb}
    bench.report("The command on a folder", rows)
    for name in ("--crop --no-text", "default"):
        gain = rows[f"{name}, 2 cores"]["files a second"] / rows[f"{name}, 1 core"]["files a second"]
        goal(f"the gain from a second core, {name}", gain, 1.8)
