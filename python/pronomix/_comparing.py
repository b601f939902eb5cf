"""Scores and comparisons."""

from __future__ import annotations

import html
import io
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pronomix import _native
from pronomix._arguments import Path, as_list
from pronomix._errors import InputError
from pronomix._files import Table, TaskFile, as_task
from pronomix._mixing import Weights, native_systems, table_or_path

if TYPE_CHECKING:
    import pandas as pd

#: What a comparison shows of itself, with the breakdowns.
SHOWN = ("scores", "differences")
BREAKDOWNS = ("by-", "differences-by-")


class Comparison:
    """Some systems on one file, as `compare` and `run` give them. A notebook draws it."""

    def __init__(self, native: _native.Results) -> None:
        self._native = native
        self._json, self._tables, self._inputs = native.contents()

    @cached_property
    def _gaps(self) -> str:
        return self._native.gaps_to_csv()

    @cached_property
    def _page(self) -> tuple[str, list[tuple[str, bytes]]]:
        return self._native.page()

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds all that the methods give, and so needs no file."""
        return vars(self) | {"_gaps": self._gaps, "_page": self._page, "_native": None}

    @property
    def tables(self) -> list[str]:
        """The names of its tables, such as `scores`, `differences` and `f-scores`."""
        return self._tables.names

    @property
    def verdict(self) -> str:
        """Which system is best and whether its lead is significant, in a few sentences."""
        return "\n".join(self.to_dict().get("verdict", []))

    def to_dict(self) -> dict[str, Any]:
        """All the figures as fractions: what the command prints with `--json`."""
        return dict(json.loads(self._json))

    def to_frame(self, table: str = "scores") -> pd.DataFrame:
        """One of `tables`, in percent as it is printed. Its `attrs` name any `overlap`."""
        import pandas as pd

        found, *others = json.loads(self._tables.render([table], "json"))
        if others:
            raise InputError(f"`{table}` is several tables; choose one, such as `{found['name']}`")
        rows, columns = found["rows"], found["columns"]
        index = pd.Index([row[0] for row in rows], name=columns[0])
        frame = pd.DataFrame([row[1:] for row in rows], index=index, columns=columns[1:])
        frame.attrs["overlap"] = found["overlap"]
        return frame

    def render(
        self,
        table: str = "scores",
        format: Literal["text", "markdown", "csv", "latex", "html"] = "text",
    ) -> str:
        """One of `tables`, ready to print or to paste."""
        return self._tables.render([table], format)

    def gaps(self) -> pd.DataFrame:
        """A row for each gap, with its sentence, the one before, and each system's choice."""
        import pandas as pd

        frame, text = (
            pd.read_csv(io.StringIO(self._gaps), dtype=dtype, keep_default_na=False)
            for dtype in (None, str)
        )
        # A column stays text where reading it as numbers would change it, as for the label 007.
        for name in text.columns:
            if not name.endswith("probability") and (frame[name].astype(str) != text[name]).any():
                frame[name] = text[name]
        return frame.set_index(["line", "gap"])

    def plots(self) -> dict[str, str]:
        """The report's plots as SVG, by name."""
        return {name: svg.decode() for name, svg in self._plots(".svg").items()}

    def pdf_plots(self) -> dict[str, bytes]:
        """The same as PDF, as wide as a paper's column."""
        return self._plots(".pdf")

    def _plots(self, ending: str) -> dict[str, bytes]:
        files = self._page[1]
        return {name.removesuffix(ending): plot for name, plot in files if name.endswith(ending)}

    def save_report(self, path: Path) -> None:
        """Writes the self-contained page with all the tables, plots and examples."""
        _native.save_page(path, self._page[0], self._inputs)

    def _shown(self, format: str) -> str:
        names = [name for name in self.tables if name in SHOWN or name.startswith(BREAKDOWNS)]
        return self._tables.render(names, format)

    def __repr__(self) -> str:
        return f"{self._shown('text')}\n{self.verdict}".rstrip()

    def _repr_html_(self) -> str:
        f_scores = next(iter(self.plots().values()))
        verdict = "".join(f"<p>{html.escape(line)}</p>" for line in self.verdict.splitlines())
        return verdict + self._shown("html") + f_scores


def score(
    gold: TaskFile | Path, system: Table, *, classes: Iterable[str] | None = None
) -> dict[str, Any]:
    """The official scorer's figures as fractions, such as `macro_recall` and `accuracy`.

    `classes` names the columns of an array, as in `Posteriors`.
    """
    gold = as_task(gold)
    return dict(json.loads(_native.score(gold._native, table_or_path(gold, system, classes))))


def compare(
    gold: TaskFile | Path,
    systems: Mapping[str, Table],
    *,
    weights: Weights | None = None,
    breakdown: str | Iterable[str] = (),
    labels: Path | Iterable[Path] = (),
    without: str | Iterable[str] = (),
    by: Literal["document", "gap"] | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Comparison:
    """Compares systems with intervals and significance tests, as `pronomix compare` does.

    `weights` add the systems' mix. `breakdown` names `pronoun`, `length`, `gaps-in-sentence`,
    `document`, `antecedent-distance` or a column of the CSV files `labels`. A second mean
    leaves out the classes `without`. `by`, `resamples` and `seed` have the command's defaults.
    """
    settings = {
        "weights": None if weights is None else weights._native,
        "breakdown": as_list(breakdown),
        "labels": as_list(labels),
        "without": as_list(without),
        "by": by,
        "resamples": resamples,
        "seed": seed,
    }
    resources = ("cpu", threads, None)
    return Comparison(_native.compare(native_systems(gold, systems), settings, resources))
