"""python -m training.rebuild DATA"""

import argparse
import logging
import math
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2

from edgetab import EdgetabError
from training.harvest.__main__ import add_exclude_option
from training.harvest.agreement import Jury
from training.harvest.exclusion import Reserved
from training.readers.handprint import write_sheets
from training.rebuild.catalogue import HANDPRINT_SHEETS, MNIST, SOURCES, TUCD, TUCD_WEIGHT
from training.rebuild.checkout import checkout
from training.rebuild.real import Job, PdfSteps, take_turns, tucd_steps
from training.rebuild.store import Store
from training.typeset.wordlists import make_word_lists, source_files

logger = logging.getLogger("training.rebuild")

_SUBSET_MINUTES, _SUBSET_TYPESET_PAGES = 7, 1000  # made first, so that training can start


def main(arguments: list[str] | None = None) -> int:
    options = _parse(arguments)
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    cv2.setNumThreads(1)
    try:
        with Store(options.data) as store:
            jobs, n_missing = _real_jobs(options, store)
            first_minutes = min(_SUBSET_MINUTES, options.minutes)
            jobs = take_turns(jobs, 60 * first_minutes)
            _typeset(options, min(_SUBSET_TYPESET_PAGES, options.typeset_pages))
            if "handprint" in options.only:
                digits = checkout(MNIST, options.data / "sources", ["/train/"], options.host) / "train"
                write_sheets(digits, options.data / "handprint", HANDPRINT_SHEETS)
            logger.info("There is enough in %s to start training.", options.data)
            jobs = take_turns(jobs, 60 * (options.minutes - first_minutes))
            if options.typeset_pages > _SUBSET_TYPESET_PAGES:
                _typeset(options, options.typeset_pages)
    except (EdgetabError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print("Some data is still to be made. The same command goes on from here." if jobs or n_missing else "All done.")
    return int(n_missing > 0)


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training.rebuild", description="Rebuild the training data.")
    parser.add_argument("data", type=Path, help="gets real/, held_out/, typeset/, handprint/, words/ and sources/")
    add_exclude_option(parser)
    names = sorted({"tucd", "handprint", *(source.name for source in SOURCES)})
    parser.add_argument("--only", nargs="*", choices=names, default=names, metavar="SOURCE", help=", ".join(names))
    parser.add_argument("--minutes", type=float, default=math.inf, help="the most CPU time to spend on real data")
    parser.add_argument("--no-models", action="store_true", help="make no model-labelled pages")
    parser.add_argument("--typeset-pages", type=int, default=20_000, metavar="N", help="(%(default)s)")
    parser.add_argument("--corpus", type=Path, help="a folder of real tables' text, for the typeset pages")
    parser.add_argument("--host", default="https://github.com", help="where to clone from (%(default)s)")
    return parser.parse_args(arguments)


def _real_jobs(options: argparse.Namespace, store: Store) -> tuple[list[Job], int]:
    """And the number of sources that could not be had, which cost only their own data."""
    reserved, jury = Reserved(options.exclude), None if options.no_models else Jury()
    plans = [
        (source.repository, ["*.[pP][dD][fF]"], PdfSteps(source, store, reserved, jury).over, float(source.pages))
        for source in SOURCES
        if source.name in options.only
    ]
    if "tucd" in options.only:
        plans.append((TUCD, ["/images/", "/cell_xml/"], partial(tucd_steps, store=store), TUCD_WEIGHT))
    jobs = []
    for repository, patterns, steps, weight in plans:
        try:
            jobs.append(Job(steps(checkout(repository, options.data / "sources", patterns, options.host)), weight))
        except EdgetabError as error:
            logger.warning("%s", error)
    return jobs, len(plans) - len(jobs)


def _typeset(options: argparse.Namespace, n_pages: int) -> None:
    if n_pages < 1:
        return
    if not (words := options.data / "words").is_dir():
        langdata, frequency_words, pythainlp = (
            checkout(repository, options.data / "sources", files, options.host)
            for repository, files in source_files().items()
        )
        unfinished = words.with_suffix(".partial")
        make_word_lists(unfinished, langdata=langdata, frequency_words=frequency_words, pythainlp=pythainlp)
        unfinished.rename(words)
    command = [sys.executable, "-m", "training.typeset", options.data / "typeset", f"--pages={n_pages}"]
    if subprocess.call([*command, f"--words={words}", *([f"--corpus={options.corpus}"] if options.corpus else [])]):
        raise EdgetabError("Typesetting failed, for the reason above. --typeset-pages 0 leaves it out.")


if __name__ == "__main__":
    sys.exit(main())
