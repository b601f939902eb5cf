"""Tuning a mix of systems, and applying it."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pronomix import _native
from pronomix._arguments import Path, as_list, settings_json
from pronomix._errors import InputError
from pronomix._files import Posteriors, Table, TaskFile, as_task, native_table


class Weights:
    """How to mix some systems, as `tune` finds it and `Weights.load` reads it."""

    def __init__(self, native: _native.Weights) -> None:
        self._native = native

    @classmethod
    def load(cls, path: Path) -> "Weights":
        """Reads what `save`, `pronomix tune` or a run has written."""
        return cls(_native.Weights(path))

    @property
    def names(self) -> list[str]:
        """The systems."""
        return self._native.names

    def save(self, path: Path) -> None:
        """Writes the TOML file that `pronomix combine` reads."""
        self._native.save(path)

    def __repr__(self) -> str:
        return f"<Weights of {', '.join(self.names)}>"


@dataclass(frozen=True)
class Tuned:
    """What `tune` has found."""

    weights: Weights
    #: What `pronomix tune --json` prints. The figure to trust is `figures["held_out"]`, and
    #: `figures["gain"]` is what to expect against the best system on new text.
    figures: dict[str, Any]
    #: The table in which each gap's mix was tuned without its document.
    held_out: Posteriors | None = field(repr=False)


def tune(
    dev: TaskFile | Path,
    systems: Mapping[str, Table],
    *,
    prior_from: Path | Iterable[Path] = (),
    threads: int | None = None,
    quiet: bool = False,
    **settings: object,
) -> Tuned:
    """Finds the mix of some systems' tables that does best on `dev`.

    `settings` are those of `pronomix tune --help`, such as `method="auto"`, `objective="macro-f"`
    or `repeats=3`. With `correction="prior"`, the task files `prior_from` give the prior.
    """
    weights, figures, held_out = _native.tune(
        native_systems(dev, systems),
        settings_json(settings),
        as_list(prior_from),
        ("cpu", threads, quiet),
    )
    table = None if held_out is None else Posteriors._of(held_out)
    return Tuned(Weights(weights), json.loads(figures), table)


def combine(
    task: TaskFile | Path, systems: Mapping[str, Table], weights: Weights, *, quiet: bool = False
) -> Posteriors:
    """Mixes some systems' tables for `task`.

    A table with a name that `tune` was given gets that system's weight, and the others get the
    remaining weights in order.
    """
    return Posteriors._of(
        weights._native.apply(native_systems(task, systems), ("cpu", None, quiet))
    )


def table_or_path(
    task: TaskFile, table: Table, classes: Iterable[str] | None = None
) -> _native.Posteriors | Path:
    """A path stays a path, so that the job reads it as it does for the command."""
    if isinstance(table, str | os.PathLike) and classes is None:
        return table
    return native_table(task, table, classes)


def native_systems(
    task: TaskFile | Path, systems: Mapping[str, Table]
) -> tuple[_native.TaskFile, list[tuple[str, _native.Posteriors | Path]]]:
    if not isinstance(systems, Mapping):
        raise TypeError('expected the systems by name, as in {"mine": table}')
    task = as_task(task)
    tables = []
    for name, table in systems.items():
        try:
            tables.append((name, table_or_path(task, table)))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return task._native, tables
