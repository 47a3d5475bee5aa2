"""Shows how many wrong and right tables each threshold of `needs_review` would flag, on pages not trained on."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bench.scorers import Rows, judge
from edgetab import Recognizer, Table
from edgetab.errors import exits_on_error

WRONG_F1 = 0.95
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
type Label = dict[str, Any]  # a line of tables/labels.jsonl; docs/data.md has its fields


class Trial(NamedTuple):
    least_confidence: float
    f1: float


def trials(recognizer: Recognizer, picture: Path, labels: list[Label]) -> Iterator[tuple[str, Trial]]:
    """Each table's grid is judged without its text, and its text only if the grid is right."""
    for bare, table in zip(recognizer.extract(picture, text=False), recognizer.extract(picture), strict=False):
        label = max(labels, key=lambda label: len(set(np.ravel(_held(bare, label))) - {""}))
        names = [str(n) * bool(cell["bbox"]) for n, cell in enumerate(label["cells"])]
        if not (f1 := judge([_held(bare, label)], [_rows(label, names)]).f1):
            continue  # its grid has no label
        grid = np.array([cell.confidence for cell in bare.cells])
        yield "grid", Trial(grid.min(), f1)
        texts = [cell["text"] for cell in label["cells"]]
        if f1 == 1 and None not in texts and len(table.cells) == len(grid):
            legible = [cell.confidence for cell in table.cells] / grid.clip(1e-3)
            yield "text", Trial(legible.min(), judge([table.to_rows()], [_rows(label, texts)]).f1)


def _rows(label: Label, texts: list[str]) -> Rows:
    rows = [[""] * label["n_cols"] for _ in range(label["n_rows"])]
    for cell, text in zip(label["cells"], texts, strict=True):
        rows[cell["row"]][cell["col"]] = text
    return rows


def _held(table: Table, label: Label) -> Rows:
    """The numbers of the labelled cells whose text each cell holds."""
    boxes = np.array([cell["bbox"] or [np.nan] * 4 for cell in label["cells"]])
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 + label["crop"][:2]
    inside = (((centres > cell.bbox[:2]) & (centres < cell.bbox[2:])).all(1) for cell in table.cells)
    return table.spread(["+".join(map(str, np.flatnonzero(flags))) for flags in inside], "")


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m calibration.review", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="typeset or harvested data")
    parser.add_argument("--pages", type=int, default=150)
    parser.add_argument("--model", default="fasttab")
    parser.add_argument("--detector")
    args = parser.parse_args(argv)
    pages, found = defaultdict(list), defaultdict(list)
    for folder in args.folders:
        for label in map(json.loads, (folder / "tables" / "labels.jsonl").read_bytes().splitlines()):
            pages[folder / "pages" / "images" / f"{label['page']}.png"].append(label)
    recognizer = Recognizer(args.model, detector=args.detector, threads=1)
    for picture in Random(0).sample(sorted(pages), min(args.pages, len(pages))):
        for kind, trial in trials(recognizer, picture, pages[picture]):
            found[kind].append(trial)
    print("confidence under:", *THRESHOLDS, sep="\t")
    for kind, some in found.items():
        least, f1 = np.transpose(some)
        for name, chosen in (("wrong", least[f1 < WRONG_F1]), ("flawless", least[f1 == 1])):
            shares = (f"{(chosen < threshold).sum() / max(len(chosen), 1):.0%}" for threshold in THRESHOLDS)
            print(f"{kind}, {len(chosen)} {name}", *shares, sep="\t")


if __name__ == "__main__":
    main()
