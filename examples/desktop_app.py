"""A desktop app for checking and correcting tables. docs/desktop.md is its manual.

pip install PySide6-Essentials
python examples/desktop_app.py [FILE]
"""

import argparse
import sys
from functools import cache, partial
from pathlib import Path

from desktop.window import Window
from PySide6 import QtWidgets

import edgetab


def main() -> int:
    application = QtWidgets.QApplication(sys.argv)
    parser = argparse.ArgumentParser(description="Check and correct the tables in a picture or a PDF.")
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--camera", metavar="SOURCE", help="start with this camera: its number, or a video file")
    parser.add_argument("--model", default="fasttab", help="fasttab, tablemaster or a model file")
    parser.add_argument("--threads", type=int, help="for each network")
    args = parser.parse_args(application.arguments()[1:])
    window = Window(cache(partial(edgetab.Recognizer, args.model, threads=args.threads)))
    window.show()
    if args.file:
        window.open(args.file)
    if args.camera:
        window.camera.source = int(args.camera) if args.camera.isdecimal() else args.camera
        window.camera.start()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
