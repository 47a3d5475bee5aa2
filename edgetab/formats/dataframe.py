"""pandas DataFrames."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from edgetab.core.results import Repeat, TableData
from edgetab.core.unicode import well_formed
from edgetab.errors import needs_extra
from edgetab.formats.locales import Conventions
from edgetab.formats.values import Value, read_values

if TYPE_CHECKING:
    import pandas

_MAX_INTEGER = 2**63 - 1


def build(table: TableData, repeat: Repeat, typed: bool, locale: Conventions | None) -> "pandas.DataFrame":
    with needs_extra("pandas", "to_dataframe"):
        import pandas

    # Every column needs its headings, whatever the body does.
    head = [list(map(well_formed, row)) for row in table.to_rows("both")[: table.header_rows]]
    names = pandas.MultiIndex.from_arrays(head) if len(head) > 1 else head[0] if head else range(table.n_cols)
    if not typed:
        body = [list(map(well_formed, row)) for row in table.to_rows(repeat)[table.header_rows :]]
        return pandas.DataFrame(body, columns=names, dtype=str)
    rows = read_values(table, locale).rows(table, repeat)[table.header_rows :]
    columns = {col: pandas.Series(**_typed([row[col] for row in rows])) for col in range(table.n_cols)}
    return pandas.DataFrame(columns).set_axis(names, axis="columns")


def _typed(values: Sequence[Value]) -> dict[str, Any]:
    """A Series' data and dtype. A column of values that also has a label, such as "Total", holds objects."""
    numbers = [value for value in values if isinstance(value, Decimal)]
    is_integer = all(number.as_tuple().exponent == 0 and abs(int(number)) <= _MAX_INTEGER for number in numbers)
    plain: dict[type, Callable[[Any], Any]] = {Decimal: int if is_integer else float, str: well_formed}
    dtypes = {Decimal: "Int64" if is_integer else "float64", date: "datetime64[s]", bool: "boolean", str: "str"}
    kinds = {type(value) for value in values if value is not None} or {str}
    data = [plain[type(value)](value) if type(value) in plain else value for value in values]
    return {"data": data, "dtype": dtypes[kinds.pop()] if len(kinds) == 1 else object}
