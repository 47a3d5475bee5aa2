"""Builds TensorRT plans from ONNX graphs. Precision lives in the graphs, so no builder flag sets it."""

import sys
from dataclasses import replace

from edgetab.errors import EdgetabError, needs_extra
from edgetab.runtime.modelfile import ModelFile, ShapeRange
from edgetab.runtime.tensorrt.cuda import current, open_driver
from edgetab.runtime.tensorrt.library import Library, load_library

ANY_GPU = "any RTX GPU"  # from the 30 series on
_TURING = "(7.5)"  # the 20 series, which needs an engine of its own


def build_engine(model: ModelFile, precision: str = "fp16") -> ModelFile:
    library = load_library()
    with needs_extra("tensorrt", "Building an engine"):
        from edgetab.runtime.precision import with_precision

    typed = with_precision(model, precision)

    def build_all() -> dict[str, dict[str, bytes]]:
        return {
            name: {"plan": _build_plan(library, name, files["onnx"], model.shapes[name])}
            for name, files in typed.graphs.items()
        }

    if library.is_rtx:  # it builds with no GPU, and finishes the engine on the one that runs it
        graphs = build_all()
    else:
        with current(library.driver()):
            graphs = build_all()
    return replace(typed, runtime="tensorrt", graphs=graphs, source=typed.source | {"tensorrt": target(library)})


def target(library: Library) -> dict[str, str]:
    """What a plan built here is tied to."""
    if library.is_rtx:
        return {
            "library": library.name,
            "gpu": f"a Turing GPU {_TURING}" if _has_turing() else ANY_GPU,
            "platform": "any",
        }
    return {"library": library.name, "gpu": open_driver().gpu, "platform": sys.platform}


def _has_turing() -> bool:
    try:
        return open_driver().gpu.endswith(_TURING)
    except EdgetabError:  # TensorRT-RTX builds with no GPU
        return False


def limit_tiles(model: ModelFile, height: int, width: int) -> ModelFile:
    """FastTab with another largest tile, in pixels once the text is scaled. Larger pictures are read in tiles."""
    if model.family != "fasttab" or min(height, width) < 128 or height % 64 or width % 64:
        raise EdgetabError("--max-size is for FastTab, and takes multiples of 64 from 128 up.")
    ys, xs = height // 8, width // 8
    largest = {
        "patches": {1: 2 * ys, 2: 2 * xs},
        "features": {1: ys, 2: xs},
        "row_tokens": {1: ys},
        "col_tokens": {1: xs},
        "y_pool": {2: 2 * ys, 3: ys},
        "x_pool": {2: xs, 3: xs},
    }

    def limited(name: str, shapes: ShapeRange) -> ShapeRange:
        most = [largest[name].get(axis, size) for axis, size in enumerate(shapes[2])]
        return [shapes[0], list(map(min, shapes[1], most)), most]

    return replace(
        model, shapes={g: {name: limited(name, s) for name, s in inputs.items()} for g, inputs in model.shapes.items()}
    )


def _build_plan(library: Library, name: str, graph: bytes, shapes: dict[str, ShapeRange]) -> bytes:
    trt = library.api
    builder = trt.Builder(library.logger)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, library.logger)
    if not parser.parse(graph):
        errors = "; ".join(parser.get_error(n).desc() for n in range(parser.num_errors))
        raise EdgetabError(f"{library.name} cannot read the graph {name!r}: {errors}. Try a newer TensorRT.")
    config, profile = builder.create_builder_config(), builder.create_optimization_profile()
    config.clear_flag(trt.BuilderFlag.TF32)  # what the graph keeps in FP32 must be FP32
    if not library.is_rtx:  # or the plan would suit only this very model of GPU
        config.hardware_compatibility_level = trt.HardwareCompatibilityLevel.SAME_COMPUTE_CAPABILITY
    elif _has_turing():
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM75, 0)
    for tensor, (least, usual, most) in shapes.items():
        profile.set_shape(tensor, least, usual, most)
    config.add_optimization_profile(profile)
    if (plan := builder.build_serialized_network(network, config)) is None:
        raise library.failure(f"build the graph {name!r}", "Try another precision, or a newer TensorRT.")
    return bytes(plan)
