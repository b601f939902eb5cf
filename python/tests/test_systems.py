"""The package gives what the commands give."""

import json
import xml.dom.minidom
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pronomix
from conftest import SCRIPTS, Shell


def test_a_task_file_is_read_as_its_columns_say(sh: Shell) -> None:
    Path("a.en-fr.data").write_text(
        "\t\tFish .\tpoisson|NOM .|.\t0-0\nils\tils|PRON\tSo they swim\tREPLACE_1 nager|VER\t1-0 2-1\n"
    )
    task = pronomix.read("a.en-fr.data")
    assert (task.pair, len(task), task.gold) == ("en-fr", 1, ["ils"])
    assert task.sentences()[1] == pronomix.Sentence(
        line=2,
        starts_document=False,
        source=["So", "they", "swim"],
        target=["REPLACE_1", "nager"],
        tags=["", "VER"],
        links=[(1, 0), (2, 1)],
        gaps=[pronomix.Gap(source=1, target=0, gold="ils")],
    )
    assert task.to_frame().values.tolist() == [
        ["ils", "they", 1, 0, "So they swim", "REPLACE_1 nager"]
    ]

    sh(r"sed 's/^ils\tils|PRON/\t/' a.en-fr.data > blind.data")
    assert pronomix.read("blind.data", pair="en-fr").gold is None


@pytest.mark.parametrize(
    ("kind", "settings"), [("lm", {"order": np.int64(3)}), ("linear", {"epochs": 2})]
)
def test_training_gives_the_commands_table(
    sh: Shell, demo: Path, dev: pronomix.TaskFile, kind: str, settings: dict[str, int]
) -> None:
    train = demo / "sample-train.en-fr.data"
    flags = " ".join(f"--{name} {value}" for name, value in settings.items())
    sh(f"pronomix train {kind} --train {train} --dev {dev.path} {flags} --out theirs")
    sh(f"pronomix predict --model theirs {dev.path} --posteriors theirs.csv --out theirs.txt")

    table = pronomix.train(kind, train, dev=dev, out="ours", quiet=True, **settings).predict(dev)
    expected = pd.read_csv("theirs.csv", index_col=["line", "gap"])
    pd.testing.assert_frame_equal(table.to_frame(), expected, atol=1e-6)
    table.save("ours.csv")
    table.save_predictions("ours.txt")
    sh("cmp ours.csv theirs.csv && cmp ours.txt theirs.txt")
    assert pronomix.load("theirs").predict(dev.path).predictions == table.predictions
    printed = sh(f"pronomix score {dev.path} ours.txt --json").stdout
    assert pronomix.score(dev, table) == json.loads(printed)


def test_tuning_mixing_and_comparing_give_the_commands_figures(
    sh: Shell, demo: Path, dev: pronomix.TaskFile
) -> None:
    paths = {name: demo / f"dev.{name}.csv" for name in ["anaphora", "lm"]}
    both = f"{paths['anaphora']} {paths['lm']}"
    systems = {"anaphora": paths["anaphora"], "lm": pd.read_csv(paths["lm"])}

    tuned = pronomix.tune(dev, systems, method="log-linear", repeats=2)
    flags = "--method log-linear --repeats 2 --out theirs.toml --json"
    assert tuned.figures == json.loads(sh(f"pronomix tune --gold {dev.path} {both} {flags}").stdout)
    held_out = pronomix.score(dev, tuned.held_out)["macro_recall"]
    assert held_out == pytest.approx(tuned.figures["held_out"]["value"])

    tuned.weights.save("ours.toml")
    swapped = dict(reversed(systems.items()))
    pronomix.combine(dev, swapped, pronomix.Weights.load("theirs.toml")).save_predictions("ours")
    sh(f"pronomix combine --weights ours.toml --input {dev.path} {both} | cmp - ours")
    with pytest.raises(pronomix.InputError, match="the weights are for anaphora, lm"):
        pronomix.combine(dev, {"lm": paths["lm"]}, tuned.weights)

    found = pronomix.compare(
        dev, systems, weights=tuned.weights, breakdown="pronoun", resamples=200
    )
    flags = "--weights ours.toml --breakdown pronoun --resamples 200 --json"
    printed = json.loads(sh(f"pronomix compare --gold {dev.path} {both} {flags}").stdout)
    assert found.to_dict() == printed
    recall = 100 * printed["systems"][1]["scores"]["macro_recall"]
    assert found.to_frame().loc["lm", "macro-R"] == pytest.approx(recall, abs=0.005)
    assert list(found.gaps()["gold"]) == dev.gold


def test_a_comparison_draws_itself_and_names_stay_text(demo: Path, dev: pronomix.TaskFile) -> None:
    systems = {"<script>": demo / "dev.lm.csv", "gold": dev.gold}
    found = pronomix.compare(dev, systems, resamples=100)
    drawn = found._repr_html_()
    assert "<table" in drawn and "&lt;script&gt;" in drawn and "<script>" not in drawn
    xml.dom.minidom.parseString(drawn[drawn.index("<svg") :])
    assert "Differences in macro-R" in repr(found)
    assert r"\begin{tabular}" in found.render("f-scores", "latex")


def test_a_recipe_runs_as_the_command_runs_it(sh: Shell, demo: Path) -> None:
    files = {name: demo / f"sample-{name}.en-fr.data" for name in ["train", "dev", "test"]}
    flags = " ".join(f"--{name} {path}" for name, path in files.items())
    printed = sh(f"pronomix run --recipe ngrams {flags} --set order=3 --out theirs --json").stdout
    outcome = pronomix.run("ngrams", out="ours", settings={"order": 3}, quiet=True, **files)
    assert outcome.to_dict() == json.loads(printed)
    pronomix.load("ours").predict(files["test"]).save_predictions("predicted.txt")
    sh("cmp predicted.txt theirs/predictions.txt")


def test_a_stored_command_runs_only_where_it_is_allowed(
    sh: Shell, demo: Path, dev: pronomix.TaskFile
) -> None:
    command = (
        f"touch ran; {SCRIPTS}/pronomix predict --model {demo}/models/lm {{input}} --posteriors -"
    )
    sh(f"pronomix train command --train {dev.path} --out mine --predict '{command}'")
    with pytest.raises(pronomix.InputError, match="allow_commands=True"):
        pronomix.load("mine")
    with pytest.raises(pronomix.InputError, match="allow_commands=True"):
        pronomix.score(dev, "mine")
    assert not Path("ran").exists()
    table = pronomix.load("mine", allow_commands=True).predict(dev)
    assert table.predictions == pronomix.Posteriors(dev, demo / "dev.lm.csv").predictions


def test_exceptions_have_the_commands_messages(sh: Shell) -> None:
    Path("bad.en-fr.data").write_text("ils\tils|PRON\tThey\tREPLACE_7\t0-0\n")
    for name, kind in [("bad.en-fr.data", ValueError), ("absent.en-fr.data", OSError)]:
        with pytest.raises(kind) as raised:
            pronomix.train("lm", name, out="lm")
        assert isinstance(raised.value, pronomix.Error)
        printed = sh(f"pronomix train lm --train {name} --out lm", status=2).stderr
        assert printed == f"error: {raised.value}\n"
    with pytest.raises(pronomix.InputError, match="`lm` has no setting `epochs`"):
        pronomix.train("lm", "bad.en-fr.data", out="lm", epochs=1)
