"""Other ways to combine systems. Each learns from some gaps, and decides others.

Tables are arrays by system, gap and class.
"""

import warnings
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Tables: TypeAlias = NDArray[np.float64]
Classes: TypeAlias = NDArray[np.intp]

GREEDY_ROUNDS = 25


@dataclass(frozen=True)
class Measure:
    """Macro-recall or macro-F in percent, as the mean over the classes that are `counted`."""

    is_f: bool
    counted: NDArray[np.bool_]

    def __call__(self, gold: Classes, decided: Classes) -> float:
        right, support, predicted = (
            np.bincount(classes, minlength=len(self.counted))
            for classes in (gold[gold == decided], gold, decided)
        )
        whole = (support + predicted) / 2 if self.is_f else support
        return float(100 * (right / np.maximum(whole, 0.5))[self.counted].mean())


def decide(table: Tables) -> Classes:
    return np.asarray(table.argmax(axis=-1))


def best_single(measure: Measure, gold: Classes, known: Tables, new: Tables) -> Classes:
    return decide(new[np.argmax([measure(gold, decide(table)) for table in known])])


def average(measure: Measure, gold: Classes, known: Tables, new: Tables) -> Classes:
    return decide(new.mean(axis=0))


def greedy_selection(measure: Measure, gold: Classes, known: Tables, new: Tables) -> Classes:
    """Caruana et al. (2004): adds systems with replacement, and keeps the best ensemble seen."""
    total, chosen, scores = np.zeros_like(known[0]), [], []
    for _ in range(GREEDY_ROUNDS):
        trials = [measure(gold, decide(total + table)) for table in known]
        chosen.append(int(np.argmax(trials)))
        scores.append(max(trials))
        total += known[chosen[-1]]
    return decide(new[chosen[: np.argmax(scores) + 1]].sum(axis=0))


def logistic_regression(measure: Measure, gold: Classes, known: Tables, new: Tables) -> Classes:
    """On all log probabilities. It is spared the classes that do not count."""
    kept, counts = measure.counted[gold], np.bincount(gold)
    power = -0.5 if measure.is_f else -1.0
    weights = {int(c): (counts[c] / counts.mean()) ** power for c in np.unique(gold[kept])}
    scoring = "f1_macro" if measure.is_f else "balanced_accuracy"
    regression = LogisticRegressionCV(
        Cs=np.logspace(-3, 0, 4), cv=3, class_weight=weights, scoring=scoring
    )
    known, new = (np.log(np.hstack(list(tables)) + 1e-7) for tables in (known, new))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fitted = make_pipeline(StandardScaler(), regression).fit(known[kept], gold[kept])
    return np.asarray(fitted.predict(new))


PEERS = {
    "the best single system": best_single,
    "the plain average": average,
    "greedy selection": greedy_selection,
    "logistic regression": logistic_regression,
}
