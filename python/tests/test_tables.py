"""Every way to give a table from Python: names beat positions."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pronomix


@pytest.fixture(scope="module")
def table(demo: Path, dev: pronomix.TaskFile) -> pronomix.Posteriors:
    return pronomix.Posteriors(dev, demo / "dev.lm.csv")


class ArrowTable:
    """As pyarrow's, whose `columns` are the arrays and not their names."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.column_names, self.columns = list(frame), [frame[name].to_numpy() for name in frame]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[self.column_names.index(name)]


def test_every_form_of_a_table_is_the_same_table(table: pronomix.Posteriors) -> None:
    array, frame = np.asarray(table), table.to_frame()
    shuffled = frame.sample(frac=1, random_state=1)[frame.columns[::-1]]
    flat = shuffled.reset_index().rename(columns=str.upper)
    columns = flat.to_dict("list")
    forms = {
        "f32": array.astype(np.float32),
        "Fortran": np.asfortranarray(array),
        "lists": array.tolist(),
        "itself": table,
        "index": shuffled,
        "index in capitals": shuffled.rename_axis(["Line", "GAP"]),
        "index without names": shuffled.rename_axis([None, None]),
        "index and column": shuffled.reset_index("gap"),
        "columns": flat,
        "columns and a shuffled index": flat.sample(frac=1, random_state=2),
        "further columns": shuffled.join(table.task.to_frame()),
        "positions": frame.reset_index(drop=True),
        "joined batches": pd.concat(part.reset_index(drop=True) for part in [frame[:9], frame[9:]]),
        "polars": pl.DataFrame(columns),
        "lazy polars": pl.LazyFrame(columns),
        "polars by position": pl.DataFrame(frame[frame.columns[::-1]].to_dict("list")),
        "Arrow": ArrowTable(flat),
        "dict of lists": columns,
        "dict of Series": dict(shuffled.items()),
        "dict by gap": dict(zip(shuffled.index, shuffled[frame.columns].to_numpy(), strict=True)),
        "list of dicts": flat.to_dict("records"),
        "structured array": flat.to_records(index=False),
        "Series of rows": pd.Series(list(array), frame.index).sample(frac=1, random_state=1),
    }
    for name, form in forms.items():
        found = pronomix.Posteriors(table.task, form).to_numpy()
        np.testing.assert_allclose(found, array, atol=1e-6, err_msg=name)


def test_every_form_of_labels_is_matched_by_gap(dev: pronomix.TaskFile) -> None:
    labels = dev.to_frame()["gold"].sort_values()
    for form in [
        dev.gold,
        pd.Series(dev.gold),
        pl.Series(dev.gold),
        labels,
        labels.astype("category"),
        labels.str.upper().rename_axis(["LINE", "Gap"]),
        labels.to_dict(),
        labels.reset_index(),
        pl.DataFrame(labels.reset_index().to_dict("list")),
        pd.get_dummies(labels).reindex(columns=dev.classes, fill_value=False),
    ]:
        assert pronomix.Posteriors(dev, form).predictions == dev.gold


def test_reordered_rows_are_not_taken_by_position(table: pronomix.Posteriors) -> None:
    frame, labels = table.to_frame().reset_index(drop=True), pd.Series(table.predictions)
    for form in [
        labels.sort_values(),
        labels[::-1],
        frame.sample(frac=1, random_state=1),
        frame.set_axis(frame.index + 1).rename_axis("id").sort_values("il"),
        frame.set_axis(frame.index % 32).sort_values("il"),
        frame.sort_values("il").reset_index(),
        pl.DataFrame(frame.to_dict("list")).with_row_index().sort("il"),
    ]:
        with pytest.raises(pronomix.InputError, match="the index is out of order"):
            pronomix.score(table.task, form)


def test_classes_name_the_columns(table: pronomix.Posteriors) -> None:
    task, frame = table.task, table.to_frame()
    classes = np.unique(task.classes)
    array = frame[classes].to_numpy()
    numbered = pd.DataFrame(array, frame.index).sample(frac=1, random_state=1)
    for form in [array, numbered, frame]:
        found = pronomix.Posteriors(task, form, classes=classes)
        np.testing.assert_allclose(found.to_numpy(), table.to_numpy(), atol=1e-6)
    assert pronomix.score(task, array, classes=classes) == pronomix.score(task, table)

    some = pronomix.Posteriors(task, [[0.25, 0.75]] * len(task), classes=["OTHER", "ça"])
    assert some.to_numpy()[0].tolist() == [0, 0, 0, 0, 0, 0.75, 0, 0.25]
    for form, names, message in [
        (array, classes[1:], "`classes` has 7 names"),
        (array, range(8), "`0` is not a class of en-fr"),
        (array[:, :2], ["cela", "ça"], "the class `cela` twice"),
        (frame[["il", "ce"]], ["il", "on"], "no column `on`"),
        (table, classes, "leave `classes` out"),
        (task.gold, classes, "these are labels"),
    ]:
        with pytest.raises(pronomix.InputError, match=message):
            pronomix.Posteriors(task, form, classes=names)
    with pytest.raises(TypeError, match="in order"):
        pronomix.Posteriors(task, array, classes=set(classes))


