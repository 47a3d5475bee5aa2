"""INT8 as Quantize/Dequantize pairs around the convolutions, with ranges measured on real pictures.

Weights and biases stay in the graph as floats, and runtimes quantise them as they load it. So one file also
serves as the source of the FP32, FP16 and symmetric INT8 graphs that TensorRT builds from.
"""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx

import edgetab.backends  # noqa: F401  # turns telemetry off before ONNX Runtime is imported
from edgetab.arrays import Array
from edgetab.convert.precision import drop_unused, strip_quantisation

type Feed = Mapping[str, Array]
_PASS_THROUGH = ("Relu", "Resize", "MaxPool", "Add")


def quantise_graph(graph: bytes, feeds: Sequence[Feed]) -> bytes:
    from onnxruntime import quantization

    class Reader(quantization.CalibrationDataReader):
        def __init__(self) -> None:
            self._feeds = iter(feeds)

        def get_next(self) -> Feed | None:
            return next(self._feeds, None)

    model = onnx.load_from_string(graph)
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "int8.onnx")
        logging.root.addHandler(quiet := logging.NullHandler())  # or its advice would set up the host's logging
        try:
            quantization.quantize_static(
                model,
                target,
                Reader(),
                nodes_to_quantize=_trunk(model.graph),
                op_types_to_quantize=["Conv", *_PASS_THROUGH],
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on CPUs without VNNI
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"AddQDQPairToWeight": True, "QuantizeBias": False, "QDQKeepRemovableActivations": True},
            )
        finally:
            logging.root.removeHandler(quiet)
        model = onnx.load(target)
    # Runtimes fuse a ReLU into the operator before it, so no pair belongs between them.
    makers = {node.output[0]: node for node in model.graph.node}
    before_relus = [makers[node.input[0]] for node in model.graph.node if node.op_type == "Relu"]
    pairs = [(node.input[0], node.output[0]) for node in before_relus if node.op_type == "DequantizeLinear"]
    strip_quantisation(model.graph, {name for pair in pairs for name in pair})
    drop_unused(model.graph)
    return bytes(model.SerializeToString())


def _trunk(graph: onnx.GraphProto) -> list[str]:
    """The 2D convolutions and the operators between them. Transformers lose accuracy and gain little.

    A sum after the last convolution stays in floats, or each operator that reads it would convert it anew.
    """
    # A kernel of one channel and one row is a transformer's sense of position.
    kernels = {t.name for t in graph.initializer if len(t.dims) == 4 and (t.dims[1] > 1 or t.dims[2] > 1)}
    convs = {node.output[0] for node in graph.node if node.op_type == "Conv" and node.input[1] in kernels}
    after_conv, before_conv = set(convs), set[str]()
    for node in graph.node:
        if node.op_type in _PASS_THROUGH and after_conv.intersection(node.input):
            after_conv.add(node.output[0])
    for node in reversed(graph.node):
        if node.output[0] in convs or (node.op_type in _PASS_THROUGH and node.output[0] in before_conv):
            before_conv.update(node.input)
    fused = {node.output[0] for node in graph.node if node.op_type == "Relu" and node.input[0] in convs}
    chosen = convs | fused | (after_conv & before_conv)
    return [node.name for node in graph.node if node.output[0] in chosen]
