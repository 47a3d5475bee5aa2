"""Calibrates an ONNX model file to INT8. It is refused if it costs more than 0.2 S-TEDS points (TableMASTER: 0.3)."""

import argparse
from pathlib import Path

from edgetab.cli.options import positive
from edgetab.errors import exits_on_error
from edgetab.runtime.modelfile import ModelFile
from edgetab.tools.calibration.quantise import quantise
from edgetab.tools.calibration.runs import read_examples


def add_calibration_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("INT8")
    group.add_argument(
        "--calibration", type=Path, nargs="+", metavar="FOLDER",
        help="your pictures, with or without labels (default: rendered tables)",
    )  # fmt: skip
    group.add_argument("--count", type=positive, default=600, help="how many pictures to use")
    group.add_argument("--allowed-loss", type=float, metavar="POINTS", help="another limit for the accuracy gate")


def calibrate(model: ModelFile, args: argparse.Namespace) -> ModelFile:
    if args.calibration:
        examples = read_examples(args.calibration, args.count)
    else:
        from calibration.rendered import rendered_examples  # only this needs the training code

        examples = rendered_examples(model.family, args.count)
    result = quantise(model, examples, args.allowed_loss)
    print(
        "INT8 costs {family} {points_lost} points on {pictures} pictures.".format(
            family=model.family, **result.source["int8"]
        )
    )
    return result


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model file, or the name of a bundled model")
    parser.add_argument("-o", "--out", type=Path, help="default: the model's name, with -int8.edgetab")
    add_calibration_options(parser)
    args = parser.parse_args(argv)
    out = args.out or Path(f"{Path(args.model).stem}-int8.edgetab")
    calibrate(ModelFile.open(args.model), args).save(out)
    print(f"Wrote {out}.")


if __name__ == "__main__":
    main()
