"""Whole documents, read with default settings as a user's would be."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import eq
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from PIL import Image

from bench import scorers
from bench.harness import Bench, Unavailable, goal, timed
from bench.peer import peer, table_from_rows
from edgetab import EdgetabError, Recognizer, Table, join_pages
from edgetab.core.types import Box
from edgetab.tools.evaluation import evaluate_table, figures
from edgetab.tools.labels import read_labels, table_spans

PEER = "PyMuPDF Layout"
SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff"}
MOST_FALSE = "false tables"  # the one measure whose goal is a ceiling


class Document(NamedTuple):
    path: Path
    label: dict[str, Any]


Readings = Sequence[tuple[Document, list[Table]]]
Reader = Callable[[Document], tuple[list[Table], float]]


def labelled(folder: Path) -> list[Document]:
    return [
        Document(path, json.loads(label.read_text("utf-8")))
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in SUFFIXES and (label := path.with_suffix(".json")).exists()
    ]


def _with_facts(folder: Path) -> list[Document]:
    facts = defaultdict(list)
    if (path := folder / "table_tests.jsonl").exists():
        for fact in map(json.loads, path.read_text("utf-8").splitlines()):
            facts[fact["pdf"]].append(fact)
    return [Document(folder / name, {"facts": facts[name]}) for name in sorted(facts)]


def _facts(readings: Readings) -> dict[str, float]:
    passed = [
        any(scorers.holds(fact, table) for table in tables)
        for document, tables in readings
        for fact in document.label["facts"]
    ]
    return {"facts passed, %": scorers.share(sum(passed), len(passed))}


def _boxes(readings: Readings) -> dict[str, float]:
    pages = []
    for document, tables in readings:
        with pypdfium2.PdfDocument(document.path) as pdf:
            sides = pdf[0].get_size() * 2
        found = [[value / side for value, side in zip(table.bbox, sides, strict=True)] for table in tables]
        pages.append((found, document.label["boxes"]))
    return {"box F1": scorers.box_f1(pages)}


def _cells(readings: Readings) -> dict[str, float]:
    return scorers.summary(
        [
            scorers.judge([table.to_rows() for table in tables], label["tables"], label.get("strict", False))
            for (_, label), tables in readings
        ]
    )


def _items(readings: Readings) -> dict[str, float]:
    right = []
    for document, tables in readings:
        with pypdfium2.PdfDocument(document.path) as pdf:
            printed = "".join(page.get_textpage().get_text_range() for page in pdf)
        right += scorers.items_right(document.label["items"], printed, [table.to_rows() for table in tables])
    return {"items right, %": scorers.share(sum(right), len(right))}


class DocumentSet(NamedTuple):
    folder: str
    measure: Callable[[Readings], dict[str, float]]
    goals: dict[str, float]
    load: Callable[[Path], list[Document]] = labelled
    option: str = "documents"  # the one that names the folder above
    with_peers: bool = True
    text: bool = True


SETS = (
    DocumentSet("olmocr_tables", _facts, {"facts passed, %": 91}, load=_with_facts),
    DocumentSet("doclaynet_pages", _boxes, {"box F1": 85}, text=False),
    DocumentSet("icdar2013_practice/pdfs", _cells, {"clean, %": 76, MOST_FALSE: 3}, option="tables"),
    DocumentSet("odl_bench", _cells, {"clean, %": 88, MOST_FALSE: 2}),
    DocumentSet("zugferd_invoices", _items, {"items right, %": 85}),
    DocumentSet("cases/layout", _cells, {"clean, %": 90}, with_peers=False),
)
PICTURED_SETS = (
    DocumentSet(".", _cells, {"clean, %": 65}, option="scans", with_peers=False),
    DocumentSet("mdpbench_photos", _cells, {"F1": 55}, with_peers=False),
    DocumentSet("cases/reading", _cells, {"clean, %": 90}, with_peers=False),
)


def documents(bench: Bench) -> None:
    if bench.documents is None and bench.tables is None:
        raise Unavailable("it needs --documents")
    _run(bench, [*(partial(_compare, each) for each in SETS), _ruled])


def pictures(bench: Bench) -> None:
    """Scans and photos."""
    _run(bench, [partial(_compare, each) for each in PICTURED_SETS])


def agreement(bench: Bench) -> None:
    """Whether the two CPU runtimes find as many tables in a document, with the same grids."""
    if bench.documents is None:
        raise Unavailable("it needs --documents")
    files = bench.sample([path for path in sorted(bench.documents.glob("*/*")) if path.suffix in SUFFIXES], 100)
    recognizers = [Recognizer(backend=name) for name in ("onnxruntime", "openvino")]

    def grids(recognizer: Recognizer, path: Path) -> list[list[list[int]]]:
        return [table_spans(table).tolist() for table in read_tables(recognizer, False, Document(path, {}))]

    same = scorers.share(sum(eq(*(grids(each, path) for each in recognizers)) for path in files), len(files))
    bench.report(f"The CPU runtimes' agreement: {len(files)} documents", {"INT8": {"same grids, %": same}})
    goal("the share of documents with the same grids", same, 95)


def _run(bench: Bench, parts: Sequence[Callable[[Bench, Recognizer], None]]) -> None:
    recognizer = Recognizer().warm_up()
    for part in parts:
        try:
            part(bench, recognizer)
        except Unavailable as cause:
            print(f"\nSkipped a set: {cause}")


def _compare(chosen: DocumentSet, bench: Bench, recognizer: Recognizer) -> None:
    if (root := getattr(bench, chosen.option)) is None:
        raise Unavailable(f"it needs --{chosen.option}")
    if not (files := chosen.load(root / chosen.folder)):
        raise Unavailable(f"{root / chosen.folder} has no labelled documents")
    files = bench.sample(files, len(files))
    readers: dict[str, Reader] = {"edgetab": partial(timed, read_tables, recognizer, chosen.text)}
    with ExitStack() as stack:
        if chosen.with_peers and bench.peers:
            readers[PEER] = partial(_ask, stack.enter_context(peer(bench.peers, PEER, 2)))
        for read in readers.values():
            read(files[0])  # the peer loads its networks on first use
        turns = [{name: read(document) for name, read in readers.items()} for document in files]
    pages, rows = sum(_page_count(document.path) for document in files), {}
    for name in readers:
        tables, seconds = zip(*(turn[name] for turn in turns), strict=True)
        rows[name] = chosen.measure(list(zip(files, tables, strict=True)))
        if chosen.text:  # the peer always reads the text, so a race without it would be unfair
            rows[name]["pages a second"] = pages / sum(seconds)
    bench.report(f"Whole documents, {(root / chosen.folder).name}: {len(files)} files, {pages} pages", rows)
    for measure, limit in chosen.goals.items():
        bound = "at_most" if measure == MOST_FALSE else "at_least"
        goal(f"our figure for {measure.removesuffix(', %')}", rows["edgetab"][measure], **{bound: limit})


def _ruled(bench: Bench, recognizer: Recognizer) -> None:
    if bench.documents is None:
        raise Unavailable("it needs --documents")
    if not (sources := sorted(bench.documents.glob("ruled/ruled_*/labels.jsonl"))):
        raise Unavailable(f"{bench.documents / 'ruled'} has no labelled tables")
    records = {}
    for source in sources:
        labels = list(read_labels(source))
        records[source.parent.name] = [
            evaluate_table(recognizer, label, text=False) for label in bench.sample(labels, len(labels))
        ]
    records["all"] = [record for each in records.values() for record in each]
    rows = {name: {"tables": len(each), "exact grids, %": figures(each)["exact"]} for name, each in records.items()}
    bench.report("Fully ruled tables", rows)
    goal("the share of exact grids", rows["all"]["exact grids, %"], 93)


def read_tables(recognizer: Recognizer, text: bool, document: Document) -> list[Table]:
    try:
        tables = list(recognizer.extract(document.path, text=text))
        return list(join_pages(tables)) if document.label.get("join") else tables
    except EdgetabError:
        return []


def _ask(ask: Callable[[Any], tuple[Any, float]], document: Document) -> tuple[list[Table], float]:
    found, seconds = ask([str(document.path)])
    return [_peer_table(*each) for each in found or []], seconds


def _peer_table(bbox: Box, rows: list[list[str | None]] | None) -> Table:
    """The header is the first row, as in the peer's Markdown."""
    return replace(table_from_rows(rows or []), header_rows=1, bbox=bbox)


def _page_count(path: Path) -> int:
    try:
        if path.suffix.lower() == ".pdf":
            with pypdfium2.PdfDocument(path) as pdf:
                return len(pdf)
        with Image.open(path) as picture:
            return getattr(picture, "n_frames", 1)
    except (pypdfium2.PdfiumError, OSError):
        return 0
