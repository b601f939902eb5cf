"""Turning arrays, lists of classes and data frames into posterior tables."""

from __future__ import annotations

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from pronomix import _native
from pronomix._errors import InputError
from pronomix._frames import KEYS, Column, as_frame

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: How far above chance the mean recall of misplaced columns must lie for them to count as good.
GOOD_SKILL = 0.1
#: The p-value below which their right answers are not put down to chance.
SIGNIFICANCE = 1e-4


def from_memory(
    task: _native.TaskFile, table: object, classes: Iterable[str] | None
) -> _native.Posteriors:
    names = None if classes is None else class_names(classes)
    try:
        frame = as_frame(table, task.ids)
        if frame is None:
            return from_array(task, np.asarray(table), names, [])
        keys, columns = frame
        titles = [column.name for column in columns]
        if len(columns) == 1 and titles != names:
            return from_array(task, np.asarray(columns[0].values.tolist()), names, keys)
        if names is None:
            return from_columns(task, columns, keys)
        if titles != [str(number) for number in range(len(titles))]:
            columns = [column_called(name, columns) for name in names]
        return from_array(task, np.column_stack([one.values for one in columns]), names, keys)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"not an array of probabilities ({error}); give a row for each gap"
        ) from None


def class_names(classes: Iterable[str]) -> list[str]:
    if isinstance(classes, str | set | frozenset):
        raise TypeError("`classes` takes the names of the columns in order, as in model.classes_")
    return [str(name) for name in classes]


def column_called(name: str, columns: list[Column]) -> Column:
    for column in columns:
        if column.folded_name == name.lower():
            return column
    raise InputError(f"the data frame has no column `{name}`; list only its columns in `classes`")


def from_array(
    task: _native.TaskFile, array: NDArray[Any], names: list[str] | None, keys: list[Column]
) -> _native.Posteriors:
    count, is_bare = len(task.classes), names is None
    if array.ndim == 1 and (not len(array) or any(isinstance(label, str) for label in array)):
        if names is not None:
            raise InputError("`classes` names the columns of an array, and these are labels")
        array, is_bare = np.eye(count)[task.class_positions(list(map(str, array)))], False
        if not keys and len(array) != len(task.ids):
            cause = f"{len(array)} classes for the {len(task.ids)} gaps of {task.path}"
            raise InputError(f"{cause}; give one for each")
    array = array.astype(np.float64, casting="same_kind")
    if names is not None:
        array = in_class_order(task, array, names)
    elif array.ndim == 2 and len(array) == len(task.ids) and array.shape[1] < count:
        cause = f"the array has {array.shape[1]} columns for the {count} classes of {task.pair}"
        raise InputError(f"{cause}; name them, as in classes=model.classes_")

    if keys and array.shape[1:] == (count,):
        table = from_columns(task, list(map(Column, task.classes, array.T)), keys)
    else:
        table = _native.Posteriors.from_bytes(task, array.tobytes(), array.shape)
    if is_bare:
        check_not_sorted(task, table.decide())
    return table


def in_class_order(
    task: _native.TaskFile, array: NDArray[np.float64], names: list[str]
) -> NDArray[np.float64]:
    """A class that `names` lacks gets the probability 0."""
    positions = task.class_positions(names)
    if len(set(positions)) < len(positions):
        twice = task.classes[max(positions, key=positions.count)]
        raise InputError(f"`classes` has the class `{twice}` twice; add those columns up")
    if array.shape[1:] != (len(names),):
        cause = f"the array has the shape {list(array.shape)}, and `classes` has {len(names)} names"
        raise InputError(f"{cause}; give one for each column")
    ordered = np.zeros((len(array), len(task.classes)))
    ordered[:, positions] = array
    return ordered


def from_columns(
    task: _native.TaskFile, columns: list[Column], keys: list[Column]
) -> _native.Posteriors:
    """Reads them as the CSV that they would make, by the same rules."""
    if not keys and columns and len(columns[0].values) != len(task.ids):
        cause = f"{len(columns[0].values)} rows for the {len(task.ids)} gaps of {task.path}"
        raise InputError(f"the data frame has {cause}; give one for each")
    ids = [key.values for key in keys] or list(np.reshape(task.ids, (-1, 2)).T)
    cells = [one.values.astype(int) if one.values.dtype == bool else one.values for one in columns]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*KEYS, *(column.name for column in columns)])
    writer.writerows(map(str, row) for row in zip(*ids, *cells, strict=True))
    return _native.Posteriors.from_csv(task, text.getvalue())


def check_not_sorted(task: _native.TaskFile, predicted: list[str]) -> None:
    """Refuses an array that makes sense only if its columns are the classes in sorted order.

    A class that sorting leaves in its place is right either way, so only the others are judged.
    """
    gold, classes = task.gold, task.classes
    if gold is None:
        return
    for order in (sorted(classes), sorted(classes, key=str.lower)):
        meaning = dict(zip(classes, order, strict=True))
        moved = {name for name in gold if meaning[name] != name}
        as_given, _ = skill(gold, predicted, moved)
        as_sorted, p_value = skill(gold, [meaning[name] for name in predicted], moved)
        if p_value < SIGNIFICANCE and as_sorted > GOOD_SKILL and as_given < as_sorted / 3:
            raise InputError(
                f"the array predicts badly with the columns {' '.join(classes)}, and well with the "
                f"columns {' '.join(order)}, which is the sorted order of scikit-learn's "
                "`predict_proba`; name its columns, as in "
                "Posteriors(task, array, classes=model.classes_)"
            )


def skill(gold: list[str], predicted: list[str], classes: set[str]) -> tuple[float, float]:
    """The mean recall of some classes above that of guessing, and a bound on its p-value.

    Guessing gives each class as often as `predicted` does. The bound is Chernoff's.
    """
    support, given = Counter(gold), Counter(predicted)
    right = Counter(one for one, other in zip(gold, predicted, strict=True) if one == other)
    hits = sum(right[name] for name in classes)
    expected = sum(support[name] * given[name] for name in classes) / len(gold)
    excess = sum(right[name] / support[name] - given[name] / len(gold) for name in classes)
    log_p = hits - expected - hits * math.log(hits / expected) if hits > expected else 0
    return excess / max(len(classes), 1), math.exp(log_p)
