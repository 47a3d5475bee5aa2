"""Trains or fine-tunes one of edgetab's models. docs/training.md has the data formats and the recipes."""

import argparse
from dataclasses import fields
from pathlib import Path

import torch

from edgetab.errors import exits_on_error
from training.loop import Run, train
from training.recipes import RECIPES
from training.sources import Sources


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("out", type=Path, help="the checkpoint to write, such as runs/fasttab.safetensors")
    data = parser.add_argument_group("data; with none, the renderer invents every table")
    data.add_argument(
        "--data", type=Path, nargs="+", default=[], help="folders, zips or files of labelled tables, and of pages"
    )
    data.add_argument("--canonical", type=Path, nargs="+", default=[], help="the same, in PubTables-1M's convention")
    data.add_argument("--real-share", type=float, default=Sources.real_share, help="the rest is rendered")
    data.add_argument("--corpus", type=Path, help="a folder of real tables' text, for the renderer")
    data.add_argument("--pages", type=Path, nargs="+", default=[], help="folders or zips of labelled pages")
    data.add_argument("--words", type=Path, help="a folder of word lists, for the readers")
    data.add_argument("--held-out", type=Path, nargs="+", help="data on which to report losses and scores")
    data.add_argument("--held-out-batches", type=int, default=Run.held_out_batches, metavar="COUNT")
    run = parser.add_argument_group("the run")
    run.add_argument("--start-from", type=Path, help="a checkpoint to fine-tune")
    run.add_argument("--resume", action="store_true", help="go on with an interrupted run; repeat its other options")
    length = run.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int)
    length.add_argument("--minutes", type=float, help="fit the run into this much time")
    run.add_argument("--rate", type=float, help="the peak learning rate")
    run.add_argument("--seed", type=int, default=0)
    run.add_argument("--report-every", type=int, default=Run.report_every, metavar="STEPS")
    run.add_argument("--evaluate-every", type=int, default=Run.evaluate_every, metavar="STEPS")
    machine = parser.add_argument_group("the machine")
    machine.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    machine.add_argument("--bf16", action="store_true", help="twice as fast on a GPU, or a CPU with AVX512-BF16 or AMX")
    machine.add_argument("--threads", type=int, default=1)
    machine.add_argument("--workers", type=int, default=0, help="processes that prepare batches; a GPU needs many")
    machine.add_argument("--batch-multiple", type=int, default=1, help="larger batches, for a GPU")
    return parser


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    args = parser().parse_args(argv)
    torch.set_num_threads(args.threads)
    recipe = RECIPES[args.model]
    sources = Sources(
        tuple(args.data), tuple(args.canonical), args.corpus, tuple(args.pages), args.words, args.real_share
    )
    args.steps, args.rate = args.steps or recipe.steps, args.rate or recipe.rate
    args.held_out = args.held_out and Sources(tuple(args.held_out), real_share=1)
    options = {field.name: getattr(args, field.name) for field in fields(Run) if field.name in args}
    train(Run(sources=sources, **options))


if __name__ == "__main__":
    main()
