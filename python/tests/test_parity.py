"""Each job gives the same results and the same errors from the command line and from Python."""

import json
import shlex
import shutil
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


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("lm", {}),
        ("baseline", {"order": 3, "fillers": 2, "skip_bad_lines": True}),
        ("linear", {"epochs": 1, "seed": 3, "device": "cpu"}),
    ],
    ids=str,
)
def test_train_and_predict(sh: Shell, exp: Experiment, kind: str, settings: Settings) -> None:
    settings = {"pair": exp.pair, "train": exp.files["train"], "dev": exp.files["dev"], **settings}
    model = pronomix.train(kind, out="ours", quiet=True, **settings)
    sh(f"pronomix train {kind} {flags(settings)} --out theirs && diff -r ours theirs")
    loaded = pronomix.load("ours")
    sh("rm -r ours")
    for kept in [model, loaded]:
        table = kept.predict(exp.files["test"], device="cpu", quiet=True)
        table.save("ours.csv")
        table.save_predictions("ours.txt")
        predict = f"pronomix predict --model theirs {exp.files['test']} --device cpu"
        sh(f"{predict} --posteriors theirs.csv | cmp - ours.txt && cmp ours.csv theirs.csv")


def test_train_and_predict_refuse(sh: Shell, exp: Experiment) -> None:
    shutil.copy(exp.files["dev"], "dev.en-de.data")
    assert_same_error(
        sh,
        f"predict --model {exp.folder} dev.en-de.data",
        lambda: pronomix.load(exp.folder).predict("dev.en-de.data"),
    )
    for settings in [
        {"train": exp.files["train"], "dev": "dev.en-de.data"},
        {"pair": exp.pair, "lm": exp.folder / "models/lm", "order": 2},
        {"pair": exp.pair},
    ]:
        assert_same_error(
            sh,
            f"train lm {flags(settings)} --out lm",
            lambda settings=settings: pronomix.train("lm", out="lm", **settings),
        )


def test_run_and_prune(sh: Shell, exp: Experiment) -> None:
    given = {"recipe": "ngrams", "pair": exp.pair, **exp.files}
    for settings in [{}, {"order": 2, "lm.order": 3, "combine.method": "exact"}]:
        changes = flags({"set": [f"{name}={value}" for name, value in settings.items()]})
        printed = sh(f"pronomix run {flags(given)} {changes} --out theirs --json").stdout
        found = pronomix.run(out="ours", settings=settings, quiet=True, **given)
        assert found.to_dict() == json.loads(printed)
        sh("diff -r ours theirs")
    pruned = [f"theirs/models/{path.name}" for path in pronomix.prune("ours")]
    assert len(pruned) == 2 and pruned == sh("pronomix prune theirs").stdout.split()
    sh("diff -r ours theirs")

    for wrong in [{"train": exp.files["test"]}, {"nn_train": exp.files["train"]}]:
        assert_same_error(
            sh,
            f"run {flags({**given, **wrong})} --out new",
            lambda wrong=wrong: pronomix.run(out="new", quiet=True, **{**given, **wrong}),
        )


def test_score(sh: Shell, exp: Experiment) -> None:
    command = f"score --pair {exp.pair} {exp.files['test']}"
    found = pronomix.score(exp.task("test"), exp.folder / "predictions.txt")
    assert found == json.loads(sh(f"pronomix {command} {exp.folder}/predictions.txt --json").stdout)
    assert ("coarse" in found) == (exp.pair == "en-fr-2015")
    table = exp.folder / "test.combined.csv"
    assert pronomix.score(exp.task("test"), table) == found
    assert json.loads(sh(f"pronomix {command} {table} --json").stdout) == found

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
        {"method": "auto", "repeats": 1},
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


def test_ensemble(sh: Shell, exp: Experiment) -> None:
    folders = {name: exp.folder / "models" / name for name in ["baseline", "lm"]}
    systems = {name: pronomix.load(folder) for name, folder in folders.items()}
    tuned = pronomix.tune(exp.task("dev"), exp.tables("dev"), method="sequential", quiet=True)
    tuned.weights.save("w.toml")
    model = pronomix.ensemble(systems, tuned.weights, out="ours")
    sh(f"pronomix ensemble --weights w.toml {named(folders)} --out theirs && diff -r ours theirs")
    test = exp.task("test")
    expected = pronomix.combine(test, exp.tables("test"), tuned.weights).to_numpy()
    for kept in [model, pronomix.load("ours")]:
        assert kept.predict(test).to_numpy() == pytest.approx(expected, abs=1e-5)
    assert_same_error(
        sh,
        f"ensemble --weights w.toml {folders['lm']} --out one",
        lambda: pronomix.ensemble({"lm": systems["lm"]}, tuned.weights, out="one"),
    )


def test_an_ensemble_refuses_a_system_whose_folder_holds_another(
    sh: Shell, exp: Experiment
) -> None:
    systems = {
        kind: pronomix.train(kind, exp.files["train"], pair=exp.pair, out="both", quiet=True)
        for kind in ["lm", "baseline"]
    }
    with pytest.raises(pronomix.Error, match="has changed since the system was loaded"):
        pronomix.ensemble(systems, pronomix.Weights.load(exp.folder / "weights.toml"), out="mix")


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
