"""A peer in its own process, so that it and edgetab can take turns on the same input."""

import html
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from edgetab import Cell, Table
from edgetab.tools.labels import spans_in_html

WORKER = Path(__file__).parent / "peers" / "worker.py"
SETTLE_S = 0.04  # a peer's threads spin on for a while after its answer, on the cores that edgetab is timed on


@contextmanager
def peer(python: Path, name: str, threads: int, settle: bool = True) -> Iterator[Callable[[Any], tuple[Any, float]]]:
    """A function from a decoded picture, or a PDF with or without a page, to the peer's answer and its seconds."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        command = [str(python), str(WORKER), name, str(threads)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as process:

            def ask(request: Any) -> tuple[Any, float]:
                assert process.stdin and process.stdout
                if isinstance(request, np.ndarray):
                    np.save(
                        request_file := f"{folder}/image.npy",
                        request if request.ndim == 3 else np.dstack([request] * 3),
                    )
                    request = request_file
                print(json.dumps(request), file=process.stdin, flush=True)
                if not (line := process.stdout.readline()):
                    log.seek(0)
                    raise SystemExit(f"{name} did not start:\n{log.read()[-2000:]}")
                time.sleep(SETTLE_S * settle)
                result, seconds = json.loads(line)
                return result, seconds

            yield ask


def table_from_html(markup: str | None) -> Table:
    spans = spans_in_html(markup or "").tolist()
    texts = (
        html.unescape(re.sub(r"</?(b|i|sup|sub)>", "", text))
        for text in re.findall(r"<t[dh]\b[^>]*>(.*?)(?:</t[dh]>|(?=<t[dh]\b))", markup or "", re.S)
    )
    return Table(cells=[Cell(r, c, r1 - r, c1 - c, (0, 0, 0, 0), next(texts, "")) for r, c, r1, c1 in spans])


def table_from_rows(rows: list[list[str | None]]) -> Table:
    cells = [Cell(r, c, 1, 1, (0, 0, 0, 0), text or "") for r, row in enumerate(rows) for c, text in enumerate(row)]
    return Table(len(rows), max(map(len, rows), default=0), cells=cells)
