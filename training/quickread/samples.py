"""Lines that are typeset as training goes, packed into strips."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
import torch

from edgetab.core.types import Pixels
from edgetab.networks.readers import strip
from training.batching import Batch
from training.quickread import damage
from training.quickread.alphabet import encode
from training.quickread.phrases import Phrases
from training.quickread.typeset import SMOOTH_PX, typeset

BATCH_PX = 8192
Line = tuple[Pixels, str]


def labelled_lines(phrases: Phrases, rnd: Random) -> Iterator[Line]:
    while True:
        runs = phrases.draw(rnd)
        if rnd.random() < 0.2:  # hinted, as on a screen
            em = rnd.choice([9, 10, 11, 12, 13, 15, 18])
            px = float(em)
        else:
            px, em = math.exp(rnd.triangular(math.log(6.8), math.log(30), math.log(9))), SMOOTH_PX
        ink = typeset(runs, em, rnd)
        if ink is None or (line := damage.crop(damage.reproduce(ink, em, px, rnd), px, rnd)) is None:
            continue
        estimated_px = px * math.exp(rnd.gauss(0, 0.14))
        yield strip.fit_line(line, estimated_px), "".join(run.label for run in runs)


def strips(lines: Iterator[Line], multiple: int) -> Iterator[Batch]:
    """One strip of a fixed width, with each line's frames and label."""
    pictures: list[Pixels] = []
    labels: list[list[int]] = []
    room = BATCH_PX * multiple
    for picture, text in lines:
        if picture.shape[1] > room and pictures:
            yield {
                "image": torch.from_numpy(np.hstack([*pictures, np.zeros((strip.HEIGHT, room), np.uint8)]))[None, None],
                "edges": torch.tensor(strip.frame_edges(pictures)),
                "classes": torch.tensor([index for label in labels for index in label]),
                "lengths": torch.tensor([len(label) for label in labels]),
            }
            pictures, labels, room = [], [], BATCH_PX * multiple
        pictures.append(picture)
        labels.append(encode(text))
        room -= picture.shape[1]
