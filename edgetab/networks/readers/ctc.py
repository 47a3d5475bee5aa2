"""From a recogniser's frames to text. Class 0 is CTC's blank."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array

_NEGLIGIBLE, _BEAM = 0.01, 8


class Reading(NamedTuple):
    text: str
    confidence: float


def decode(classes: Array, alphabet: Sequence[str]) -> str:
    is_new = np.ones(len(classes), bool)
    is_new[1:] = classes[1:] != classes[:-1]
    return " ".join("".join([alphabet[index] for index in classes[is_new].tolist()]).split())


def search(classes: Array, probabilities: Array, alphabet: Sequence[str]) -> str:
    """Prefix beam search over each frame's best two classes.

    Unlike `decode`, it finds a character whose probability is spread over frames, and wins in none of them.
    """
    is_sure = probabilities[:, 1] < _NEGLIGIBLE
    is_same = np.r_[False, is_sure[1:] & is_sure[:-1] & (classes[1:, 0] == classes[:-1, 0])]
    beam = {("", 0): 1.0}  # by the text so far, and the last frame's class
    for pair, chances in zip(classes[~is_same].tolist(), probabilities[~is_same].tolist(), strict=True):
        grown = defaultdict[tuple[str, int], float](float)
        for index, chance in zip(pair, chances, strict=True):
            for (text, last), before in beam.items() if chance >= _NEGLIGIBLE else ():
                grown[text if index == last else text + alphabet[index], index] += before * chance
        beam = dict(nlargest(_BEAM, grown.items(), itemgetter(1))) if len(grown) > _BEAM else grown
    texts = defaultdict[str, float](float)
    for (text, _), chance in beam.items():
        texts[" ".join(text.split())] += chance
    return max(texts, key=texts.__getitem__, default="")


def error_probabilities(classes: Array, probabilities: Array, kinds: Array) -> Array:
    """For each frame, the probability of a rival that would decode otherwise. Inputs are frames x the best two.

    Classes of one kind count as the same. A character that merely starts a frame sooner or later is no rival.
    """
    best, second = kinds[classes].T
    before, after = np.roll(best, 1), np.roll(best, -1)
    only_moves = ((best == 0) & ((second == before) | (second == after)) & (before != after)) | (
        (second == 0) & ((best == before) != (best == after))
    )
    return 1 - probabilities[:, 0] - probabilities[:, 1] * ((best == second) | only_moves)


def kinds_of(alphabet: Sequence[str]) -> Array:
    """Spaces count as blanks and all dashes as one, since print leaves them in doubt and no reader does better."""
    first: dict[str, int] = {" ": 0}
    return np.array([first.setdefault("-" if char in ("–", "—", "−") else char, n) for n, char in enumerate(alphabet)])
