"""Makes one table of many that have the same columns, such as a year's statements."""

from dataclasses import replace

from edgetab.core.results import Cell
from edgetab.core.types import Box
from edgetab.errors import EdgetabError
from edgetab.formats.gathering import Gathering, Results
from edgetab.pipeline.join import rows
from edgetab.pipeline.join.chain import Part, build
from edgetab.table import Table

_HEADINGS = ("File", "Page")


def stack(tables: Results[Table]) -> Table:
    """Put tables with the same columns one below another.

    Args:
        tables: from any files and pages. They are not changed, and those with no cells are passed over.

    Returns:
        One table, under the first one's header, with two more columns: each row's file and page. A cell's box refers
        to that page, and the table's confidence is the lowest of its parts'.

    Raises:
        EdgetabError: naming the first table whose columns or header differ, or the error that `tables` raises or holds.
    """
    gathering = Gathering(tables)
    found = [replace(table, backdrop=None) for table in gathering if table.cells]
    gathering.raise_failures()
    if not found:
        return Table()
    first, places = found[0], list(range(found[0].n_cols))
    head = first.to_rows()[: first.header_rows]
    parts = [Part(first, places), *(Part(table, places, _repeated_rows(table, first, head)) for table in found[1:])]
    whole = build(parts, first.n_cols)
    origins = [origin for part in parts for origin in _origins(part.table)[part.repeated_rows :]]
    added = []
    for row, (source, page, (_, y0, x1, y1)) in enumerate(origins):
        is_heading = row < first.header_rows
        if row == 0 or not is_heading:
            texts, rowspan = (_HEADINGS, first.header_rows) if is_heading else ((source, str(page)), 1)
            added += [Cell(row, first.n_cols + n, rowspan, 1, (x1, y0, x1, y1), texts[n], page=page) for n in (0, 1)]
    return replace(
        whole,
        n_cols=first.n_cols + len(_HEADINGS),
        cells=sorted(whole.cells + added, key=lambda cell: (cell.row, cell.col)),
        confidence=min(table.confidence for table in found),
        source=first.source if all(table.source == first.source for table in found) else None,
        surroundings=None,
        caption=first.caption if all(table.caption == first.caption for table in found) else None,
    )


def _repeated_rows(table: Table, first: Table, head: list[list[str]]) -> int:
    """How many of a table's rows repeat the first table's header."""
    if table.n_cols != first.n_cols:
        raise _mismatch(table, first, f"has {table.n_cols} columns, against {first.n_cols}")
    own = table.to_rows()
    count = rows.repeated_rows(head, own)
    # A first row of data is often marked as a header, but then it has figures.
    if not count and table.header_rows and rows.Kind.FIGURES not in map(rows.kind_of, own[0]):
        raise _mismatch(table, first, f"is headed {own[0]}, against {first.to_rows()[0]}")
    return 0 if any(cell.row < count < cell.row + cell.rowspan for cell in table.cells) else count


def _mismatch(table: Table, first: Table, difference: str) -> EdgetabError:
    here, there = (f"page {each.page}" + (f" of {each.source}" if each.source else "") for each in (table, first))
    return EdgetabError(
        f"Cannot stack these tables: the one on {here} {difference} on {there}. "
        "Leave it out, or give every page the same region and columns."
    )


def _origins(table: Table) -> list[tuple[str, int, Box]]:
    """Each row's file and page, and the box of its last cell."""
    last_cells = (row[-1] for row in table.spread(table.cells, table.cells[0], "both"))
    return [(table.source or "", cell.page or table.page, cell.bbox) for cell in last_cells]
