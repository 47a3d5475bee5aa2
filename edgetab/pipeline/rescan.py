"""Tables that a PDF's text layer does not hold are found again on a finer rendering, and read by OCR."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from edgetab.core.types import Box
from edgetab.io.page import Page
from edgetab.pipeline.records import Region
from edgetab.table import Table

type Outcome = Table | Region | None  # a region comes back if it needs OCR


def with_scanned(
    outcomes: list[Outcome], found: list[Region], scan: Page, read: Callable[[Region, Page], Outcome]
) -> Iterator[Table]:
    """The tables already read and, for each region that needs OCR, those `found` at its place in the finer `scan`."""
    done = [outcome.bbox for outcome in outcomes if isinstance(outcome, Table)]
    unused = list(found)
    for outcome in outcomes:
        if isinstance(outcome, Table):
            yield outcome
        elif outcome is not None:
            area = outcome.view.area
            regions = [region for region in unused if _coincide(region.view.area, area)]
            is_fused = any(_coincide(region.view.area, box) for region in regions for box in done)
            if is_fused or not regions:
                view = scan.view.crop(*(round(edge * scan.scale) for edge in area))
                regions = [replace(outcome, view=view, quarter_turns=None)]
            unused = [region for region in unused if region not in regions]
            yield from (table for region in regions if isinstance(table := read(region, scan), Table))


def _coincide(a: Box, b: Box) -> bool:
    """Whether either box holds the other's centre."""
    return any(
        all(outer[n] < (inner[n] + inner[n + 2]) / 2 < outer[n + 2] for n in (0, 1))
        for outer, inner in ((a, b), (b, a))
    )
