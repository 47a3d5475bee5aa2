"""WideRead or FullRead as two ONNX graphs: one for a strip's frames, and one to classify those that are not blank."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.readers.reader import LEAST_FRAMES
from edgetab.networks.readers.strip import FRAME_PX, STRIDE
from edgetab.networks.thresholds import QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from export.quickread import OUTPUTS, STRIP_WIDTHS
from export.tracing import check, noise, provenance, trace
from training.readers.network import Reader

_FRAMES = ("blank", "embeddings")


class _Frames(nn.Module):
    def __init__(self, network: Reader) -> None:
        super().__init__()
        self.network = network

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.forward(strip.float())


class _BestTwo(nn.Module):
    def __init__(self, network: Reader) -> None:
        super().__init__()
        self.network = network

    def forward(self, blank: Tensor, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        is_blank = blank.sigmoid()[:, None]
        probabilities, chars = self.network.classify(embeddings).softmax(1).topk(2)
        probabilities, order = torch.cat([is_blank, (1 - is_blank) * probabilities], 1).topk(2)
        return F.pad(chars + 1, (1, 0)).gather(1, order).to(torch.int32), probabilities


@torch.no_grad()
def export(network: Reader, checkpoint: Path) -> ModelFile:
    frames, best_two, count = _Frames(network).eval(), _BestTwo(network), Dim("frames")
    strips = [{"strip": noise(1, 1, network.height, width)} for width in (256, 128, 640)]
    found = [dict(zip(_FRAMES, frames(**strip), strict=True)) for strip in strips]
    graphs = {
        "read": trace(frames, strips[0], _FRAMES, {"strip": {3: STRIDE * Dim("width")}}),
        "classify": trace(best_two, found[0], OUTPUTS, {name: {0: count} for name in _FRAMES}),
    }
    counts, dim = (LEAST_FRAMES, 256, STRIP_WIDTHS[-1] // FRAME_PX), network.chars_out.in_features
    shapes = {
        "read": {"strip": [[1, 1, network.height, width] for width in STRIP_WIDTHS]},
        "classify": {"blank": [[n] for n in counts], "embeddings": [[n, dim] for n in counts]},
    }
    settings = {"alphabet": network.alphabet, **QuickReadThresholds().as_settings()}
    family = type(network).__name__.lower()
    model = ModelFile(family, "onnx", "fp32", settings, provenance(checkpoint), graphs, shapes)
    check(model, "read", frames, _FRAMES, strips[1:])
    check(model, "classify", best_two, OUTPUTS, found[1:])
    return model
