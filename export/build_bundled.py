"""Rebuilds the models in edgetab/models from the checkpoints in training/checkpoints."""

import argparse

from calibration.quantise import add_calibration_options, calibrate
from edgetab.errors import exits_on_error
from edgetab.networks.registry import job_of
from edgetab.runtime import modelfile
from export.to_onnx import to_onnx
from training import checkpoint

NAMES = ("fasttab", "quickread", "tablemaster", "page")  # FastTab first, since the others are judged behind it


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    add_calibration_options(parser)
    args = parser.parse_args(argv)
    for name in args.only:
        model = calibrate(to_onnx(checkpoint.BUNDLED / f"{name}.safetensors"), args)
        model.save(modelfile.BUNDLED / f"{job_of(name)}.edgetab")


if __name__ == "__main__":
    main()
