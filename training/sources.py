"""Where training tables come from: labelled collections, mixed with the renderer's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from edgetab.evaluation.labels import Label, read_labels
from training import labelled
from training.labelled import LabelledTable
from training.render import random_tables
from training.render.damage import deface


@dataclass(frozen=True)
class Sources:
    data: tuple[Path, ...] = ()
    canonical: tuple[Path, ...] = ()  # data in PubTables-1M's convention, where the format does not say so
    corpus: Path | None = None
    pages: tuple[Path, ...] = ()
    real_share: float = 0.35

    def labels(self) -> list[Label]:
        marked = [replace(label, canonical=True) for path in self.canonical for label in read_labels(path)]
        return [label for path in self.data for label in read_labels(path)] + marked

    def tables(self, rnd: Random) -> Iterator[LabelledTable]:
        """Endless. Labelled tables come round in a new order each time."""
        labels, queue = self.labels(), list[Label]()
        drawn = random_tables(rnd, self.corpus)
        while True:
            if labels and rnd.random() < self.real_share:
                queue = queue or rnd.sample(labels, len(labels))
                yield labelled.load(queue.pop())
            else:
                deface(table := next(drawn), rnd)
                yield table
