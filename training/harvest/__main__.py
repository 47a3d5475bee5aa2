"""python -m training.harvest PDFS OUT"""

import argparse
import logging
import sys
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from edgetab import EdgetabError
from training.dataset import DatasetWriter
from training.harvest.agreement import Jury
from training.harvest.documents import Document, Quota, UnreadablePdf
from training.harvest.exclusion import Reserved
from training.harvest.pdfs import find_pdfs


def add_exclude_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="leave out copies of the PDFs and labelled tables in this folder; may be repeated",
    )


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m training.harvest", description="Take training labels from PDFs.")
    parser.add_argument("pdfs", type=Path, help="a PDF, or a folder of them at any depth")
    parser.add_argument("out", type=Path, help="gets pages/ and tables/; pages that are there already are kept")
    add_exclude_option(parser)
    parser.add_argument("--pages", type=int, default=sys.maxsize, metavar="N", help="at most N of each kind a document")
    parser.add_argument("--models", action="store_true", help="label scans and unruled pages where two models agree")
    parser.add_argument("-v", "--verbose", action="store_true", help="say why each grid was left out")
    options = parser.parse_args(arguments)
    if options.pages < 1:
        parser.error("--pages must be at least 1")
    if not (paths := find_pdfs(options.pdfs)):
        parser.error(f"there is no PDF at {options.pdfs}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("training.harvest").setLevel(logging.DEBUG if options.verbose else logging.WARNING)
    try:
        quota = Quota(options.pages, options.pages if options.models else 0, options.pages)
        counts = _harvest(paths, options.out, quota, Reserved(options.exclude))
    except (EdgetabError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print("Added {pages} pages, {tables} tables and {lines} lines of text.".format_map(counts))
    return int(counts["unreadable"] == len(paths))


def _harvest(paths: list[Path], out: Path, quota: Quota, reserved: Reserved) -> Counter[str]:
    counts, jury = Counter[str](), Jury()
    with DatasetWriter(out) as writer:
        for path in tqdm(paths, unit="PDF", disable=None):
            try:
                with Document(path) as document:
                    if reserved.holds(document.data, document.texts):
                        tqdm.write(f"Left out {path}: it is a copy of an excluded document.", sys.stderr)
                        continue
                    for name, page in document.harvest(path.resolve().parent.name, quota, jury):
                        if name not in writer.names:
                            writer.add(name, page.grey, page.label, page.grids)
                            lines = sum(line.text is not None for line in page.label.lines or [])
                            counts.update(pages=1, tables=len(page.grids), lines=lines)
            except UnreadablePdf as error:
                tqdm.write(str(error), sys.stderr)
                counts["unreadable"] += 1
    return counts


if __name__ == "__main__":
    sys.exit(main())
