"""ONNX graphs to OpenVINO IR."""

import tempfile
from dataclasses import replace
from pathlib import Path

import cv2

from edgetab.errors import EdgetabError
from edgetab.io.images import SAMPLE, load_image
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.tools.calibration.runs import Example, record_feeds
from edgetab.tools.compare import require_close

_TOLERANCES = {"fp32": 2e-3, "fp16": 0.05, "int8": 0.25}  # the runtimes round INT8's steps differently


def to_openvino(model: ModelFile) -> ModelFile:
    """The result is checked against the ONNX graphs on the default runtime, on a real table at two sizes."""
    backend = choose_backend(model.runtime, "openvino")  # first, so that telemetry is off and the import explained
    import openvino as ov

    from edgetab.runtime.openvino import read_graph

    if model.runtime != "onnx":
        raise EdgetabError("This model is OpenVINO IR already.")
    graphs = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, files in model.graphs.items():
            ov.save_model(read_graph(ov.Core(), files), Path(folder, "graph.xml"), compress_to_fp16=False)
            graphs[name] = {suffix: Path(folder, f"graph.{suffix}").read_bytes() for suffix in ("xml", "bin")}
    result = replace(model, runtime="openvino", graphs=graphs, source=model.source | {"openvino": ov.get_version()})
    sample = load_image(SAMPLE)
    examples = [Example(sample), Example(cv2.resize(sample[: len(sample) * 2 // 3], None, fx=1.3, fy=1))]
    for graph, feeds in record_feeds(model, examples, model.graphs).items():
        with (
            SessionPool(model, choose_backend("onnx"), (graph,)).acquire() as old,
            SessionPool(result, backend, (graph,)).acquire() as new,
        ):
            for feed in feeds[:8]:
                require_close(graph, old.run(graph, **feed), new.run(graph, **feed), _TOLERANCES[model.precision])
    return result
