"""FastTab as two ONNX graphs."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.export import Dim

from edgetab.networks.fasttab.forward import SHARED_FEATURES
from edgetab.networks.fasttab.pooling import STRIDE, pooling_matrices
from edgetab.networks.thresholds import FastTabThresholds
from edgetab.runtime.modelfile import ModelFile, ShapeRange
from export.tracing import check, noise, provenance, trace
from training.fasttab.network import FastTab, GridNet
from training.fasttab.paper import PaperFastTab

SETTINGS = {"font_px": 8.4, "width_share": 0.8, **FastTabThresholds().as_settings()}
MARGIN_EMS = 1.5  # of page that `extract` leaves around a table, for a network that finds its ends
GRID_OUTPUTS = ("row_logits", "col_logits", "lines", "pose", *SHARED_FEATURES)
# The least, the usual and the largest tile, as height, width, rows and columns.
TILES = ((16, 16, 1, 1), (256, 512, 16, 8), (1280, 2048, 320, 256))


class _Grid(nn.Module):
    """Takes bytes. What lies outside the table counts as no content."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.outside = network.outside if isinstance(network, GridNet) and network.knows_outside else None

    def forward(self, patches: Tensor) -> tuple[Tensor, ...]:
        rows, cols, *rest = self.network(patches.float())
        if self.outside:
            rows, cols = (
                torch.stack([torch.minimum(logits[..., 0], -outside), logits[..., 1]], 2)
                for logits, outside in zip((rows, cols), self.outside(*rest[-2:]), strict=True)
            )
        return rows, cols, *rest


def export(network: FastTab | PaperFastTab, checkpoint: Path) -> ModelFile:
    grid = _Grid(network.grid).eval()
    example, *checks = (
        {"patches": noise(1, height // 4, width // 4, 16)} for height, width in ((96, 160), (48, 320), (272, 112))
    )
    span_example, *span_checks = (_span_inputs(grid, inputs["patches"]) for inputs in (example, *checks))
    ys, xs, rows, cols = (Dim(name) for name in ("ys", "xs", "rows", "cols"))
    span_dims: dict[str, dict[int, object]] = {
        "features": {1: ys, 2: xs},
        "row_tokens": {1: ys},
        "col_tokens": {1: xs},
        "y_pool": {2: rows, 3: ys},
        "x_pool": {2: cols, 3: xs},
    }
    graphs = {
        "grid": trace(grid, example, GRID_OUTPUTS, {"patches": {1: 4 * Dim("height"), 2: 4 * Dim("width")}}),
        "span": trace(network.span, span_example, ["slots"], span_dims),
    }
    settings = SETTINGS | ({"margin_ems": MARGIN_EMS} if grid.outside else {})
    model = ModelFile("fasttab", "onnx", "fp32", settings, provenance(checkpoint), graphs, _shapes(span_example))
    check(model, "grid", grid, GRID_OUTPUTS, checks)
    check(model, "span", network.span, ["slots"], span_checks)
    return model


def _span_inputs(grid: nn.Module, patches: Tensor) -> dict[str, Tensor]:
    with torch.no_grad():
        outputs = dict(zip(GRID_OUTPUTS, grid(patches), strict=True))
    inputs = {name: outputs[name].contiguous() for name in SHARED_FEATURES}
    for name, length in zip(("y_pool", "x_pool"), outputs["features"].shape[1:3], strict=True):
        lines = length // 3 + 1
        inputs[name] = torch.from_numpy(pooling_matrices(np.linspace(2, length * STRIDE - 3, lines + 1), length, lines))
    return inputs


def _shapes(span_example: dict[str, Tensor]) -> dict[str, dict[str, ShapeRange]]:
    width, dim = span_example["features"].shape[3], span_example["row_tokens"].shape[2]
    tiles = [(h // STRIDE, w // STRIDE, rows, cols) for h, w, rows, cols in TILES]
    return {
        "grid": {"patches": [[1, 2 * ys, 2 * xs, 16] for ys, xs, _, _ in tiles]},
        "span": {
            "features": [[1, ys, xs, width] for ys, xs, _, _ in tiles],
            "row_tokens": [[1, ys, dim] for ys, _, _, _ in tiles],
            "col_tokens": [[1, xs, dim] for _, xs, _, _ in tiles],
            "y_pool": [[1, 2, rows, ys] for ys, _, rows, _ in tiles],
            "x_pool": [[1, 2, cols, xs] for _, xs, _, cols in tiles],
        },
    }
