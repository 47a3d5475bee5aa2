"""Finds PDFs, and takes a first, cheap look at their pages."""

from pathlib import Path
from typing import Any

import numpy as np

from training.harvest.boxes import sizes
from training.harvest.drawing import read_drawing

_SHORTEST_RULE_PT = 6


def find_pdfs(source: Path) -> list[Path]:
    return sorted(filter(Path.is_file, source.rglob("*.pdf", case_sensitive=False) if source.is_dir() else [source]))


def page_texts(document: Any) -> list[str]:
    texts = []
    for page in document:
        texts.append(page.get_textpage().get_text_range(errors="replace"))
        page.close()
    return texts


def may_hold_a_grid(page: Any) -> bool:
    """Whether it draws straight edges at three places or more, both across and down."""
    edges = read_drawing(page, np.eye(3)).edges
    is_long = sizes(edges) > _SHORTEST_RULE_PT
    return all(len(np.unique(edges[is_long[:, axis], 1 - axis] // _SHORTEST_RULE_PT)) >= 3 for axis in (0, 1))
