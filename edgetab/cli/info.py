"""Shows the back ends that work here, why the others do not, the CPU's features and the models."""

import argparse
import platform
from collections.abc import Sequence
from importlib import import_module

from edgetab import __version__, runtime
from edgetab.cli.console import show_line
from edgetab.errors import EdgetabError
from edgetab.runtime.modelfile import BUNDLED, ModelFile

_FEATURES = ("AVX2", "FMA3", "AVX512F", "AVX512VNNI", "AVX512BF16", "AVX512FP16", "NEON", "ASIMDDP")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("edgetab info", description=__doc__)
    parser.add_argument("models", nargs="*", help="model files to describe, instead of the bundled ones")
    args = parser.parse_args(argv)
    features = import_module("numpy._core._multiarray_umath").__cpu_features__
    show_line(f"edgetab {__version__} on Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    show_line(
        f"CPU: {runtime.usable_cores()} usable cores; {', '.join(name for name in _FEATURES if features.get(name))}"
    )
    show_line("Back ends:")
    for name in runtime.NAMES:
        show_line(f"  {name:12} {_status(name)}")
    show_line("Models:")
    for name in args.models or sorted(path.stem for path in BUNDLED.glob("*.edgetab")):
        model = ModelFile.open(name)
        size = sum(len(data) for files in model.graphs.values() for data in files.values())
        built_for = "".join(f", {value}" for value in model.source.get("tensorrt", {}).values())
        show_line(f"  {name:12} {model.family}, {model.runtime}, {model.precision}, {size / 1e6:.1f} MB{built_for}")
    return 0


def _status(name: str) -> str:
    try:
        return f"ready: {runtime.choose_backend('onnx', name).description}"
    except EdgetabError as error:
        return f"unavailable: {error}"
