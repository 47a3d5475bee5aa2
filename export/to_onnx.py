"""Turns a checkpoint into an ONNX model file, and checks it against PyTorch on sizes that it was not traced with."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from calibration.quantise import add_calibration_options, calibrate
from edgetab.errors import exits_on_error
from edgetab.runtime.modelfile import ModelFile
from edgetab.runtime.precision import PRECISIONS, with_precision
from export import fasttab, importers, page, ppocr, quickread, readers, tablemaster
from training.checkpoint import BUNDLED, load_checkpoint

_EXPORTERS: dict[str, Callable[[Any, Path], ModelFile]] = {
    "FastTab": fasttab.export,
    "PaperFastTab": fasttab.export,
    "TableMaster": tablemaster.export,
    "PageNet": page.export,
    "QuickRead": quickread.export,
    "WideRead": readers.export,
    "FullRead": readers.export,
}


def to_onnx(checkpoint: Path, dictionary: Path | None = None) -> ModelFile:
    if checkpoint.suffix == ".onnx":
        return ppocr.export(checkpoint)
    is_official = checkpoint.suffix in importers.SUFFIXES
    network = importers.import_tablemaster(checkpoint, dictionary) if is_official else load_checkpoint(checkpoint)
    return _EXPORTERS[type(network).__name__](network, checkpoint)


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checkpoint", type=Path, nargs="?", default=BUNDLED / "fasttab.safetensors",
        help="edgetab's .safetensors, TableMASTER's .pdparams or .pth, or a PP-OCR .onnx (default: FastTab)",
    )  # fmt: skip
    parser.add_argument("-o", "--out", type=Path, help="default: the checkpoint's name, with .edgetab")
    parser.add_argument("--precision", choices=PRECISIONS, default="fp32")
    parser.add_argument("--dictionary", type=Path, help="the tokens of a TableMASTER with its own, one a line")
    add_calibration_options(parser)
    args = parser.parse_args(argv)
    model, out = to_onnx(args.checkpoint, args.dictionary), args.out or Path(f"{args.checkpoint.stem}.edgetab")
    if args.precision != "fp32":
        model = calibrate(model, args) if args.precision == "int8" else with_precision(model, "fp16")
    model.save(out)
    print(f"Wrote {out}: {model.family} in {model.precision}.")


if __name__ == "__main__":
    main()
