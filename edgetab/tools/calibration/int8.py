"""INT8 as Quantize/Dequantize pairs around the convolutions, with ranges measured on real pictures.

Weights and biases stay in the graph as floats, and runtimes quantise them as they load it. So one file also
serves as the source of the FP32, FP16 and symmetric INT8 graphs that TensorRT builds from.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edgetab.core.types import Array
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.pool import SessionPool
from edgetab.runtime.precision import set_nodes

type Feed = Mapping[str, Array]
type Steps = tuple[Array, Array]  # a scale and a zero point: one of each, or one for each output channel

_SAME_RANGE = ("Resize", "MaxPool")  # runtimes keep these in INT8 only if both sides have the same steps
_PASS_THROUGH = ("Relu", "Add", *_SAME_RANGE)
_WEIGHT_REACH = 64  # 8-bit weights overflow on CPUs without VNNI


def quantise_graph(graph: bytes, feeds: Sequence[Feed]) -> bytes:
    model = onnx.load_from_string(graph)
    trunk = _trunk(model.graph)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    operands = (name for node in trunk for name in (*node.input[: 2 if node.op_type == "Add" else 1], node.output[0]))
    # Runtimes fuse a ReLU into the operator before it, so no pair belongs between them.
    fused = {node.input[0] for node in model.graph.node if node.op_type == "Relu"}
    ranges = _measure(graph, [name for name in dict.fromkeys(operands) if name not in fused], feeds)
    steps = {name: _activation_steps(*extremes) for name, extremes in ranges.items()}
    for node in trunk:
        if node.op_type == "Conv":
            steps[node.input[1]] = _weight_steps(numpy_helper.to_array(constants[node.input[1]]))
        elif node.op_type in _SAME_RANGE and node.input[0] in steps and node.output[0] in steps:
            steps[node.output[0]] = steps[node.input[0]]
    _insert_pairs(model.graph, steps)
    return bytes(model.SerializeToString())


def _measure(graph: bytes, names: Sequence[str], feeds: Sequence[Feed]) -> dict[str, tuple[float, float]]:
    """The least and the greatest value of each tensor, stretched to include zero."""
    probe = onnx.load_from_string(graph)
    for name in names:
        probe.graph.node.append(helper.make_node("Identity", [name], [f"{name}.probe"]))
        probe.graph.output.append(helper.make_tensor_value_info(f"{name}.probe", TensorProto.FLOAT, None))
    model = ModelFile("calibration", "onnx", "fp32", {}, {}, {"probe": {"onnx": probe.SerializeToString()}})
    ranges = dict.fromkeys(names, (0.0, 0.0))
    with SessionPool(model, choose_backend("onnx"), ("probe",)).acquire() as sessions:
        for feed in feeds:
            outputs = sessions.run("probe", **feed)
            for name, (low, high) in ranges.items():
                values = np.asarray(outputs[f"{name}.probe"])
                ranges[name] = float(values.min(initial=low)), float(values.max(initial=high))
    return ranges


def _activation_steps(low: float, high: float) -> Steps:
    scale = (high - low) / 255 or 1
    return np.array(scale, np.float32), np.array(round(-low / scale), np.uint8)


def _weight_steps(weights: Array) -> Steps:
    scales = np.abs(weights).reshape(len(weights), -1).max(1) / _WEIGHT_REACH
    scales[scales < np.finfo(np.float32).tiny] = 1  # a channel that training has emptied
    return scales, np.zeros(len(weights), np.int8)


def _insert_pairs(graph: onnx.GraphProto, steps: Mapping[str, Steps]) -> None:
    """Every reader of a tensor in `steps`, the graph's caller included, gets it through a pair."""

    def pair(name: str, source: str, target: str) -> list[onnx.NodeProto]:
        settings, packed = [f"{name}.scale", f"{name}.zero"], f"{name}.int8"
        graph.initializer.extend(map(numpy_helper.from_array, steps[name], settings))
        axis = 0 if steps[name][0].ndim else None
        return [
            helper.make_node("QuantizeLinear", [source, *settings], [packed], f"{name}.quantise", axis=axis),
            helper.make_node("DequantizeLinear", [packed, *settings], [target], f"{name}.dequantise", axis=axis),
        ]

    # Inputs and weights keep their names before the pair, and computed tensors after it.
    computed = {name for node in graph.node for name in node.output}
    renamed = {name: f"{name}.rounded" for name in steps if name not in computed}
    nodes = [node for name, target in renamed.items() for node in pair(name, name, target)]
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        nodes.append(node)
        for n, name in enumerate(node.output):
            if name in steps:
                node.output[n] = f"{name}.exact"
                nodes += pair(name, node.output[n], name)
    set_nodes(graph, nodes)


def _trunk(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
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
    return [node for node in graph.node if node.output[0] in chosen]
