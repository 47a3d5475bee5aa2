"""Rebuilds the models in edgetab/models from the checkpoints in training/checkpoints."""

import argparse
from dataclasses import replace

import numpy as np
import onnx
from onnx import numpy_helper

from calibration.quantise import add_calibration_options, calibrate
from edgetab.errors import exits_on_error
from edgetab.networks.registry import job_of
from edgetab.runtime import modelfile
from export.to_onnx import to_onnx
from training import checkpoint

# FastTab first, since the others are judged behind it.
NAMES = ("fasttab", "quickread", "wideread", "fullread", "tablemaster", "page")


def _rounded(model: modelfile.ModelFile) -> modelfile.ModelFile:
    """Weights keep only bfloat16's bits, so that the wheel compresses them to under half."""
    graphs = {}
    for name, files in model.graphs.items():
        proto = onnx.load_from_string(files["onnx"])
        weights = {node.input[1] for node in proto.graph.node if node.op_type in ("Conv", "Gemm", "MatMul")}
        for tensor in proto.graph.initializer:
            if tensor.name in weights:
                tensor.raw_data = ((numpy_helper.to_array(tensor).view(np.uint32) + 0x8000) & 0xFFFF0000).tobytes()
        graphs[name] = {"onnx": proto.SerializeToString()}
    return replace(model, graphs=graphs)


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    add_calibration_options(parser)
    args = parser.parse_args(argv)
    for name in args.only:
        model = calibrate(_rounded(to_onnx(checkpoint.BUNDLED / f"{name}.safetensors")), args)
        model.save(modelfile.BUNDLED / f"{job_of(name)}.edgetab")


if __name__ == "__main__":
    main()
