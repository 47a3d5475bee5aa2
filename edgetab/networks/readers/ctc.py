"""From a recogniser's frames to text. Class 0 is CTC's blank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgetab.core.types import Array


class Reading(NamedTuple):
    text: str
    confidence: float


def decode(classes: Array, alphabet: Sequence[str]) -> str:
    is_new = np.ones(len(classes), bool)
    is_new[1:] = classes[1:] != classes[:-1]
    return " ".join("".join([alphabet[index] for index in classes[is_new].tolist()]).split())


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
