"""The shapes in which networks take their input. They are kept few, since runtimes compile and cache for each."""

import numpy as np

from edgetab.core.types import Array, Pixels


def round_up(size: int, unit: int) -> int:
    """The next of four sizes an octave, none finer than `unit`."""
    step = max(unit, 1 << max(0, (size - 1).bit_length() - 3))
    return -(-size // step) * step


def padded_count(count: int) -> int:
    """For tokens, rows or columns: the next power of two, or from 32 on, the next multiple of that."""
    return 1 << (count - 1).bit_length() if count <= 32 else count + -count % 32


def to_patches(pixels: Pixels) -> Array:
    """Height/4 x width/4 x 16. Moving four pixels at a time, as one 32-bit word, makes the transpose cheap."""
    words = pixels.view(np.uint32).reshape(len(pixels) // 4, 4, -1)
    return np.ascontiguousarray(words.transpose(0, 2, 1)).view(np.uint8)
