"""The page network as an ONNX graph."""

from pathlib import Path

from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.page.model import SIZE_STEP
from edgetab.networks.thresholds import PageThresholds
from edgetab.runtime.modelfile import ModelFile
from export.tracing import check, noise, provenance, trace
from training.page.network import FONT_PX, PageNet

OUTPUTS = ("inside", "reaches", "quality", "geometry", "context")
TILES = ((SIZE_STEP, SIZE_STEP), (512, 448), (1024, 1024))  # the least, the usual and the largest


class _Graph(nn.Module):
    def __init__(self, network: PageNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor) -> tuple[Tensor, ...]:
        found = self.network(patches)
        return *found.votes(), found.geometry, found.context()


def export(network: PageNet, checkpoint: Path) -> ModelFile:
    graph = _Graph(network).eval()
    example, *checks = ({"patches": noise(1, height, width, 16)} for height, width in ((32, 48), (128, 96), (16, 128)))
    graphs = {"page": trace(graph, example, OUTPUTS, {"patches": {1: 8 * Dim("height"), 2: 8 * Dim("width")}})}
    shapes = {"page": {"patches": [[1, height // 4, width // 4, 16] for height, width in TILES]}}
    settings = {"font_px": FONT_PX, **PageThresholds().as_settings()}
    model = ModelFile("page", "onnx", "fp32", settings, provenance(checkpoint), graphs, shapes)
    check(model, "page", graph, OUTPUTS, checks)
    return model
