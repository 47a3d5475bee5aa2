"""python -m training.rebuild DATA"""

import argparse
import logging
import math
import sys
from pathlib import Path

import cv2

from edgetab import EdgetabError
from training.harvest.__main__ import add_exclude_option
from training.harvest.agreement import Jury
from training.harvest.exclusion import Reserved
from training.rebuild.catalogue import SOURCES, TUCD, TUCD_WEIGHT
from training.rebuild.checkout import checkout
from training.rebuild.real import PdfSteps, Steps, take_turns, tucd_steps
from training.rebuild.store import Store

logger = logging.getLogger("training.rebuild")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m training.rebuild", description="Rebuild the training data.")
    parser.add_argument("data", type=Path, help="gets real/, held_out/, typeset/, words/ and sources/")
    add_exclude_option(parser)
    names = sorted({"tucd", *(source.name for source in SOURCES)})
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="SOURCE", help=", ".join(names))
    parser.add_argument("--minutes", type=float, default=math.inf, help="of CPU time to spend on real data")
    parser.add_argument("--no-models", action="store_true", help="make no model-labelled pages")
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    cv2.setNumThreads(1)
    try:
        with Store(options.data) as store:
            ended = take_turns(_jobs(options, store), 60 * options.minutes)
    except (EdgetabError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print("The data is complete." if ended else "Stopped early. The same command goes on from here.")
    return 0


def _jobs(options: argparse.Namespace, store: Store) -> list[tuple[Steps, float]]:
    sources, reserved, jury = options.data / "sources", Reserved(options.exclude), None if options.no_models else Jury()
    jobs = [
        (PdfSteps(source, store, reserved, jury).over(checkout(source.repository, sources)), float(source.pages))
        for source in SOURCES
        if source.name in options.only
    ]
    return jobs + ([(tucd_steps(checkout(TUCD, sources), store), TUCD_WEIGHT)] if "tucd" in options.only else [])


if __name__ == "__main__":
    sys.exit(main())
