"""Times and scores every feature, beside its peers. Run it on an idle machine; docs/benchmarks.md has the method."""

import argparse
import json
from pathlib import Path

from bench import (
    camera,
    captions,
    command,
    documents,
    endurance,
    finetuning,
    gpu,
    networks,
    pages,
    review,
    scripts,
    sizes,
    structure,
    studies,
    tablemaster,
    text,
)
from bench.harness import Bench, Unavailable
from edgetab.errors import exits_on_error

SUITES = {
    suite.__name__: suite
    for suite in (
        structure.structure, structure.precisions, text.text, tablemaster.narrow, tablemaster.published,
        pages.detection, pages.pdfs, pages.straightening, sizes.sizes, command.start, command.folder,
        networks.networks, studies.anonymised, studies.recursion, finetuning.finetuning, gpu.gpu,
        documents.documents, documents.pictures, documents.agreement, review.review, captions.captions, camera.camera,
        endurance.endurance, scripts.scripts,
    )
}  # fmt: skip


@exits_on_error
def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(SUITES)}")
    parser.add_argument("--tables", type=Path, help="a folder of labelled tables, or of such folders")
    parser.add_argument("--documents", type=Path, metavar="FOLDER", help="a folder of sets of labelled documents")
    parser.add_argument("--scans", type=Path, metavar="FOLDER", help="labelled scans, for pictures and review")
    parser.add_argument("--words", type=Path, metavar="FOLDER", help="word lists, for the scripts suite")
    parser.add_argument(
        "--peers", type=Path, metavar="PYTHON", help="the interpreter that has bench/peers/requirements.txt"
    )
    parser.add_argument("--share", type=float, default=1.0, help="use only this share of each suite's inputs")
    parser.add_argument("--json", type=Path, help="add the figures to this file")
    args = parser.parse_args(argv)
    if unknown := set(args.suites) - SUITES.keys():
        parser.error(f"there is no suite {unknown.pop()}")
    bench = Bench(args.tables, args.peers, args.share, args.documents, args.scans, args.words)
    for name in args.suites or SUITES:
        try:
            SUITES[name](bench)
        except Unavailable as cause:
            print(f"\nSkipped {name}: {cause}")
        if args.json:
            args.json.write_text(
                json.dumps((json.loads(args.json.read_text()) if args.json.exists() else {}) | bench.results)
            )


if __name__ == "__main__":
    main()