def test_sorted_columns_are_refused_wherever_a_table_is_taken(table: pronomix.Posteriors) -> None:
    task = table.task
    array = table.to_frame()[sorted(task.classes)].to_numpy()
    weights = pronomix.tune(task, {"mine": table}, quiet=True).weights
    for call in [
        lambda: pronomix.Posteriors(task, array.tolist()),
        lambda: pronomix.score(task, array),
        lambda: pronomix.compare(task, {"mine": array}),
        lambda: pronomix.tune(task, {"mine": array}),
        lambda: pronomix.combine(task, {"mine": array}, weights),
    ]:
        with pytest.raises(pronomix.InputError, match=r"classes=model\.classes_"):
            call()
    assert pronomix.score(task, array, classes=task.classes)["accuracy"] < 0.2


def test_sorted_columns_are_refused_where_sorting_leaves_some_in_place(tmp_path: Path) -> None:
    classes, path = ["er", "sie", "es", "man", "OTHER"], tmp_path / "t.en-de.data"
    path.write_text("".join(f"{name}\t\tIt is\tREPLACE_0 sein|VERB\t0-0\n" for name in classes * 9))
    array = [[float(name == gold) for name in sorted(classes)] for gold in classes * 9]
    with pytest.raises(pronomix.InputError, match="well with the columns OTHER er es man sie"):
        pronomix.score(path, array)


def test_a_weak_system_is_not_refused(table: pronomix.Posteriors) -> None:
    task, random = table.task, np.random.default_rng(1)
    constant = [np.tile(row, (len(task), 1)) for row in [*np.eye(8), np.full(8, 1 / 8)]]
    noise = [random.dirichlet([1] * 8, len(task)) for _ in range(100)]
    for array in [*constant, *noise, *(0.9 * one + 0.1 * table.to_numpy() for one in noise)]:
        np.testing.assert_allclose(pronomix.Posteriors(task, array).to_numpy(), array)


def test_a_bad_table_is_refused(demo: Path, dev: pronomix.TaskFile) -> None:
    good = np.full((len(dev), 8), 1 / 8)
    holed = good.copy()
    holed[2, 3] = np.nan
    other = pronomix.Posteriors(demo / "sample-test.en-fr.data", demo / "test.lm.csv")
    for table, message in [
        (good.T, f"has the shape [8, {len(dev)}], not [{len(dev)}, 8]"),
        (good[1:], "give a row for each gap"),
        (good.ravel(), "has the shape"),
        (holed, "row 2 ("),
        (holed, "has NaN"),
        (good * np.inf, "has inf"),
        (np.log(good), "not logarithms"),
        (good * 2, "sums to 2.0000"),
        (good.astype(complex), "not an array of probabilities"),
        ([[1.0], [0.5, 0.5]], "not an array of probabilities"),
        (pd.DataFrame(holed, columns=dev.classes), "`nan` under `il`"),
        (pd.DataFrame(good[1:], columns=dev.classes), "rows for the"),
        (["il"], f"1 classes for the {len(dev)} gaps"),
        (["he"] * len(dev), "`he` is not a class of en-fr"),
        (good[:, 1:], "7 columns for the 8 classes of en-fr; name them, as in classes="),
        ({"il": [1], "ce": [0, 1]}, "not columns of equal length"),
        ({}, "not columns of equal length"),
        (None, "not an array of probabilities"),
        (pd.DataFrame(good), "no column `ce`"),
        (pd.Series(["il", None] + ["il"] * (len(dev) - 2)), "is not a class of en-fr"),
        (dev.to_frame()["gold"][1:], "no row for gap"),
        (dev.to_frame()["gold"].droplevel("gap"), "only one of `line` and `gap`"),
        (pd.concat([dev.to_frame()["gold"]] * 2), "a second row for gap"),
        (other, "the table is for"),
    ]:
        with pytest.raises(pronomix.InputError, match="^mine: .*" + re.escape(message)):
            pronomix.tune(dev, {"mine": table})
