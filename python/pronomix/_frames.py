"""Finding the named columns of a data frame, whichever library made it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pronomix._errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: The columns that tell which gap a row is for.
KEYS = ("line", "gap")
#: What pandas and polars call an index that has become a column.
FORMER_INDEX = ("index", "unnamed: 0")


class Column(NamedTuple):
    name: str
    values: NDArray[Any]

    @property
    def folded_name(self) -> str:
        return self.name.strip().lower()


class Frame(NamedTuple):
    #: Its columns `line` and `gap`; none if its rows are in the order of the gaps.
    keys: list[Column]
    others: list[Column]


def as_frame(table: Any, ids: list[tuple[int, int]]) -> Frame | None:  # noqa: ANN401
    """`None` if `table` names nothing. `ids` are the line and gap that its rows should have."""
    if isinstance(table, Mapping) and any(map(has_index, table.values())):
        import pandas as pd

        table = pd.DataFrame(dict(table))
    columns, index = columns_of(table), index_of(table)
    if columns is None:
        return None
    if len({column.values.shape[:1] for column in columns}) != 1 or not columns[0].values.ndim:
        raise InputError("these are not columns of equal length; give a row for each gap")

    found = {column.folded_name: column for column in [*index, *columns]}
    keys = [found[name] for name in KEYS if name in found]
    others = [column for column in columns if column.folded_name not in KEYS + FORMER_INDEX]
    if len(keys) == 1:
        cause = f"the data frame has only one of `line` and `gap`, `{keys[0].name}`"
        raise InputError(f"{cause}; give both, as `task.to_frame()` has them")
    if not keys and len(index) == 2 and set(rows_of(index)) == set(ids):
        keys = index
    if not keys:
        check_not_reordered(index)
        for column in columns:
            if column.folded_name in FORMER_INDEX:
                check_not_reordered([column])
    return Frame(keys, others)


def has_index(table: object) -> bool:
    return hasattr(getattr(table, "index", None), "names")


def index_of(table: Any) -> list[Column]:  # noqa: ANN401
    levels = enumerate(table.index.names if has_index(table) else [])
    return [
        Column(str(name or ""), np.asarray(table.index.get_level_values(level)))
        for level, name in levels
    ]


def columns_of(table: Any) -> list[Column] | None:  # noqa: ANN401
    if has_index(table):
        columns = table.items() if hasattr(table, "columns") else [("", table)]
    elif isinstance(table, Mapping):
        columns = table.items()
        if table and all(isinstance(key, tuple) and len(key) == 2 for key in table):
            columns = zip([*KEYS, ""], [*zip(*table, strict=True), [*table.values()]], strict=True)
    elif is_records(table):
        keys = dict.fromkeys(key for row in table for key in row)
        columns = [(key, [row.get(key) for row in table]) for key in keys]
    elif hasattr(table, "collect"):
        return columns_of(table.collect())
    else:
        # Arrow's tables, polars' frames and NumPy's structured arrays.
        fields = getattr(getattr(table, "dtype", None), "names", None)
        names = getattr(table, "column_names", getattr(table, "columns", fields))
        if names is None:
            return None
        columns = [(name, table[name]) for name in names]
    return [Column(str(name), np.asarray(values)) for name, values in columns]


def is_records(table: object) -> bool:
    rows = table if isinstance(table, Sequence) else []
    return bool(rows) and all(isinstance(row, Mapping) for row in rows)


def rows_of(columns: list[Column]) -> list[tuple[Any, ...]]:
    return list(zip(*(column.values.tolist() for column in columns), strict=True))


def check_not_reordered(index: list[Column]) -> None:
    """Refuses rows whose numbers show that they were sorted or shuffled."""
    if not index or any(level.values.dtype.kind not in "iu" for level in index):
        return
    rows = rows_of(index)
    steps_back = [row for before, row in zip(rows, rows[1:], strict=False) if row < before]
    # Numbers may repeat: joined batches start again at 0, and a named index may be any id.
    is_unique, is_named = len(set(rows)) == len(rows), any(level.name for level in index)
    if steps_back and (is_unique or not is_named and set(steps_back) != {(0,)}):
        raise InputError(
            "the index is out of order, as after sorting or shuffling, and there is no `line` and "
            "`gap` to match the rows by; restore the order with `sort_index()`, or, if the rows "
            "are in the order of the gaps, drop the index with `reset_index(drop=True)`"
        )
