"""Each model that can be trained: its network, its data, and the defaults of its run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from torch import nn

from training.batching import Batch, by_size
from training.fasttab import samples as fasttab
from training.fasttab.network import FastTab
from training.fasttab.paper import PaperFastTab
from training.page import samples as page
from training.page.network import PageNet
from training.quickread import samples as quickread
from training.quickread.network import QuickRead
from training.quickread.phrases import Phrases
from training.readers import samples as readers
from training.readers.network import FullRead, WideRead
from training.readers.prototypes import start_from_glyphs
from training.sources import Sources
from training.tablemaster import samples as tablemaster
from training.tablemaster.network import TableMaster
from training.tablemaster.presets import NARROW


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], nn.Module]  # a network with a `losses(batch)` method, and perhaps `scores(batch)`
    batches: Callable[[Sources, Random, int], Iterator[Batch]]  # the last argument multiplies the batch size
    steps: int
    rate: float
    initialise: Callable[[Any], None] | None = None  # for a run from nothing


def _fasttab_batches(sources: Sources, rnd: Random, multiple: int) -> Iterator[Batch]:
    return by_size((fasttab.make_sample(table, rnd) for table in sources.tables(rnd)), 7e5, multiple)


def _tablemaster_batches(sources: Sources, rnd: Random, multiple: int) -> Iterator[Batch]:
    return by_size((tablemaster.make_sample(table, rnd) for table in sources.tables(rnd)), 3.8e5, multiple)


def _page_batches(sources: Sources, rnd: Random, multiple: int) -> Iterator[Batch]:
    return by_size((page.make_sample(labelled, rnd) for labelled in page.pages(sources, rnd)), 8e5, multiple)


def _reader(reader: type[WideRead | FullRead], mix: readers.Mix, steps: int) -> Recipe:
    def batches(sources: Sources, rnd: Random, multiple: int) -> Iterator[Batch]:
        return readers.strips(readers.scenes(sources, mix, rnd), reader, rnd, multiple)

    return Recipe(reader, batches, steps, rate=2e-3, initialise=start_from_glyphs)


def _quickread_batches(sources: Sources, rnd: Random, multiple: int) -> Iterator[Batch]:
    return quickread.strips(quickread.labelled_lines(Phrases(sources.corpus), rnd), multiple)


RECIPES = {
    "fasttab": Recipe(FastTab, _fasttab_batches, steps=40_000, rate=7e-4),
    "fasttab-paper": Recipe(PaperFastTab, _fasttab_batches, steps=40_000, rate=7e-4),
    "tablemaster": Recipe(lambda: TableMaster(NARROW), _tablemaster_batches, steps=6000, rate=1.5e-3),
    "page": Recipe(PageNet, _page_batches, steps=40_000, rate=1.5e-3),
    "quickread": Recipe(QuickRead, _quickread_batches, steps=16_000, rate=2.5e-3),
    "wideread": _reader(WideRead, readers.WIDE_MIX, steps=40_000),
    "fullread": _reader(FullRead, readers.FULL_MIX, steps=40_000),
}
