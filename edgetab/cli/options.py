"""Options that several commands share."""

import argparse

from edgetab import runtime
from edgetab.recognizer import Recognizer


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected numbers parted by commas, not {text!r}") from None


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models")
    group.add_argument(
        "--model", default="fasttab", metavar="M", help="fasttab (default), tablemaster, or a model file"
    )
    group.add_argument("--backend", choices=runtime.NAMES, help="default: the best installed CPU runtime")
    group.add_argument("--threads", type=positive, metavar="N", help="cores to use (default: all)")
    group.add_argument("--ocr-model", metavar="FILE", help="a PP-OCR recognition model (.onnx) for another script")
    group.add_argument("--detector", metavar="FILE", help="a table detector's model file")
    group.add_argument("--no-text", action="store_true", help="find the structure only")


def open_recognizer(args: argparse.Namespace, threads: int | None) -> Recognizer:
    return Recognizer(
        args.model, backend=args.backend, threads=threads, ocr_model=args.ocr_model, detector=args.detector
    )
