"""The table detector as an ONNX graph."""

from pathlib import Path

from torch.export import Dim

from edgetab.networks.detector import CELL, SIDE
from edgetab.networks.thresholds import DetectorThresholds
from edgetab.runtime.modelfile import ModelFile
from export.tracing import check, noise, provenance, trace
from training.detector.network import Detector


def export(network: Detector, checkpoint: Path) -> ModelFile:
    example, *checks = ({"patches": noise(1, height, width, 16)} for height, width in ((32, 48), (128, 96), (16, 128)))
    graphs = {"mask": trace(network, example, ["logits"], {"patches": {1: 4 * Dim("height"), 2: 4 * Dim("width")}})}
    sides = ((64, 64), (SIDE, SIDE * 3 // 4), (SIDE, SIDE))
    shapes = {"mask": {"patches": [[1, height // CELL, width // CELL, 16] for height, width in sides]}}
    settings = DetectorThresholds().as_settings()
    model = ModelFile("detector", "onnx", "fp32", settings, provenance(checkpoint), graphs, shapes)
    check(model, "mask", network, ["logits"], checks)
    return model
