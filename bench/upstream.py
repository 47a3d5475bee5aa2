"""The published TableMASTER with random weights, plus graphs that decode as upstream does, for a baseline."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.export import Dim

from edgetab.runtime.modelfile import ModelFile
from export import tablemaster
from export.tracing import trace
from training.tablemaster.network import TableMaster
from training.tablemaster.presets import PUBLISHED


class _Upstream(tablemaster.Part):
    def forward(self, tokens: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One of upstream's steps: the whole prefix, both branches, and the memory projected again."""
        return self.network.decode(tokens, tokens, memory)


class _Project(tablemaster.Part):
    def forward(self, memory: Tensor) -> tuple[Tensor, ...]:
        """Ours does this once, in the encoder's graph. It is the decoder's work, so it is timed with the decoder."""
        return tuple(tensor for layer in self.network.layers for tensor in layer.cross.project(memory))


def random_published() -> ModelFile:
    network, memory = TableMaster(PUBLISHED).eval(), torch.zeros(1, 3600, PUBLISHED.dim)
    model = tablemaster.export(network, Path(__file__))
    example = {"tokens": torch.zeros(1, 5, dtype=torch.long), "memory": memory}
    baseline = {
        "upstream": trace(_Upstream(network), example, ["logits", "boxes"], {"tokens": {1: Dim("length")}}),
        "project": trace(_Project(network), {"memory": memory}, tablemaster.MEMORY, {}),
    }
    return replace(model, graphs=model.graphs | baseline)
