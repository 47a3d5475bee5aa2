"""pandas DataFrames."""

from typing import TYPE_CHECKING

from edgetab.core.results import Repeat, TableData
from edgetab.errors import needs_extra

if TYPE_CHECKING:
    import pandas


def build(table: TableData, repeat: Repeat) -> "pandas.DataFrame":
    with needs_extra("pandas", "to_dataframe"):
        import pandas

    head = table.to_rows("both")[: table.header_rows]  # every column needs its headings, whatever the body does
    columns = pandas.MultiIndex.from_arrays(head) if len(head) > 1 else head[0] if head else range(table.n_cols)
    return pandas.DataFrame(table.to_rows(repeat)[table.header_rows :], columns=columns, dtype=str)
