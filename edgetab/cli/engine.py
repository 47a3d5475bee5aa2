"""Builds a TensorRT engine. It is tied to this TensorRT version and, except with TensorRT-RTX, to this kind of GPU."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from edgetab.cli.console import show_line
from edgetab.cli.options import positive
from edgetab.cli.output import Output
from edgetab.errors import needs_extra
from edgetab.runtime.modelfile import ENGINE_SUFFIX, ModelFile
from edgetab.runtime.tensorrt.building import build_engine, limit_tiles
from edgetab.runtime.tensorrt.library import load_library

CALIBRATION_PICTURES = 300


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("edgetab build-engine", description=__doc__)
    parser.add_argument("--model", default="fasttab", help="fasttab (default), tablemaster, or an ONNX model file")
    parser.add_argument("-o", "--out", type=Path, help="default: fasttab.engine or tablemaster.engine")
    parser.add_argument("--precision", choices=["fp32", "fp16", "int8"], default="fp16")
    parser.add_argument(
        "--calibration", type=Path, metavar="FOLDER", help="your pictures, for INT8's ranges (default: the model's own)"
    )
    parser.add_argument(
        "--max-size", type=positive, nargs=2, metavar=("HEIGHT", "WIDTH"),
        help="FastTab's largest tile, with text scaled to 8 px (default: 1280 2048); larger tables are read in tiles",
    )  # fmt: skip
    parser.add_argument("--overwrite", action="store_true", help="replace a file that edgetab did not write")
    args = parser.parse_args(argv)
    if args.calibration and args.precision != "int8":
        parser.error("--calibration goes with --precision int8")
    if args.out and args.out.suffix.lower() != ENGINE_SUFFIX:
        parser.error(f"--out must end in {ENGINE_SUFFIX}, since an engine is loaded from no other file")
    library, model = load_library(), ModelFile.open(args.model)
    out = args.out or Path(f"{model.family}.engine")
    (output := Output(out.parent, args.overwrite)).check(out)
    if args.calibration:
        with needs_extra("convert", "Calibration"):
            from edgetab.tools.calibration.quantise import quantise
            from edgetab.tools.calibration.runs import read_examples

        model = quantise(model, read_examples([args.calibration], CALIBRATION_PICTURES))
    engine = build_engine(limit_tiles(model, *args.max_size) if args.max_size else model, args.precision)
    output.write(out, engine.to_bytes())
    show_line(f"Wrote {out}: {model.family} in {args.precision}, for {library.name}.")
    return 0
