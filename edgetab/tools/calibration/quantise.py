"""Calibrates a model to INT8, and refuses the result if it reads tables worse."""

from collections.abc import Sequence
from dataclasses import replace

from edgetab.errors import EdgetabError
from edgetab.networks.registry import OWN_READERS
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.precision import with_precision
from edgetab.tools.calibration.int8 import quantise_graph
from edgetab.tools.calibration.runs import Example, answers, points_lost, record_feeds

# For each family, the graphs that hold its convolutions, and the points that INT8 may cost (see `points_lost`).
TARGETS = {
    "fasttab": (("grid", "span"), 0.2),
    "tablemaster": (("encoder",), 0.3),
    "page": (("page",), 3.0),
    "detector": (("mask",), 3.0),
    **dict.fromkeys(OWN_READERS, (("read",), 0.3)),
}
MOST_CALIBRATION_FEEDS = 100


def quantise(model: ModelFile, examples: Sequence[Example], allowed_loss: float | None = None) -> ModelFile:
    """Some of the examples set the ranges. All of them judge the result, whose loss is noted in its manifest."""
    if model.family not in TARGETS:
        raise EdgetabError(f"A {model.family} model cannot be quantised. These can: {', '.join(TARGETS)}.")
    (graphs, usual_loss), model = TARGETS[model.family], with_precision(model, "fp32")
    quantised = {
        graph: {"onnx": quantise_graph(model.graphs[graph]["onnx"], _spread(feeds))}
        for graph, feeds in record_feeds(model, _spread(examples), graphs).items()
    }
    result = replace(model, precision="int8", graphs=model.graphs | quantised)
    loss = points_lost(model, answers(model, examples), answers(result, examples), examples)
    if loss > (limit := usual_loss if allowed_loss is None else allowed_loss):
        raise EdgetabError(
            f"INT8 costs {loss:.2f} points on these {len(examples)} pictures, over the limit of {limit}. No file was "
            "written. Calibrate on more pictures, since a few give a noisy figure, or keep the FP32 model."
        )
    return replace(result, source=model.source | {"int8": {"pictures": len(examples), "points_lost": round(loss, 3)}})


def _spread[Item](items: Sequence[Item]) -> Sequence[Item]:
    return items[:: len(items) // MOST_CALIBRATION_FEEDS + 1]
