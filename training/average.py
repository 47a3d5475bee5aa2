"""Averages a fine-tuned checkpoint with the one that it started from, which often beats both."""

import argparse
from pathlib import Path

import torch

from edgetab.errors import EdgetabError, exits_on_error
from training.checkpoint import load_checkpoint, save_checkpoint


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.average", description=__doc__)
    for name in ("start", "tuned", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--share", type=float, default=0.6, help="of the tuned weights, from 0 to 1 (default: 0.6)")
    args = parser.parse_args(argv)
    if not 0 <= args.share <= 1:
        parser.error("--share runs from 0 to 1")
    start, tuned = load_checkpoint(args.start), load_checkpoint(args.tuned)
    if type(start) is not type(tuned):
        raise EdgetabError(f"{args.start} and {args.tuned} hold different networks, which cannot be averaged.")
    old, new = start.state_dict(), tuned.state_dict()
    tuned.load_state_dict({name: torch.lerp(old[name].float(), new[name].float(), args.share) for name in new})
    save_checkpoint(tuned, args.out)


if __name__ == "__main__":
    main()
