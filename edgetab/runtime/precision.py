"""Rewrites an ONNX graph's precision. TensorRT has no switches for that: it does as the graph's types say."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import ModelFile

PRECISIONS = ("fp32", "fp16", "int8")
_HEAVY = frozenset({"Conv", "MatMul", "Gemm"})
# These keep whatever precision they are given. All the rest, such as sums, normalisation and softmax, take FP32.
_NEUTRAL = frozenset("Relu Add Concat Transpose Reshape Squeeze Unsqueeze Split Slice MaxPool Resize ReduceMax".split())  # noqa: SIM905
_COORDINATE_GRAPHS = ("boxes",)  # FP16 would round a position to a quarter of a pixel


def with_precision(model: ModelFile, precision: str) -> ModelFile:
    """An ONNX model as FP32, as FP16, or as symmetric INT8. INT8 needs a model that was calibrated."""
    if model.runtime != "onnx" or (model.precision == "fp16" and precision != "fp16"):
        raise EdgetabError(f"This is a {model.precision} {model.runtime} model. Start from an FP32 or INT8 ONNX one.")
    if precision == "int8" and model.precision != "int8":
        raise EdgetabError("INT8 needs the ranges of real pictures. Give a folder of them with --calibration.")
    if model.precision == "fp16":
        return model
    graphs = {}
    for name, files in model.graphs.items():
        proto = onnx.load_from_string(files["onnx"])
        if precision == "int8":
            _make_symmetric(proto.graph)
        else:
            _strip_quantisation(proto.graph)
        if precision == "fp16" and name not in _COORDINATE_GRAPHS:
            proto = _to_half(proto)
        drop_unused(proto.graph)
        graphs[name] = {"onnx": proto.SerializeToString()}
    return replace(model, precision=precision, graphs=graphs)


def _strip_quantisation(graph: onnx.GraphProto) -> None:
    sources: dict[str, str] = {}
    kept = []
    for node in graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if not node.op_type.endswith("uantizeLinear"):
            kept.append(node)
        elif node.output[0] in (output.name for output in graph.output):
            kept.append(helper.make_node("Identity", node.input[:1], node.output))
        else:
            sources[node.output[0]] = node.input[0]
    set_nodes(graph, kept)


def _make_symmetric(graph: onnx.GraphProto) -> None:
    """TensorRT takes signed INT8 with no offset. On a GPU, weights can use all eight bits."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    done = set()
    for node in graph.node:
        if node.op_type != "QuantizeLinear" or node.input[1] in done:
            continue
        source, scale_name, zero_name = node.input
        scale, zero = (numpy_helper.to_array(tensors[name]) for name in (scale_name, zero_name))
        if source in tensors and scale.size > 1:
            reach = np.abs(numpy_helper.to_array(tensors[source])).reshape(len(scale), -1).max(1)
        else:
            reach = scale * np.maximum(zero, 255 - zero.astype(int))
        tensors[scale_name].CopyFrom(
            numpy_helper.from_array(np.asarray(np.maximum(reach, 1e-8) / 127, np.float32), scale_name)
        )
        tensors[zero_name].CopyFrom(numpy_helper.from_array(np.zeros(zero.shape, np.int8), zero_name))
        done.add(scale_name)
    del graph.value_info[:]


def _to_half(proto: onnx.ModelProto) -> onnx.ModelProto:
    """Convolutions and matrix products in FP16, with casts where they meet the rest. Inputs and outputs stay FP32."""
    graph = (proto := onnx.shape_inference.infer_shapes(proto)).graph
    constants = {tensor.name: tensor for tensor in graph.initializer if tensor.data_type == TensorProto.FLOAT}
    typed = (*graph.input, *graph.value_info, *graph.output)
    floats = constants.keys() | {value.name for value in typed if value.type.tensor_type.elem_type == TensorProto.FLOAT}
    forms = {name: {False: name} for name in floats}  # each tensor's name as FP16 (True) and as FP32 (False)
    nodes: list[onnx.NodeProto] = []

    def form(name: str, half: bool) -> str:
        if half not in forms[name]:
            new = forms[name][half] = f"{name}.fp16" if half else name
            if name in constants:
                graph.initializer.append(
                    numpy_helper.from_array(numpy_helper.to_array(constants[name]).astype(np.float16), new)
                )
            else:
                nodes.append(
                    helper.make_node(
                        "Cast", [forms[name][not half]], [new], to=TensorProto.FLOAT16 if half else TensorProto.FLOAT
                    )
                )
        return forms[name][half]

    for node in graph.node:
        data = [n for n, name in enumerate(node.input) if name in floats and not (node.op_type == "Resize" and n)]
        computed = [node.input[n] for n in data if node.input[n] not in constants]
        is_fed_half = bool(computed) and all(next(iter(forms[name])) for name in computed)
        half = node.op_type in _HEAVY or (node.op_type in _NEUTRAL and is_fed_half)
        for n in data:
            node.input[n] = form(node.input[n], half)
        for n, name in enumerate(node.output):
            if half and name in floats:
                node.output[n] = f"{name}.fp16"
                forms[name] = {True: node.output[n]}
        nodes.append(node)
    for output in graph.output:
        if output.name in floats:
            form(output.name, half=False)
    set_nodes(graph, nodes)
    del graph.value_info[:]
    return proto


def set_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    rebuilt = onnx.GraphProto(node=nodes)
    del graph.node[:]
    graph.node.extend(rebuilt.node)


def drop_unused(graph: onnx.GraphProto) -> None:
    used = {name for node in graph.node for name in (*node.input, *node.output)}
    for parts in (graph.initializer, graph.value_info):
        for index in reversed(range(len(parts))):
            if parts[index].name not in used:
                del parts[index]
