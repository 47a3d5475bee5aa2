"""What every suite needs: the inputs, a stopwatch, and a way to report figures and goals."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from edgetab.core.types import Pixels
from edgetab.io.images import load_image
from edgetab.tools.labels import Label, read_labels

CANONICAL_SETS = ("pubtables1m", "fintabnet_c")  # labelled in PubTables-1M's convention; every system is scored alike


class Unavailable(Exception):
    """A suite cannot run here. The message says what it needs."""


@dataclass(frozen=True)
class Case:
    set_name: str
    label: Label

    def pixels(self) -> Pixels:
        return load_image(self.label.read_image())


@dataclass
class Bench:
    tables: Path | None
    peers: Path | None
    share: float  # of each suite's usual number of inputs
    documents: Path | None = None
    scans: Path | None = None
    words: Path | None = None
    results: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)

    @cached_property
    def sets(self) -> dict[str, list[Case]]:
        if self.tables is None:
            raise Unavailable("it needs --tables")
        sources = {path.parent.name: path for path in sorted(self.tables.glob("*/labels.jsonl"))}
        return {
            name: [
                Case(name, replace(label, canonical=label.canonical or name in CANONICAL_SETS))
                for label in read_labels(source)
            ]
            for name, source in (sources or {self.tables.name: self.tables}).items()
        }

    def cases(self, per_set: int = 10_000) -> list[Case]:
        """A fixed sample of each set, shuffled together."""
        chosen = [case for cases in self.sets.values() for case in self.sample(cases, per_set)]
        Random(0).shuffle(chosen)
        return chosen

    def sample[Item](self, items: Sequence[Item], count: int) -> list[Item]:
        return Random(1).sample(items, self.count(min(count, len(items))))

    def count(self, usual: int) -> int:
        return max(1, round(usual * self.share))

    def report(self, title: str, rows: dict[str, dict[str, Any]]) -> None:
        """Print a Markdown table with a row for each key."""
        self.results[title] = rows
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        lines = [["", *columns], ["---"] * (len(columns) + 1)]
        lines += [[name, *(_shown(row.get(column, "")) for column in columns)] for name, row in rows.items()]
        print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def goal(what: str, value: float, at_least: float = -np.inf, at_most: float = np.inf) -> None:
    wanted = f"at least {at_least:.4g}" if at_most == np.inf else f"at most {at_most:.4g}"
    print(
        f"- {'met' if at_least <= value <= at_most else 'MISSED'}: {what} is {value:.4g}; the goal is {wanted}",
        flush=True,
    )


def timed[Result](work: Callable[..., Result], *args: Any, **kwargs: Any) -> tuple[Result, float]:
    began = time.perf_counter()
    return work(*args, **kwargs), time.perf_counter() - began


def median_ms(work: Callable[[], object], repeats: int = 5) -> float:
    return 1e3 * float(np.median([timed(work)[1] for _ in range(repeats)]))


def latency(seconds: Sequence[float]) -> dict[str, float]:
    return {"median ms": 1e3 * float(np.median(seconds)), "p95 ms": 1e3 * float(np.percentile(seconds, 95))}


def by_set(cases: Sequence[Case], scores: Sequence[float]) -> dict[str, float]:
    """Means in per cent, for each set and over all tables."""
    names = np.array([case.set_name for case in cases])
    return {name: 100 * float(np.mean(scores, where=names == name)) for name in sorted(set(names))} | {
        "all": 100 * float(np.mean(scores))
    }


def _shown(value: Any) -> str:
    return f"{value:,.{2 if abs(value) < 200 else 0}f}" if isinstance(value, float) else str(value)
