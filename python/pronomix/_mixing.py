"""Tuning a mix of systems, and applying it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pronomix import _native
from pronomix._arguments import Path, settings_json
from pronomix._files import Posteriors, Table, TaskFile, as_task, native_tables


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
    #: What `pronomix tune --json` prints. The figure to trust is `figures["held_out"]`.
    figures: dict[str, Any]
    #: The table in which each gap's mix was tuned without its document.
    held_out: Posteriors | None = field(repr=False)


def tune(
    dev: TaskFile | Path,
    systems: Mapping[str, Table],
    *,
    repeats: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **settings: object,
) -> Tuned:
    """Finds the mix of some systems' tables that does best on `dev`.

    `settings` are those of `pronomix tune --help`, such as `method="auto"`, `objective="macro-f"`
    or `correction="prior"`. The documents are dealt into folds `repeats` times.
    """
    dev = as_task(dev)
    tables, resources = native_tables(dev, systems), ("cpu", threads, quiet)
    weights, figures, held_out = _native.tune(
        dev._native, tables, settings_json(settings), repeats, resources
    )
    table = None if held_out is None else Posteriors._of(held_out)
    return Tuned(Weights(weights), json.loads(figures), table)


def combine(task: TaskFile | Path, systems: Mapping[str, Table], weights: Weights) -> Posteriors:
    """Mixes some systems' tables for `task`. Their names are those that `tune` was given."""
    task = as_task(task)
    return Posteriors._of(weights._native.apply(task._native, native_tables(task, systems)))
