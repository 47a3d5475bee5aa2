"""Checks that a converted graph still computes what its source did."""

from collections.abc import Mapping

import numpy as np

from edgetab.errors import EdgetabError
from edgetab.runtime.protocol import Tensor


def require_close(
    graph: str, wanted: Mapping[str, Tensor], found: Mapping[str, Tensor], tolerance: float = 2e-3
) -> None:
    """`tolerance` is a share of each output's largest value. Ranks are left out, since ties fall either way."""
    for name, value in wanted.items():
        expected, actual = np.asarray(value), np.asarray(found[name])
        if expected.shape != actual.shape:
            raise EdgetabError(f"After conversion, {graph}.{name} has shape {actual.shape}, not {expected.shape}.")
        error = np.abs(expected - actual).max() / max(np.abs(expected).max(), 1)
        if expected.dtype.kind == "f" and not error <= tolerance:
            raise EdgetabError(f"After conversion, {graph}.{name} is off by {error:.2%}. No file was written.")
