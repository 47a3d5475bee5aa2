"""How many captioned tables get their caption. The truth is a line like "Table 3" close by in the text layer."""

from collections import Counter

import numpy as np

from bench import scorers
from bench.harness import Bench, Unavailable, goal
from edgetab import Recognizer, Table
from edgetab.pipeline.join.breaks import CAPTION

FILES = 70
REACH_ABOVE, REACH_BELOW = 0.06, 0.025  # shares of the page's height


def captions(bench: Bench) -> None:
    if bench.documents is None or bench.tables is None:
        raise Unavailable("it needs --documents and --tables")
    folders = bench.documents / "olmocr_tables", bench.tables / "icdar2013_practice/pdfs"
    recognizer, counts = Recognizer(), {source: Counter[str]() for source in ("text layer", "scan")}
    for path in bench.sample([path for folder in folders for path in sorted(folder.glob("*.pdf"))], FILES):
        tables = [table for table in recognizer.extract(path) if _labels_near(table)]
        scans = (
            list(recognizer.extract(path, pages={table.page for table in tables}, text_layer=False)) if tables else []
        )
        for table in tables:
            for count, found in zip(counts.values(), (table, _nearest(table, scans)), strict=True):
                label = CAPTION.match(found.caption or "")
                count.update(tables=1, right=bool(label and label[1] in _labels_near(table)))
    bench.report("Captions with their label", {source: dict(count) for source, count in counts.items()})
    for source, count in counts.items():
        goal(
            f"the share of right captions, from a {source},",
            scorers.share(count["right"], count["tables"]),
            at_least=85,
        )


def _labels_near(table: Table) -> list[str]:
    if (around := table.surroundings) is None:
        return []
    lines = [line for line in around.above if around.top - line.bbox[3] < REACH_ABOVE]
    lines += [line for line in around.below if line.bbox[1] - around.bottom < REACH_BELOW]
    return [line.caption_label for line in lines if line.caption_label]


def _nearest(table: Table, others: list[Table]) -> Table:
    same_page = (other for other in others if other.page == table.page)
    return min(same_page, key=lambda other: np.abs(np.subtract(other.bbox, table.bbox)).sum(), default=Table())
