"""Hard-example mining: lists the labelled pages and tables that the models get wrong, as data to name again."""

import argparse
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.files import write_atomically
from edgetab.core.view import box_overlaps
from edgetab.errors import EdgetabError, exits_on_error
from edgetab.networks.fasttab.model import FastTab
from edgetab.networks.page import Detector
from edgetab.networks.registry import DETECTOR_FAMILIES, Models, open_model
from edgetab.runtime import choose_backend
from training.labelled import LabelledPage, LabelledTable
from training.sources import find_datasets, load_page, load_table, read_records

_MATCH_IOU = 0.8

type Judge = Callable[[bytes, Callable[[str], bytes]], bool]


def is_hard_table(table: LabelledTable, fasttab: FastTab) -> bool:
    """It gets too many rows or columns, or too few. Wrong merges do not count, since many cannot be seen."""
    if np.isnan(table.boxes).all():
        return False
    box = table.outline() + fasttab.margin_ems * table.font_px * np.array([-1, -1, 1, 1])
    crop = crop_to_ink(table.cropped(*box.round().clip(0).astype(int).tolist()).grey)
    structure = fasttab.predict(crop) if crop else None
    return structure is None or structure.shape != tuple(table.spans[:, 2:].max(0))


def is_hard_page(page: LabelledPage, detector: Detector) -> bool:
    """A table is missed or only doubtfully found, or something else is taken for one."""
    if (tables := page.regions.get("tables")) is None:
        return False
    detection = detector.predict(page.grey, page.font_px)
    matches = box_overlaps(detection.boxes, tables) > _MATCH_IOU
    is_excused = box_overlaps(detection.boxes, page.unsure).any(1)
    is_found = matches[detection.scores > detector.certain_score].any(0)
    return not (is_found.all() and (matches.any(1) | is_excused).all())


def mine(out: Path, data: Iterable[Path], models: Models) -> None:
    """`out` gets labels only. They point to the pictures where those lie."""
    if not (folders := [folder for path in data for folder in find_datasets(path)]):
        raise EdgetabError("No typeset or harvested folder was named. docs/data.md describes them.")
    if any(out.resolve() == folder.resolve() for folder in folders):
        raise EdgetabError(f"{out} is among the data, whose labels would be overwritten. Name a new folder.")
    judges: dict[str, Judge] = {
        "pages": lambda line, read: is_hard_page(load_page(line, read), models.detector),
        "tables": lambda line, read: is_hard_table(load_table(line, read, is_canonical=False), models.fasttab),
    }
    for part, is_hard in judges.items():
        (out / part).mkdir(parents=True, exist_ok=True)
        labels = (label for folder in folders for label in _hard_labels(folder / part, out / part, is_hard))
        write_atomically(out / part / "labels.jsonl", "".join(labels).encode())


def _hard_labels(source: Path, target: Path, is_hard: Judge) -> Iterator[str]:
    records = read_records(source)
    hard = [json.loads(line) for line, read in records if is_hard(line, read)]
    print(f"{source}: {len(hard)} of {len(records)} are hard", flush=True)
    for record in hard:
        image = Path(os.path.relpath(source.resolve() / record["image"], target.resolve())).as_posix()
        yield json.dumps(record | {"image": image}) + "\n"


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.mine", description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("data", type=Path, nargs="+", help="typeset or harvested folders")
    parser.add_argument("--model", default="fasttab", help="an exported FastTab, in place of the bundled one")
    parser.add_argument("--detector", default="detector", help="the same for the page network")
    args = parser.parse_args(argv)
    cv2.setNumThreads(1)
    chosen = [open_model(args.model, ["fasttab"]), open_model(args.detector, DETECTOR_FAMILIES)]
    mine(args.out, args.data, Models(choose_backend(chosen[0].runtime, threads=1), chosen))


if __name__ == "__main__":
    main()
