"""Each job gives the same results and the same errors from the command line and from Python."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import pronomix
from conftest import Shell, shell

Settings = Mapping[str, Any]


def flags(settings: Settings) -> str:
    """Keyword arguments as the command's flags."""
    words = []
    for name, given in settings.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            words.append(flag if value is True else f"{flag}={value}")
    return shlex.join(words)


@dataclass
class Experiment:
    """A run of two n-gram systems on the demo's sample."""

    pair: str
    folder: Path
    files: dict[str, Path]

    def task(self, part: str) -> pronomix.TaskFile:
        return pronomix.read(self.files[part], pair=self.pair)

    def tables(self, part: str) -> dict[str, Path]:
        return {name: self.folder / f"{part}.{name}.csv" for name in ["lm", "baseline"]}

    def arguments(self, part: str) -> str:
        """What `tune` and `compare` take."""
        return f"--pair {self.pair} --gold {self.files[part]} {named(self.tables(part))}"


def named(tables: Mapping[str, Path]) -> str:
    return shlex.join(f"{name}={path}" for name, path in tables.items())


@pytest.fixture(scope="module", params=["en-fr", "en-fr-2015"])
def exp(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, demo: Path
) -> Experiment:
    folder = tmp_path_factory.mktemp("parity")
    files = {part: demo / f"sample-{part}.en-fr.data" for part in ["train", "dev", "test"]}
    shell(f"pronomix run --recipe ngrams --pair {request.param} {flags(files)} --out exp", folder)
    return Experiment(request.param, folder / "exp", files)


def assert_same_error(sh: Shell, command: str, call: Callable[[], object]) -> None:
    with pytest.raises(pronomix.Error) as raised:
        call()
    assert sh(f"pronomix {command}", status=2).stderr.splitlines()[-1] == f"error: {raised.value}"


def test_score(sh: Shell, exp: Experiment) -> None:
    command = f"score --pair {exp.pair} {exp.files['test']}"
    found = pronomix.score(exp.task("test"), exp.folder / "predictions.txt")
    assert found == json.loads(sh(f"pronomix {command} {exp.folder}/predictions.txt --json").stdout)
    assert ("coarse" in found) == (exp.pair == "en-fr-2015")

    Path("short.txt").write_text("\n")
    for name in ["short.txt", "absent.txt"]:
        assert_same_error(
            sh, f"{command} {name}", lambda name=name: pronomix.score(exp.task("test"), name)
        )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "stacking", "l2": 10, "folds": 3, "repeats": 2},
        {"objective": "macro-recall", "step": 0.25},
        {"correction": "prior", "temperature": True, "folds": 2, "prior_from": "train"},
        {"lambda": 0.3},
    ],
    ids=flags,
)
def test_tune(sh: Shell, exp: Experiment, settings: Settings) -> None:
    settings = {name: exp.files.get(value, value) for name, value in settings.items()}
    tuned = pronomix.tune(exp.task("dev"), exp.tables("dev"), quiet=True, **settings)
    command = f"pronomix tune {exp.arguments('dev')} {flags(settings)} --out theirs.toml --json"
    assert tuned.figures == json.loads(sh(command).stdout)
    official = "macro-f" if exp.pair == "en-fr-2015" else "macro-recall"
    assert tuned.figures["objective"] == settings.get("objective", official)
    tuned.weights.save("ours.toml")
    sh("cmp ours.toml theirs.toml")


@pytest.mark.parametrize(
    "settings",
    [{"l2": 5}, {"folds": 1}, {"repeats": 0}, {"lambda": 2}, {"prior_from": "absent.data"}],
    ids=flags,
)
def test_tune_refuses(sh: Shell, exp: Experiment, settings: Settings) -> None:
    assert_same_error(
        sh,
        f"tune {exp.arguments('dev')} {flags(settings)}",
        lambda: pronomix.tune(exp.task("dev"), exp.tables("dev"), **settings),
    )


def test_combine(sh: Shell, exp: Experiment) -> None:
    task, (lm, baseline) = exp.task("test"), exp.tables("test").values()
    weights = pronomix.Weights.load(exp.folder / "weights.toml")
    command = f"combine --weights {exp.folder}/weights.toml --input {task.path}"
    for tables in [{"lm": lm, "baseline": baseline}, {"baseline": baseline, "renamed": lm}]:
        mixed = pronomix.combine(task, tables, weights)
        mixed.save("ours.csv")
        mixed.save_predictions("ours.txt")
        sh(f"pronomix {command} {named(tables)} --posteriors theirs.csv | cmp - ours.txt")
        sh(f"cmp ours.csv theirs.csv && cmp ours.txt {exp.folder}/predictions.txt")
    for tables in [{"lm": lm}, exp.tables("dev")]:
        assert_same_error(
            sh,
            f"{command} {named(tables)}",
            lambda tables=tables: pronomix.combine(task, tables, weights),
        )


@pytest.mark.parametrize(
    ("part", "settings"),
    [
        ("test", {}),
        ("test", {"by": "gap", "resamples": 200, "seed": 3, "without": ["ce", "il"]}),
        ("test", {"resamples": 100, "labels": "labels.csv", "breakdown": ["pronoun", "length"]}),
        ("dev", {"resamples": 100, "weights": "weights.toml"}),
    ],
    ids=str,
)
def test_compare(sh: Shell, exp: Experiment, part: str, settings: Settings) -> None:
    task = exp.task(part)
    task.to_frame()[["source_position"]].set_axis(["place"], axis=1).to_csv("labels.csv")
    sh(f"cp {exp.folder}/weights.toml .")
    weights = {"weights": pronomix.Weights.load("weights.toml")} if "weights" in settings else {}
    found = pronomix.compare(task, exp.tables(part), **{**settings, **weights})
    command = f"pronomix compare {exp.arguments(part)} {flags(settings)}"
    assert found.to_dict() == json.loads(sh(f"{command} --json --gaps gaps.csv --html a").stdout)
    pd.testing.assert_frame_equal(found.gaps(), pd.read_csv("gaps.csv", index_col=["line", "gap"]))
    found.save_report("b")
    sh("cmp a b")
    assert (
        found.render("f-scores", "latex") == sh(f"{command} --table f-scores --format latex").stdout
    )


@pytest.mark.parametrize(
    "settings",
    [{"resamples": 5}, {"without": "he"}, {"breakdown": "colour"}, {"labels": "absent.csv"}],
    ids=flags,
)
def test_compare_refuses(sh: Shell, exp: Experiment, settings: Settings) -> None:
    settings = {"resamples": 100, **settings}
    assert_same_error(
        sh,
        f"compare {exp.arguments('test')} {flags(settings)}",
        lambda: pronomix.compare(exp.task("test"), exp.tables("test"), **settings),
    )


def test_an_unknown_table_is_refused(sh: Shell, exp: Experiment) -> None:
    found = pronomix.compare(exp.task("test"), exp.tables("test"), resamples=100)
    command = f"compare {exp.arguments('test')} --resamples 100 --table confusion:nobody"
    assert_same_error(sh, command, lambda: found.render("confusion:nobody"))
