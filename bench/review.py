"""How well `needs_review` tells wrong tables from flawless ones."""

from collections import Counter
from pathlib import Path

from bench import scorers
from bench.documents import labelled, read_tables
from bench.harness import Bench, Unavailable, goal
from edgetab import Recognizer

FOLDERS = ("odl_bench", "cases/layout", "cases/reading")
WRONG_F1 = 0.95


def review(bench: Bench) -> None:
    if bench.documents is None:
        raise Unavailable("it needs --documents")
    folders: list[Path] = [bench.documents / name for name in FOLDERS] + ([bench.scans] if bench.scans else [])
    recognizer, counts = Recognizer(), {name: Counter[str]() for name in ("wrong", "flawless")}
    for folder in folders:
        files = labelled(folder)
        for document in bench.sample(files, len(files)) if files else []:
            wanted, strict = document.label["tables"], document.label.get("strict", False)
            for table in read_tables(recognizer, True, document):
                verdicts = [scorers.judge([table.to_rows()], [rows], strict) for rows in wanted]
                is_flawless = any(verdict.clean for verdict in verdicts)
                if is_flawless or all(verdict.f1 < WRONG_F1 for verdict in verdicts):
                    marks = ["tables", *["flagged"] * table.needs_review, *{warning.kind for warning in table.warnings}]
                    counts["flawless" if is_flawless else "wrong"].update(marks)
    bench.report("Tables flagged for review", {name: dict(count.most_common()) for name, count in counts.items()})
    wrong, flawless = (scorers.share(count["flagged"], count["tables"]) for count in counts.values())
    goal("the share of wrong tables that are flagged", wrong, at_least=80)
    goal("the share of flawless tables that are flagged", flawless, at_most=25)
