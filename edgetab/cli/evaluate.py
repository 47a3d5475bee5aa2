"""Scores a model on labelled tables: TEDS, S-TEDS, GriTS-Top, cell adjacency F1, exact matches and wrong cells."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from edgetab.cli.console import show_line
from edgetab.cli.options import add_model_options, open_recognizer, positive
from edgetab.cli.output import Output
from edgetab.cli.verbose import add_verbose_option, showing_log
from edgetab.errors import needs_extra
from edgetab.tools.anonymise import METHODS
from edgetab.tools.labels import read_labels


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("edgetab evaluate", description=__doc__)
    parser.add_argument(
        "labels", type=Path, help="a folder, zip or file: PubTabNet JSONL, PubTables-1M XML, or edgetab's JSON"
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="also write a page with the worst tables drawn"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="let --report replace a file that edgetab did not write"
    )
    parser.add_argument("--canonical", action="store_true", help="the labels merge blank cells as PubTables-1M does")
    parser.add_argument("--anonymise", choices=METHODS, help="make the text unreadable first, and score the structure")
    parser.add_argument("--limit", type=positive, metavar="N", help="score only N tables, evenly spread")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_model_options(parser)
    add_verbose_option(parser)
    args = parser.parse_args(argv)
    with needs_extra("evaluate", "Evaluation"):
        from edgetab.tools import report
        from edgetab.tools.evaluation import evaluate_table, figures

    labels = [replace(label, canonical=label.canonical or args.canonical) for label in read_labels(args.labels)]
    labels = labels[:: max(len(labels) // (args.limit or len(labels)), 1)][: args.limit]
    if output := args.report and Output(args.report.parent, args.overwrite):
        output.check(args.report)
    with showing_log(args.verbose):
        recognizer = open_recognizer(args, args.threads)
        progress = tqdm(labels, disable=args.verbose or None, leave=False)
        records = [evaluate_table(recognizer, label, not args.no_text, args.anonymise) for label in progress]
    for record in (failed := [record for record in records if record.error]):
        print(f"edgetab: {record.label.name} scores 0. {record.error}", file=sys.stderr)
    summary = figures(records)
    show_line(
        json.dumps(summary)
        if args.json
        else "\n".join(f"{report.TITLES[name]:45} {value:g}" for name, value in summary.items())
    )
    if output:
        output.write(args.report, report.render(str(args.labels), records).encode())
    return int(bool(failed))
