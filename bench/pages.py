"""Finding tables on pages, reading PDFs, and straightening."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pypdfium2

from bench.harness import Bench, Case, Unavailable, goal, latency, timed
from bench.peer import peer, table_from_rows
from edgetab import Recognizer, Table
from edgetab.core.imaging import to_grey
from edgetab.core.types import Array, Pixels
from edgetab.core.view import View, bounds, box_overlaps, corners
from edgetab.io.page import Page
from edgetab.networks.page import Detector
from edgetab.pipeline.detect import find_tables
from edgetab.pipeline.recognize import predict
from edgetab.pipeline.records import Region
from edgetab.pipeline.rectify.search import rectify
from edgetab.recognizer import models_of
from edgetab.tools import distort
from edgetab.tools.metrics.scoring import s_teds, score

PDF_PEERS = ("Camelot, lattice", "Camelot, stream", "pdfplumber", "img2table")
SCALE = 2.0


class Labelled(NamedTuple):
    case: Case
    box: list[float] | None  # in points, with y upwards


def _pages(bench: Bench) -> dict[tuple[Path, int], list[Labelled]]:
    pages = defaultdict(list)
    for name, cases in bench.sets.items():
        assert bench.tables is not None
        if (path := bench.tables / name / "labels.jsonl").exists():
            for case, record in zip(cases, map(json.loads, path.read_text("utf-8").splitlines()), strict=True):
                if "pdf" in record:
                    pages[path.parent / record["pdf"], record["page"]].append(Labelled(case, record.get("pdf_bbox")))
    if not pages:
        raise Unavailable("no label names a PDF")
    return pages


def detection(bench: Bench) -> None:
    """Every page of the PDFs whose tables have boxes, with or without a table on it."""
    labelled = {page: [table.box for table in tables if table.box] for page, tables in _pages(bench).items()}
    files = sorted({file for (file, _), boxes in labelled.items() if boxes})
    pages = bench.sample([(file, n) for file in files for n in range(1, len(pypdfium2.PdfDocument(file)) + 1)], 1000)
    detector, seconds = models_of(Recognizer().warm_up()).detector, defaultdict(list)
    counts: dict[str, Array] = defaultdict(lambda: np.zeros(3))
    with ExitStack() as stack:
        ask = stack.enter_context(peer(bench.peers, "Table Transformer", 2)) if bench.peers else None
        for file, number in pages:
            page = pypdfium2.PdfDocument(file)[number - 1]
            pixels = page.render(SCALE).to_numpy()[..., :3].copy()
            wanted = (np.reshape(labelled.get((file, number), []), (-1, 4))[:, [0, 3, 2, 1]] * [1, -1, 1, -1]) * SCALE
            wanted[:, 1::2] += len(pixels)
            runs = {"edgetab": timed(lambda p=pixels: _boxes(p, detector))} | (
                {"Table Transformer": ask(pixels)} if ask else {}
            )
            for name, (found, took) in runs.items():
                overlaps = box_overlaps(wanted, np.reshape(found, (-1, 4)))
                counts[name] += (overlaps.max(1, initial=0) >= 0.8).sum(), len(found), len(wanted)
                seconds[name].append(took)
    rows = {
        name: {"F1": 200 * right / (found + real), "precision": 100 * right / found, "recall": 100 * right / real}
        | latency(seconds[name])
        for name, (right, found, real) in counts.items()
    }
    bench.report(f"Finding tables at IoU 0.8: {len(pages)} pages", rows)
    if ask:
        goal("our F1", rows["edgetab"]["F1"], rows["Table Transformer"]["F1"])
        goal("the speed-up", rows["Table Transformer"]["median ms"] / rows["edgetab"]["median ms"], 10)


def _boxes(pixels: Pixels, detector: Detector) -> Array:
    view, detection, _ = find_tables(Page(1, pixels), detector)
    return bounds(view.to_caller(corners(detection.boxes)))


def pdfs(bench: Bench) -> None:
    """Each labelled table is matched with whichever table on its page gets most of its cells right."""
    pages, recognizer, rows = bench.sample(sorted(_pages(bench).items()), 40), Recognizer().warm_up(), {}

    def measure(read: Callable[[Path, int], tuple[list[Table], float]]) -> dict[str, float]:
        runs = [read(*page) for page, _ in pages]
        pairs = [
            (tables or [Table()], each.case.label)
            for (tables, _), (_, wanted) in zip(runs, pages, strict=True)
            for each in wanted
        ]
        best = [
            min((score(table, label, text=True) for table in tables), key=lambda s: s.wrong_cells)
            for tables, label in pairs
        ]
        right = 100 - 100 * sum(s.wrong_cells for s in best) / sum(s.cells for s in best)
        return {"right cells, %": right, "pages a second": len(runs) / sum(took for _, took in runs)}

    rows["edgetab"] = measure(lambda file, number: timed(list, recognizer.extract(file, pages=number)))
    for name in PDF_PEERS if bench.peers else ():
        with peer(bench.peers or Path(), name, 2) as ask:

            def read(file: Path, number: int) -> tuple[list[Table], float]:
                tables, took = ask([str(file), number])
                return [table_from_rows(table) for table in tables or []], took

            rows[name] = measure(read)
    bench.report(f"Born-digital PDFs: {len(pages)} pages with tables", rows)
    goal("pages a second", rows["edgetab"]["pages a second"], 20)
    goal(
        "our right cells",
        rows["edgetab"]["right cells, %"],
        max((rows[name]["right cells, %"] for name in PDF_PEERS if name in rows), default=0),
    )


def straightening(bench: Bench) -> None:
    rnd, recognizer, cases = Random(0), Recognizer().warm_up(), bench.cases(per_set=24)

    def sign() -> int:
        return rnd.choice([-1, 1])

    distortions: dict[str, tuple[Callable[[Pixels], Pixels], float]] = {
        "none": (lambda grey: grey, 0),
        "tilted up to 15°": (lambda grey: distort.turn(grey, sign() * rnd.uniform(0.5, 15)), 1),
        "any angle": (lambda grey: distort.turn(grey, rnd.uniform(0, 360)), 1),
        "quarter turns": (lambda grey: np.ascontiguousarray(np.rot90(grey, rnd.randint(1, 3))), 1),
        "corners moved up to 8%": (
            lambda grey: distort.keystone(grey, np.reshape([rnd.uniform(-0.08, 0.08) for _ in range(8)], (4, 2))),
            3,
        ),
        "curled by 2 to 6% of the width": (
            lambda grey: distort.curl(grey, sign() * rnd.uniform(0.02, 0.06), sign() > 0),
            3,
        ),
    }
    rows, pictures = {}, [to_grey(case.pixels()) for case in cases]
    for name, (spoil, _) in distortions.items():
        runs = [timed(recognizer.run, spoil(grey), text=False) for grey in pictures]
        mean = 100 * float(np.mean([s_teds(table, case.label) for (table, _), case in zip(runs, cases, strict=True)]))
        rows[name] = {"S-TEDS": mean} | latency([took for _, took in runs])
    bench.report(f"Straightening: {len(cases)} tables", rows)
    for name, (_, allowed) in list(distortions.items())[1:]:
        goal(f"the loss with {name}", rows["none"]["S-TEDS"] - rows[name]["S-TEDS"], at_most=allowed)
    _cost_on_straight_input(recognizer, [to_grey(case.pixels()) for case in bench.cases(per_set=60)])


def _cost_on_straight_input(recognizer: Recognizer, pictures: list[Pixels]) -> None:
    models = models_of(recognizer)
    plain, checked, changed = [], [], 0
    for view in map(View.of, pictures):
        predict(models.fasttab, view)  # so that neither timing pays for a new shape
        plain.append(timed(predict, models.fasttab, view)[1])
        prediction, took = timed(rectify, Region(view), models.fasttab, models.readers)
        checked.append(took)
        changed += prediction is not None and not prediction.view.keeps_boxes
    goal("the total time on straight input, over that without the check", sum(checked) / sum(plain), at_most=1.1)
    goal(f"the number of {len(pictures)} straight tables that were turned or bent", changed, at_most=0)
