"""INT8 as Quantize/Dequantize pairs around the convolutions, with ranges measured on real pictures.

Weights and biases stay in the graph as floats, and runtimes quantise them as they load it. So one file also
serves as the source of the FP32, FP16 and symmetric INT8 graphs that TensorRT builds from.
"""

import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import onnx

import edgetab.backends  # noqa: F401  # turns telemetry off before ONNX Runtime is imported
from edgetab.arrays import Array
from edgetab.convert.precision import drop_unused, strip_quantisation

Feed = Mapping[str, Array]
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
                nodes_to_quantize=list(_trunk(model.graph)),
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


def _trunk(graph: onnx.GraphProto) -> Iterator[str]:
    """The 2D convolutions and the operators between them. Transformers lose accuracy and gain little."""
    ranks = {tensor.name: len(tensor.dims) for tensor in graph.initializer}
    quantised: set[str] = set()
    for node in graph.node:
        is_conv = node.op_type == "Conv" and ranks.get(node.input[1]) == 4
        operands = node.input[: 2 if node.op_type == "Add" else 1]
        if is_conv or (node.op_type in _PASS_THROUGH and any(name in quantised for name in operands)):
            quantised.update(node.output)
            yield node.name
