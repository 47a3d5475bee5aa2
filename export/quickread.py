"""QuickRead as an ONNX graph that returns each frame's two best classes."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.readers.strip import HEIGHT, STRIDE
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from export.tracing import check, noise, provenance, trace
from training.quickread.alphabet import ALPHABET
from training.quickread.network import QuickRead

OUTPUTS = ("classes", "chances")
STRIP_WIDTHS = (128, 2048, 2048)  # the least, the usual and the most


class _BestTwo(nn.Module):
    def __init__(self, network: QuickRead) -> None:
        super().__init__()
        self.network = network

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        probabilities, classes = self.network(strip.float()).softmax(2).topk(2)
        return classes.to(torch.int32), probabilities


def export(network: QuickRead, checkpoint: Path) -> ModelFile:
    module = _BestTwo(network)
    example, *checks = ({"strip": noise(1, 1, HEIGHT, width)} for width in (256, 128, 640))
    graphs = {"read": trace(module, example, OUTPUTS, {"strip": {3: STRIDE * Dim("width")}})}
    shapes = {"read": {"strip": [[1, 1, HEIGHT, width] for width in STRIP_WIDTHS]}}
    settings = {"alphabet": ALPHABET, **QuickReadThresholds().as_settings()}
    model = ModelFile("quickread", "onnx", "fp32", settings, provenance(checkpoint), graphs, shapes)
    check(model, "read", module, OUTPUTS, checks)
    return model
