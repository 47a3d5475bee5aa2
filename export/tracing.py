"""Exports a PyTorch module as an ONNX graph, and proves the graph on sizes that it was not traced with."""

import hashlib
import inspect
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from edgetab.core.files import read_bytes
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import GraphFiles, ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.protocol import STATE_IN
from edgetab.tools.compare import require_close

OPSET = 18
type Inputs = Mapping[str, Tensor]


def trace(
    module: nn.Module, example: Inputs, outputs: Sequence[str], dims: Mapping[str, dict[int, object]]
) -> GraphFiles:
    """`dims` gives the axes of each input that may vary."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    # Each of the module's parameters takes one input, except a starred one, which takes the rest.
    named = sum(p.kind is not p.VAR_POSITIONAL for p in inspect.signature(module.forward).parameters.values())
    axes = tuple(dims.get(name) for name in example)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes=(*axes[:named], *([axes[named:]] if axes[named:] else [])),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    # The exporter notes a stack trace on every node, with the paths of the machine that it ran on.
    graph = proto.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return {"onnx": proto.SerializeToString()}


def check(model: ModelFile, graph: str, module: nn.Module, outputs: Sequence[str], checks: Sequence[Inputs]) -> None:
    with SessionPool(model, choose_backend("onnx"), (graph,)).acquire() as sessions, torch.no_grad():
        for inputs in checks:
            found = sessions.run(
                graph, **{name: value.numpy() for name, value in inputs.items() if not name.startswith(STATE_IN)}
            )
            results = module.eval()(*inputs.values())
            wanted = zip(outputs, results if isinstance(results, tuple) else [results], strict=False)
            require_close(graph, {name: np.asarray(value) for name, value in wanted}, found)


def provenance(checkpoint: Path) -> dict[str, str]:
    return {"checkpoint": checkpoint.name, "sha256": hashlib.sha256(read_bytes(checkpoint)).hexdigest()}


def noise(*shape: int) -> Tensor:
    """Sparse ink, as a stand-in for a picture."""
    generator = torch.Generator().manual_seed(sum(shape))
    return (255 * torch.rand(shape, generator=generator) ** 6).to(torch.uint8)
