"""Turns an ONNX model file into one that holds OpenVINO IR, and checks it against the original."""

import argparse
from pathlib import Path

from edgetab.errors import exits_on_error
from edgetab.runtime.modelfile import ModelFile
from edgetab.tools.to_openvino import to_openvino


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="fasttab", help="fasttab (default), tablemaster, or a model file")
    parser.add_argument("-o", "--out", type=Path, help="default: the model's name, with -openvino.edgetab")
    args = parser.parse_args(argv)
    model, out = to_openvino(ModelFile.open(args.model)), args.out or Path(f"{Path(args.model).stem}-openvino.edgetab")
    model.save(out)
    print(f"Wrote {out}: {model.family} in {model.precision}, as OpenVINO IR.")


if __name__ == "__main__":
    main()
