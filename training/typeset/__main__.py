"""python -m training.typeset OUT --pages N"""

import argparse
import logging
from pathlib import Path

import cv2

from edgetab.errors import EdgetabError
from training.render.content import Corpus
from training.typeset.run import Recipe, typeset


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.typeset", description="Typeset labelled pages to train on.")
    parser.add_argument("out", type=Path, help="the folder to fill; pages that it already holds are kept")
    parser.add_argument("--pages", type=int, required=True, help="how many pages it should hold")
    parser.add_argument("--corpus", type=Path, help="a folder of real tables' text; without it, all text is invented")
    parser.add_argument("--words", type=Path, help="a folder of word lists, named like en.txt and zh_Hans.txt")
    parser.add_argument("--seed", type=int, default=Recipe.seed, help="another seed gives other pages")
    parser.add_argument(
        "--office-share",
        type=float,
        default=Recipe.office_share,
        help="of the pages, drawn by LibreOffice (%(default)s)",
    )
    options = parser.parse_args(arguments)
    if options.pages < 1 or not 0 <= options.office_share <= 1:
        parser.error("--pages must be at least 1, and --office-share from 0 to 1")
    if options.words and not any(options.words.glob("*.txt")):
        parser.error(f"{options.words} holds no word list, such as en.txt")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    cv2.setNumThreads(1)
    try:
        corpus = options.corpus and Corpus(options.corpus)
        typeset(options.out, options.pages, Recipe(options.seed, corpus, options.words, options.office_share))
    except EdgetabError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
