"""Packs a PP-OCR recogniser as a model file: ranked classes instead of 18,000 scores a frame, and smaller weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from edgetab.networks.readers.ppocr import HEIGHT, wrap_onnx
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.tools.compare import require_close
from export.tracing import noise, provenance


def export(path: Path) -> ModelFile:
    original = wrap_onnx(path)
    proto = onnx.load_from_string(original.graphs["read"]["onnx"])
    _rank_classes(proto.graph)
    _store_as_half(proto.graph)
    del proto.metadata_props[:]
    model = replace(original, source=provenance(path), graphs={"read": {"onnx": proto.SerializeToString()}})
    before, after = (SessionPool(file, choose_backend("onnx"), ("read",)) for file in (original, model))
    with before.acquire() as old, after.acquire() as new:
        for width in (64, 400):
            x = 1 - noise(1, 3, HEIGHT, width).numpy() / np.float32(128)
            scores = np.asarray(next(iter(old.run("read", x=x).values())))
            require_close("read", {"chances": -np.sort(-scores)[..., :2]}, new.run("read", x=x), tolerance=0.02)
    return model


def _rank_classes(graph: onnx.GraphProto) -> None:
    """TensorRT and the CPU runtimes all have TopK, so only two numbers a frame leave the graph."""
    graph.initializer.append(numpy_helper.from_array(np.array([2]), "two"))
    graph.node.append(helper.make_node("TopK", [graph.output[0].name, "two"], ["chances", "ranks"]))
    graph.node.append(helper.make_node("Cast", ["ranks"], ["classes"], to=onnx.TensorProto.INT32))
    del graph.output[:]
    for name, kind in (("classes", onnx.TensorProto.INT32), ("chances", onnx.TensorProto.FLOAT)):
        graph.output.append(helper.make_tensor_value_info(name, kind, ["batch", "frames", 2]))


def _store_as_half(graph: onnx.GraphProto) -> None:
    """Halves the file. Runtimes cast the weights back as they load it."""
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) > 4096:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
