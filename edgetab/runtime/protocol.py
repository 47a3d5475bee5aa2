"""What edgetab asks of an inference runtime. Nothing here knows about tables."""

from collections.abc import Mapping
from typing import Any, Protocol

from edgetab.core.types import Array
from edgetab.runtime.modelfile import ModelFile

STATE_IN, STATE_OUT = "state.", "next_state."


class Tensor(Protocol):
    """A result that stays where the runtime put it until `np.asarray` fetches it."""

    def __array__(self, *args: Any, **kwargs: Any) -> Array: ...


class Session(Protocol):
    """The buffers and state for running one graph, for one thread at a time.

    A graph's input `state.X` and output `next_state.X` are one variable of a fixed shape, which stays
    inside the runtime from run to run and starts as zeros.
    """

    def run(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        """The outputs are valid until this session's next run, and may be fed to other sessions."""

    def reset(self) -> None:
        """Zero the state."""


class Graph(Protocol):
    """A loaded graph, whose weights all its sessions share. It is freed with the last reference to it."""

    def session(self) -> Session: ...


class Backend(Protocol):
    name: str
    description: str  # its version, and the device
    threads: int  # of the CPU, which workers may share out
    compiles_per_shape: bool  # whether callers should pad their inputs to a few sizes

    def load(self, model: ModelFile, graph: str) -> Graph: ...


def state_pairs(input_names: list[str]) -> dict[str, str]:
    """The output that feeds each state input."""
    return {name: STATE_OUT + name.removeprefix(STATE_IN) for name in input_names if name.startswith(STATE_IN)}
