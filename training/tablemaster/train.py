"""Trains the narrow TableMASTER: python -m training.tablemaster.train OUT --drawn ZIP... --canonical ZIP..."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from training import labelled, loop
from training.tablemaster.network import TableMaster
from training.tablemaster.presets import NARROW
from training.tablemaster.samples import VOCABULARY, Sample, make_sample

BATCH_ROWS_PX = 800  # canvas heights in one batch, added up
PAD = VOCABULARY.ids["<PAD>"]
Batch = dict[str, Tensor]


def batches(drawn: list[Path], canonical: list[Path], rnd: Random) -> Iterator[Batch]:
    """Samples of one canvas height at a time."""
    tables = [(table, path in canonical) for path in drawn + canonical for table in labelled.read_archive(path)]
    waiting: dict[int, list[Sample]] = defaultdict(list)
    while True:
        for encoded, is_canonical in rnd.sample(tables, len(tables)):
            table = labelled.parse(*encoded)
            if (sample := make_sample(labelled.as_drawn(table) if is_canonical else table, rnd)) is None:
                continue
            height = len(sample["rows"])
            waiting[height].append(sample)
            if len(waiting[height]) * height >= BATCH_ROWS_PX:
                group = waiting.pop(height)
                yield {
                    name: pad_sequence([torch.from_numpy(s[name]) for s in group], True, PAD * (name == "tokens"))
                    for name in sample
                }


def losses(model: TableMaster, batch: Batch) -> dict[str, Tensor]:
    rows, cols, tokens = batch["rows"], batch["cols"], batch["tokens"]
    memory, line_logits = model.encode(batch["image"] / 127.5 - 1, (rows[..., 0], cols[..., 0]))
    logits, boxes = model.decode(tokens[:, :-1], batch["slots"][:, :-1], memory)
    wanted = batch["boxes"][:, 1:]
    has_box = wanted[..., 2] > 0
    terms = {
        "tokens": 2 * F.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=PAD),
        "boxes": ((boxes - wanted).abs()[has_box] * boxes.new_tensor([1, 2, 1, 2])).sum(1).mean(),
    }
    for name, found, target in zip(("rows", "cols"), line_logits, (rows, cols), strict=True):
        total = F.binary_cross_entropy_with_logits(found, target[..., 0], target[..., 1], reduction="sum")
        terms[name] = 2 * total / target[..., 1].sum()
    return terms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    loop.add_options(parser, steps=6000, rate=1.5e-3)
    parser.add_argument("--drawn", type=Path, nargs="*", default=[], help="archives labelled as the table is drawn")
    parser.add_argument("--canonical", type=Path, nargs="*", default=[], help="archives in PubTables-1M's convention")
    args = parser.parse_args()
    if not args.drawn + args.canonical:
        parser.error("give at least one archive, with --drawn or --canonical")
    loop.train(lambda: TableMaster(NARROW), batches(args.drawn, args.canonical, Random(args.seed)), losses, args)


if __name__ == "__main__":
    main()
