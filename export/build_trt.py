"""Builds a TensorRT engine. It is the same as `edgetab build-engine`, which needs only the wheel."""

import sys

from edgetab.cli import main

if __name__ == "__main__":
    sys.exit(main(["build-engine", *sys.argv[1:]]))
