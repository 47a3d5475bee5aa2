"""QuickRead or WideRead as an ONNX graph that returns each frame's two best classes."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.readers.strip import HEIGHT, STRIDE
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from export.tracing import check, noise, provenance, trace
from training.quickread.alphabet import ALPHABET
from training.quickread.network import QuickRead
from training.readers.network import WideRead

OUTPUTS = ("classes", "chances")


class _BestTwo(nn.Module):
    def __init__(self, network: QuickRead) -> None:
        super().__init__()
        self.network = network

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        probabilities, classes = self.network(strip.float()).softmax(2).topk(2)
        return classes.to(torch.int32), probabilities


class _BestTwoWithBlank(nn.Module):
    def __init__(self, network: WideRead) -> None:
        super().__init__()
        self.network = network

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        logits, embeddings = self.network(strip.float())
        blank = logits.sigmoid()[:, None]
        probabilities, chars = self.network.classify(embeddings).softmax(1).topk(2)
        probabilities, order = torch.cat([blank, (1 - blank) * probabilities], 1).topk(2)
        return F.pad(chars + 1, (1, 0)).gather(1, order).to(torch.int32)[None], probabilities[None]


def export(network: QuickRead | WideRead, checkpoint: Path) -> ModelFile:
    """Both are of one family, since they are run alike."""
    module = _BestTwoWithBlank(network) if isinstance(network, WideRead) else _BestTwo(network)
    alphabet = network.alphabet if isinstance(network, WideRead) else ALPHABET
    example, *checks = ({"strip": noise(1, 1, HEIGHT, width)} for width in (256, 128, 640))
    graphs = {"read": trace(module, example, OUTPUTS, {"strip": {3: STRIDE * Dim("width")}})}
    shapes = {"read": {"strip": [[1, 1, HEIGHT, width] for width in (128, 2048, 2048)]}}
    settings = {"alphabet": alphabet, **QuickReadThresholds().as_settings()}
    model = ModelFile("quickread", "onnx", "fp32", settings, provenance(checkpoint), graphs, shapes)
    check(model, "read", module, OUTPUTS, checks)
    return model
