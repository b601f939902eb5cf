"""Task files and posterior tables."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from pronomix import _native
from pronomix._arguments import Path
from pronomix._errors import InputError

# NumPy is imported where it is used, which spares the command a tenth of a second.
if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike, DTypeLike, NDArray


class DataFrame(Protocol):
    """A data frame of pandas, polars or Arrow."""

    @property
    def columns(self) -> object: ...


#: Whatever `Posteriors` takes.
Table: TypeAlias = "Posteriors | ArrayLike | DataFrame | Mapping[Any, Any] | Path"


@dataclass(frozen=True)
class Gap:
    """A place in a translation where a pronoun was removed. Positions count from 0."""

    #: The position of the source pronoun.
    source: int
    #: The position of the gap among the target tokens.
    target: int
    #: Its class; `None` in a blind file.
    gold: str | None


@dataclass(frozen=True)
class Sentence:
    """One line of a task file."""

    #: Counted from 1.
    line: int
    starts_document: bool
    source: list[str]
    #: The lemmas, or the words in a file without tags. A gap is `REPLACE_<source position>`.
    target: list[str]
    #: One for each target token; empty where there is none.
    tags: list[str]
    #: The alignment, as (source, target) positions.
    links: list[tuple[int, int]]
    gaps: list[Gap]


class TaskFile:
    """A task file, as `read` gives it. Its length is the number of its gaps.

    It holds a copy of the file, which later changes on the disk do not reach, and pickles with it.
    """

    def __init__(self, native: _native.TaskFile) -> None:
        self._native = native

    @property
    def path(self) -> pathlib.Path:
        """Where it was read from."""
        return self._native.path

    @property
    def pair(self) -> str:
        """The name of its language pair, such as `en-fr`."""
        return self._native.pair

    @property
    def classes(self) -> list[str]:
        """The classes, in the order of a table's columns."""
        return self._native.classes

    @property
    def gold(self) -> list[str] | None:
        """The class of each gap; `None` if the file is blind."""
        return self._native.gold

    def sentences(self) -> list[Sentence]:
        """All its lines. Their gaps come in the order of a table's rows."""
        return [
            Sentence(line, starts, source, target, tags, links, [Gap(*gap) for gap in gaps])
            for line, starts, source, target, tags, links, gaps in self._native.sentences()
        ]

    def to_frame(self) -> pd.DataFrame:
        """A row for each gap, by `line` and `gap`, with its class, its pronoun and its sentence."""
        import pandas as pd

        columns = ["gold", "pronoun", "source_position", "target_position", "source", "target"]
        return pd.DataFrame(self._native.gap_rows(), index=self._index(), columns=columns)

    def _index(self) -> pd.MultiIndex:
        import pandas as pd

        return pd.MultiIndex.from_tuples(self._native.ids, names=["line", "gap"])

    def __len__(self) -> int:
        return len(self._native.ids)

    def __repr__(self) -> str:
        return f"<TaskFile {self.path.name}: {self.pair}, {len(self)} gaps>"


def read(path: Path, pair: Path | None = None, doc_ids: Path | None = None) -> TaskFile:
    """Reads and checks a task file, which may be compressed.

    `pair` is a name such as `en-fr`, or a pair's TOML file; by default the file's name tells it.
    The document ids are found beside the file, unless `doc_ids` names them.
    """
    return TaskFile(_native.TaskFile(path, pair, doc_ids))


class Posteriors:
    """A system's probability of each class, for each gap of a task file.

    `table` is one of these:

    - an array with a row for each gap, whose rows sum to 1. Its columns are `task.classes`, or else
      `classes`, such as scikit-learn's `model.classes_`; a class that is left out gets 0;
    - a data frame with a column for each class: pandas', polars' or Arrow's, a dict of columns, a
      list of dicts or a structured array;
    - one class for each gap, as a list, a Series or a data frame's only other column;
    - the path of a posterior table or of a prediction file.

    Rows are matched by `line` and `gap`, in any letter case, if the columns or the index have them.
    Otherwise they are in the order of the gaps.

    Anything else, such as NaN or another shape, raises `InputError`. So does an index that shows a
    shuffle, and an array without `classes` that predicts well only with its columns sorted.
    """

    def __init__(
        self, task: TaskFile | Path, table: Table, *, classes: Iterable[str] | None = None
    ) -> None:
        self._native = native_table(as_task(task), table, classes)

    @classmethod
    def _of(cls, native: _native.Posteriors) -> Posteriors:
        table = cls.__new__(cls)
        table._native = native
        return table

    @property
    def task(self) -> TaskFile:
        """The file that it is for."""
        return TaskFile(self._native.task)

    @property
    def predictions(self) -> list[str]:
        """The most probable class of each gap."""
        return self._native.decide()

    def to_numpy(self) -> NDArray[np.float64]:
        """A new array, with a row for each gap and a column for each of `task.classes`."""
        import numpy as np

        values = np.frombuffer(self._native.to_bytes(), dtype=np.float64)
        return values.reshape(-1, len(self.task.classes)).copy()

    def to_frame(self) -> pd.DataFrame:
        """The same as a data frame, by `line` and `gap`."""
        import pandas as pd

        return pd.DataFrame(self.to_numpy(), index=self.task._index(), columns=self.task.classes)

    def save(self, path: Path) -> None:
        """Writes the table as the CSV that the commands read."""
        self._native.save(path)

    def save_predictions(self, path: Path) -> None:
        """Writes the most probable classes as the official scorer reads them."""
        self._native.save_predictions(path)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.float64]:
        return self.to_numpy()

    def __len__(self) -> int:
        return len(self.task)

    def __repr__(self) -> str:
        return f"<Posteriors of {len(self)} gaps in {self.task.path.name}>"


def as_task(task: TaskFile | Path) -> TaskFile:
    return task if isinstance(task, TaskFile) else read(task)


def native_table(
    task: TaskFile, table: Table, classes: Iterable[str] | None = None
) -> _native.Posteriors:
    if not isinstance(table, Posteriors | str | os.PathLike):
        from pronomix._tables import from_memory

        return from_memory(task._native, table, classes)
    if classes is not None:
        raise InputError("this table names its own columns; leave `classes` out")
    if isinstance(table, Posteriors):
        return table._native.on(task._native)
    return _native.Posteriors.from_path(task._native, table)
