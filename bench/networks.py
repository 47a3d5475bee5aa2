"""Each network's time at its usual shape, beside the least that its arithmetic could take on this CPU."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.harness import Bench, median_ms
from edgetab.core.types import Array
from edgetab.runtime import choose_backend
from edgetab.runtime.modelfile import BUNDLED, ModelFile
from edgetab.runtime.pool import SessionPool

_SIDE = 768


def networks(bench: Bench) -> None:
    backend, rates, rows = choose_backend("onnx", threads=1), _peak_rates(), {}
    for path in sorted(BUNDLED.glob("*.edgetab")):
        model = ModelFile.open(path)
        for graph, files in model.graphs.items():
            proto = onnx.load_from_string(files["onnx"])
            kinds = {
                port.name: helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
                for port in proto.graph.input
            }
            feed = {name: np.ones(usual, kinds[name]) for name, (_, usual, _) in model.shapes[graph].items()}
            with SessionPool(model, backend, (graph,)).acquire() as sessions:
                took = median_ms(lambda s=sessions, g=graph, f=feed: s.run(g, **f), 15)  # type: ignore[misc]
            counts = _multiply_adds(proto, feed)
            limit = sum(count / rates[kind] for kind, count in counts.items())
            rows[f"{path.stem}, {graph}"] = {
                "input": " x ".join(map(str, next(iter(feed.values())).shape[1:])),
                **{f"{kind} M multiply-adds": round(count / 1e6) for kind, count in counts.items()},
                "limit ms": limit,
                "ms": took,
            }
    peaks = " and ".join(f"{rate / 1e6:.0f} G in {kind}" for kind, rate in rates.items())
    bench.report(f"Networks on one thread, which multiplies and adds {peaks} a second", rows)


def _peak_rates() -> dict[str, float]:
    """Multiply-adds a millisecond, in one large matrix product."""
    rates = {}
    for kind, operator, data, weights, result in (
        ("INT8", "MatMulInteger", np.uint8, np.int8, onnx.TensorProto.INT32),
        ("FP32", "MatMul", np.float32, np.float32, onnx.TensorProto.FLOAT),
    ):
        x = np.ones((_SIDE, _SIDE), data)
        ports = (
            [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)],
            [helper.make_tensor_value_info("y", result, x.shape)],
        )
        graph = helper.make_graph(
            [helper.make_node(operator, ["x", "w"], ["y"])],
            "peak",
            *ports,
            [numpy_helper.from_array(x.astype(weights), "w")],
        )
        proto = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
        model = ModelFile("peak", "onnx", kind, {}, {}, {"peak": {"onnx": proto.SerializeToString()}})
        with SessionPool(model, choose_backend("onnx", threads=1), ("peak",)).acquire() as sessions:
            rates[kind] = _SIDE**3 / median_ms(lambda s=sessions, x=x: s.run("peak", x=x), 21)  # type: ignore[misc]
    return rates


def _multiply_adds(proto: onnx.ModelProto, feed: dict[str, Array]) -> dict[str, float]:
    """Runs the graph with every product's operands as outputs, to learn their shapes."""
    import onnxruntime

    products = [node for node in proto.graph.node if node.op_type in ("Conv", "MatMul", "Gemm")]
    dequantised = {node.output[0] for node in proto.graph.node if node.op_type == "DequantizeLinear"}
    names = list({name for node in products for name in (node.input[1], node.output[0])})
    proto.graph.output.extend(
        onnx.ValueInfoProto(name=name) for name in set(names) - {port.name for port in proto.graph.output}
    )
    session = onnxruntime.InferenceSession(proto.SerializeToString())
    states = {port.name: np.zeros(port.shape, np.float32) for port in session.get_inputs() if port.name not in feed}
    values, counts = dict(zip(names, session.run(names, feed | states), strict=True)), {"INT8": 0.0, "FP32": 0.0}
    for node in products:
        weights, result = values[node.input[1]], values[node.output[0]]
        depth = weights.shape[-2] if node.op_type == "MatMul" else weights.size / result.shape[1]
        counts["INT8" if node.input[1] in dequantised else "FP32"] += depth * result.size
    return counts
