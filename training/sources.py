"""Where training data comes from: typeset and harvested folders, other labelled collections, and the renderer."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np

from edgetab.core.files import read_bytes
from edgetab.core.types import Pixels
from edgetab.errors import EdgetabError
from edgetab.tools.labels import NO_BOX, read_labels
from training import labelled
from training.dataset import TextLine
from training.labelled import EXHIBIT_KINDS, Drawn, LabelledPage, LabelledTable
from training.render import random_tables
from training.wear import redact

REGION_KINDS = (*EXHIBIT_KINDS, "figures", "prose")
KNOWN_TABLES, KNOWN_TEXT = rb'"tables": ?\[', rb'"text": ?"'
EMS_ALONG_A_PAGE = 84  # 10 points on A4, for a page whose label gives no font size


@dataclass(frozen=True)
class Sources:
    data: tuple[Path, ...] = ()
    canonical: tuple[Path, ...] = ()  # data in PubTables-1M's convention, where the format does not say so
    corpus: Path | None = None
    pages: tuple[Path, ...] = ()
    words: Path | None = None
    real_share: float = 0.35

    def table_loaders(self) -> list[Callable[[], LabelledTable]]:
        loaders: list[Callable[[], LabelledTable]] = []
        for paths, is_canonical in ((self.data, False), (self.canonical, True)):
            for path in paths:
                if folders := find_datasets(path):
                    records = (record for folder in folders for record in read_records(folder / "tables"))
                    loaders += [partial(load_table, *record, is_canonical) for record in records]
                else:
                    labels = (replace(label, canonical=label.canonical or is_canonical) for label in read_labels(path))
                    loaders += [partial(labelled.load, label) for label in labels]
        return loaders

    def page_loaders(self, holding: bytes) -> list[Callable[[], LabelledPage]]:
        """Of the pages whose labels match `holding`, which saves parsing them all first."""
        folders = [folder / "pages" for path in (*self.data, *self.pages) for folder in find_datasets(path)]
        records = (
            record for source in (*folders, *filter(Path.is_file, self.pages)) for record in read_records(source)
        )
        return [partial(load_page, line, read) for line, read in records if re.search(holding, line)]

    def tables(self, rnd: Random) -> Iterator[LabelledTable]:
        """Endless: labelled tables, mixed with the renderer's."""
        loaders = self.table_loaders()
        real, drawn = endless(loaders, rnd), random_tables(rnd, self.corpus)
        while True:
            table = next(real if loaders and rnd.random() < self.real_share else drawn)
            if table.drawn is not None and rnd.random() < 0.02:
                redact(table.grey, table.drawn.lines, table.font_px, rnd)
            yield table


def endless[T](loaders: Sequence[Callable[[], T]], rnd: Random) -> Iterator[T]:
    """Everything comes round in a new order each time."""
    while loaders:
        yield from (load() for load in rnd.sample(loaders, len(loaders)))


def find_datasets(path: Path) -> list[Path]:
    """The folders, at or below `path`, that a `DatasetWriter` wrote."""
    found = []
    for folder, subfolders, _ in path.walk(follow_symlinks=True):
        if all((folder / part / "labels.jsonl").is_file() for part in ("pages", "tables")):
            found.append(folder)
            subfolders.clear()
    return sorted(found)


def read_records(source: Path) -> list[tuple[bytes, Callable[[str], bytes]]]:
    """Each label of a folder or a zip, still unparsed, with the way to read its picture."""
    if source.is_dir():
        # The last line is dropped if it is not whole, since the folder may still be growing.
        lines = read_bytes(source / "labels.jsonl").split(b"\n")[:-1]
        return [(line, lambda name: read_bytes(source / name)) for line in lines]
    try:
        archive = zipfile.ZipFile(source)  # stays open, for the pictures
        return [(line, archive.read) for line in archive.read("labels.jsonl").splitlines()]
    except (zipfile.BadZipFile, KeyError) as error:
        raise EdgetabError(f"{source} is not a zip with a labels.jsonl. docs/training.md has the formats.") from error


def _parse(line: bytes, read: Callable[[str], bytes]) -> tuple[dict[str, Any], Pixels]:
    record = json.loads(line)
    if (grey := cv2.imdecode(np.frombuffer(read(record["image"]), np.uint8), cv2.IMREAD_GRAYSCALE)) is None:
        raise EdgetabError(f"{record['image']} is damaged, or is not a picture.")
    return record, grey


def load_table(line: bytes, read: Callable[[str], bytes], is_canonical: bool) -> LabelledTable:
    record, grey = _parse(line, read)
    cells = sorted(record["cells"], key=lambda cell: (cell["row"], cell["col"]))
    spans = np.array([(c["row"], c["col"], c["row"] + c["rowspan"], c["col"] + c["colspan"]) for c in cells])
    boxes = np.array([cell["bbox"] or NO_BOX for cell in cells], np.float32)
    drawn = None
    if record["lines"]:
        bounds = np.array(record["row_bounds"]), np.array(record["col_bounds"])
        ruled = np.array(record["ruled_rows"]), np.array(record["ruled_cols"])
        drawn = Drawn(np.array(record["lines"]), bounds, ruled, [cell["text"] or "" for cell in cells], is_on_page=True)
    return LabelledTable(grey, spans, boxes, record["header_rows"], record["font_px"], is_canonical, drawn)


def load_page(line: bytes, read: Callable[[str], bytes]) -> LabelledPage:
    record, grey = _parse(line, read)
    lines = [TextLine(**fields) for fields in record.get("lines") or []]
    if record.get("tables") == [] and not record.get("unsure"):  # so a figure's caption or a footnote is no table's
        record |= dict.fromkeys(EXHIBIT_KINDS, ())
    return LabelledPage(
        grey,
        record.get("font_px") or max(grey.shape) / EMS_ALONG_A_PAGE,
        {kind: np.reshape(record[kind], (-1, 4)) for kind in REGION_KINDS if record.get(kind) is not None},
        np.reshape(record.get("unsure", []), (-1, 4)),
        lines,
        is_born_digital=2 * sum(line.text is not None for line in lines) > len(lines),
    )
