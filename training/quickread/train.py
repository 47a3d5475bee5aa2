"""Trains QuickRead on lines that it typesets as it goes: python -m training.quickread.train CORPUS OUT"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch

from edgetab.arrays import Pixels
from edgetab.text import strip
from training import loop
from training.quickread import damage
from training.quickread.alphabet import encode
from training.quickread.network import QuickRead
from training.quickread.phrases import Phrases
from training.quickread.typeset import SMOOTH_PX, typeset

BATCH_PX = 8192
Line = tuple[Pixels, str]


def labelled_lines(phrases: Phrases, rnd: Random) -> Iterator[Line]:
    while True:
        runs = phrases.draw(rnd)
        if rnd.random() < 0.2:  # hinted, as on a screen
            px = em = rnd.choice([9, 10, 11, 12, 13, 15, 18])
        else:
            px, em = math.exp(rnd.triangular(math.log(6.8), math.log(30), math.log(9))), SMOOTH_PX
        ink = typeset(runs, em, rnd)
        if ink is None or (line := damage.crop(damage.reproduce(ink, em, px, rnd), px, rnd)) is None:
            continue
        estimated_px = px * math.exp(rnd.gauss(0, 0.14))
        yield strip.fit_line(line, estimated_px), "".join(run.label for run in runs)


def batches(lines: Iterator[Line]) -> Iterator[tuple[torch.Tensor, list[slice], list[list[int]]]]:
    """One strip of a fixed width, with each line's frames and label."""
    pictures: list[Pixels] = []
    labels: list[list[int]] = []
    room = BATCH_PX
    for picture, text in lines:
        if picture.shape[1] > room and pictures:
            pixels = np.hstack([*pictures, np.zeros((strip.HEIGHT, room), np.uint8)])
            edges = strip.frame_edges(pictures)
            yield torch.from_numpy(pixels).float()[None, None], list(map(slice, edges, edges[1:])), labels
            pictures, labels, room = [], [], BATCH_PX
        pictures.append(picture)
        labels.append(encode(text))
        room -= picture.shape[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of *.jsonl.xz tables, whose cells supply the words")
    loop.add_options(parser, steps=9000, rate=2.5e-3)
    args = parser.parse_args()
    data = batches(labelled_lines(Phrases(args.corpus), Random(args.seed)))
    loop.train(QuickRead, data, lambda model, batch: {"ctc": model.loss(*batch)}, args)


if __name__ == "__main__":
    main()
