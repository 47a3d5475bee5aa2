"""Runs the examples in the README and the docs. A comment just above a block says why it is not run here."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edgetab import Table
from edgetab.io.images import SAMPLE
from tests.helpers import ROOT, ROWS, Sheet, pdf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?<!-->\n)^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in ("python", "sh") if blocks(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_examples_run(page, language, tmp_path):
    (tmp_path / "scans").mkdir()
    shutil.copy(SAMPLE, tmp_path / "table.png")
    Sheet(px=12).image.save(tmp_path / "scans" / "a.png")
    (tmp_path / "report.pdf").write_bytes(pdf([[30, ROWS], [ROWS, 9]]))
    (tmp_path / "training").symlink_to(ROOT / "training")
    command = [sys.executable, "-c"] if language == "python" else ["sh", "-ec"]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        [*command, "\n".join(blocks(page, language))], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-2000:]


def test_the_json_example_loads():
    (example,) = blocks(ROOT / "docs" / "formats.md", "json")
    assert Table.from_json(example).to_rows() == [["Total"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        assert (linked := page.parent / target if target else page).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
