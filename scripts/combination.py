"""Compares the methods of `tune` with other ways to combine systems, on every subset of six.

It stores the systems' dev and test tables in a work folder, which takes some hours, and needs the
package pronomix and scikit-learn. On dev, each fold of documents is decided by a method that was
tuned on the other folds. With --test, the method is tuned on all of dev.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import pronomix
from combination_peers import PEERS, Classes, Measure, Tables, decide
from experiments import ON_BASE, Experiments, task_file

PAIRS = ["en-fr", "en-de", "fr-en", "de-en", "en-fr-2015"]
FOLDS = 5
#: The settings of each of our methods. Only `auto` needs folds of its own.
METHODS: dict[str, dict[str, Any]] = {
    "`linear`": {"method": "linear", "folds": 0},
    "`log-linear --correction prior`": {"method": "log-linear", "correction": "prior", "folds": 0},
    "`stacking`": {"method": "stacking", "folds": 0},
    "`sequential`": {"method": "sequential", "folds": 0},
    "`auto`": {"method": "auto"},
}


def stored_tables(lab: Experiments, pair: str, part: str) -> list[Path]:
    """The table of each system. The runs are those of scripts/tables.py."""
    tuned = ("on-base", "best", *ON_BASE) if pair == "en-fr-2015" else ("best", "best")
    runs = [
        ("lm", "fast", "fast"),
        ("linear", "fast", "fast"),
        ("anaphora", "salience", "salience"),
        ("recurrent", "recurrent", lab.alone("recurrent", "epochs = 2")),
        ("encoder", "frozen", "frozen"),
        ("encoder", *tuned),
    ]
    paths = [lab.work / f"{name}.{pair}/{part}.{system}.csv" for system, name, *_ in runs]
    for path, (_, name, *recipe) in zip(paths, runs, strict=True):
        if not path.exists():
            lab.run(name, pair, *recipe)
    return paths


@dataclass
class Gaps:
    """A task file, with the systems' tables."""

    task: pronomix.TaskFile
    tables: Tables

    @cached_property
    def gold(self) -> Classes:
        classes = self.task.classes
        return np.array([classes.index(name) for name in self.task.gold or []])

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.task.pair == "en-fr-2015", np.array(self.task.classes) != "these")

    def named(self, systems: list[int]) -> dict[str, pronomix.Posteriors]:
        task, classes = self.task, self.task.classes
        return {
            str(one): pronomix.Posteriors(task, self.tables[one], classes=classes)
            for one in systems
        }

    def folds(self) -> Iterator[tuple["Gaps", "Gaps"]]:
        """The other folds, and one. The documents are dealt in turn."""
        sentences = self.task.sentences()
        documents = np.cumsum([sentence.starts_document for sentence in sentences])
        lines = [
            f"{' '.join(str(gap.gold) for gap in one.gaps)}\t\t{' '.join(one.source)}\t"
            f"{' '.join(one.target)}\t\t{document}\n"
            for one, document in zip(sentences, documents, strict=True)
        ]

        def part(is_in: np.ndarray) -> Gaps:
            with TemporaryDirectory() as folder:
                path = Path(folder, "part.data")
                path.write_text("".join(itertools.compress(lines, is_in)))
                rows = np.repeat(is_in, [len(one.gaps) for one in sentences])
                return Gaps(pronomix.read(path, self.task.pair), self.tables[:, rows])

        for fold in range(FOLDS):
            yield part(documents % FOLDS != fold), part(documents % FOLDS == fold)


def read(lab: Experiments, pair: str, part: str) -> Gaps:
    task = pronomix.read(task_file(pair, part), pair)
    tables = [pronomix.Posteriors(task, path) for path in stored_tables(lab, pair, part)]
    return Gaps(task, np.array([table.to_numpy() for table in tables]))


def mix(method: str, systems: list[int], known: Gaps, new: Gaps) -> tuple[Classes, bool | None]:
    """What a method decides, and whether its gain is in the interval that it gave, if any."""
    if method in PEERS:
        arrays = known.tables[systems], new.tables[systems]
        return PEERS[method](known.measure, known.gold, *arrays), None
    tables, settings = known.named(systems), METHODS[method]
    tuned = pronomix.tune(known.task, tables, threads=1, quiet=True, **settings)
    mixed = pronomix.combine(new.task, new.named(systems), tuned.weights, quiet=True)
    decided, gain = decide(mixed.to_numpy()), tuned.figures["gain"]
    if gain is None:
        return decided, None
    official = Measure(new.measure.is_f, np.ones_like(new.measure.counted))
    alone = decide(new.tables[int(gain["over"])])
    found = (official(new.gold, decided) - official(new.gold, alone)) / 100
    return decided, bool(gain["low"] <= found <= gain["high"])


def on_pair(
    lab: Experiments, methods: list[str], on_test: bool, pair: str
) -> tuple[list[float], dict[str, list[bool | None]]]:
    """Each method's mean score over the subsets, and whether each of its intervals covers."""
    dev = read(lab, pair, "dev")
    splits = [(dev, read(lab, pair, "test"))] if on_test else list(dev.folds())
    gold, count = np.concatenate([new.gold for _, new in splits]), len(dev.tables)
    scores: dict[str, list[float]] = defaultdict(list)
    covered: dict[str, list[bool | None]] = defaultdict(list)
    for size in range(2, count + 1):
        for systems, method in itertools.product(
            itertools.combinations(range(count), size), methods
        ):
            decided, covers = zip(*(mix(method, [*systems], *two) for two in splits), strict=True)
            scores[method].append(dev.measure(gold, np.concatenate(decided)))
            covered[method].extend(covers)
    return [float(np.mean(scores[method])) for method in methods], covered


def main() -> None:
    everything = [*PEERS, *METHODS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--test", action="store_true", help="score test, to report it")
    parser.add_argument("--pairs", nargs="+", choices=PAIRS, default=PAIRS)
    parser.add_argument("--skip", nargs="+", default=[], help="leave the rows with these words")
    parser.add_argument("--pronomix", default="pronomix", help="the command")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    lab = Experiments(arguments.work.resolve(), arguments.pronomix)
    methods = [one for one in everything if not any(word in one for word in arguments.skip)]
    pairs = arguments.pairs
    for pair in pairs:
        stored_tables(lab, pair, "dev")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        scores, covered = zip(
            *pool.map(partial(on_pair, lab, methods, arguments.test), pairs), strict=True
        )
    print("| method |", " | ".join(pairs), "| mean |\n|---|" + "--:|" * (len(pairs) + 1))
    for method, row in zip(methods, np.transpose(scores), strict=True):
        print("|", " | ".join([method, *(f"{one:.1f}" for one in [*row, row.mean()])]), "|")
    if arguments.test and "`auto`" in methods:
        counts = [f"{sum(one['`auto`'])} of {len(one['`auto`'])}" for one in covered]
        print("\nThe interval of `auto`'s gain covers on test in", ", ".join(counts), "subsets.")


if __name__ == "__main__":
    main()
