"""Weights and comparisons behave as Python's own values."""

import copy
import multiprocessing
import pickle
from pathlib import Path

import pandas as pd
import pytest

import pronomix
from conftest import Shell


def assert_same(one: pronomix.Comparison, other: pronomix.Comparison) -> None:
    assert (one.to_dict(), one.plots(), repr(one)) == (other.to_dict(), other.plots(), repr(other))
    assert all(one.render(name, "latex") == other.render(name, "latex") for name in one.tables)
    pd.testing.assert_frame_equal(one.gaps(), other.gaps())
    one.save_report("one.html")
    other.save_report("other.html")
    assert Path("one.html").read_text() == Path("other.html").read_text()


def test_results_pickle_by_value(sh: Shell, demo: Path) -> None:
    sh(f"mkdir gone; cp {demo}/sample-* {demo}/dev.*.csv gone")
    files = {name: f"gone/sample-{name}.en-fr.data" for name in ["train", "dev", "test"]}
    dev = pronomix.read(files["dev"])
    systems = {
        name: pronomix.Posteriors(dev, f"gone/dev.{name}.csv") for name in ["anaphora", "lm"]
    }
    tuned = pronomix.tune(dev, systems, method="stacking", quiet=True)
    compared = pronomix.compare(dev, systems, weights=tuned.weights, resamples=100)
    outcome = pronomix.run("ngrams", out="gone/exp", quiet=True, **files)
    pickled = pickle.dumps((tuned, compared, outcome))
    sh("rm -r gone")

    again, *comparisons = copy.deepcopy(pickle.loads(pickled))
    assert again.figures == tuned.figures
    assert again.held_out.predictions == tuned.held_out.predictions
    tuned.weights.save("one.toml")
    again.weights.save("other.toml")
    sh("cmp one.toml other.toml")
    for one, other in zip([compared, outcome], comparisons, strict=True):
        assert_same(one, other)


def test_gaps_hold_the_users_own_labels(sh: Shell, dev: pronomix.TaskFile) -> None:
    labels = dev.to_frame()[[]]
    for name, values in {"animacy": ["+animate", "-animate"], "code": ["007", "1"]}.items():
        labels[name] = [values[gap % 2] for gap in range(len(dev))]
    labels["step"] = -1
    labels.to_csv("labels.csv")
    found = pronomix.compare(dev, {"gold": dev.gold}, labels="labels.csv", resamples=100)
    pd.testing.assert_frame_equal(found.gaps()[labels.columns], labels)
    with pytest.raises(pronomix.InputError, match="overwrite an input"):
        found.save_report("labels.csv")


def report(gold: Path, name: str) -> None:
    task = pronomix.read(gold)
    pronomix.compare(task, {"gold": task.gold}, resamples=100).save_report(name)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_saves_a_report_after_its_parent(sh: Shell, dev: pronomix.TaskFile) -> None:
    report(dev.path, "parent.html")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        # The limit only ends a hang.
        pool.apply_async(report, (dev.path, "child.html")).get(timeout=600)
    sh("cmp parent.html child.html")


def test_a_comparison_names_the_overlap_of_its_run(sh: Shell, demo: Path) -> None:
    train, dev, test = (demo / f"sample-{name}.en-fr.data" for name in ["train", "dev", "test"])
    found = pronomix.run(
        "ngrams", out="exp", train=[train, test], dev=dev, test=test, allow_overlap=True, quiet=True
    )
    for one in [found, pronomix.compare(test, {"lm": "exp/test.lm.csv"}, resamples=100)]:
        assert one.to_dict()["overlap"][0]["set"] == "test"
        assert "test scores too high" in repr(one) and one.to_frame().attrs["overlap"]
    assert pronomix.score(test, "exp/predictions.txt")["overlap"] == found.to_dict()["overlap"]


def test_a_comparison_has_its_verdict_its_previous_sentences_and_pdfs(demo: Path) -> None:
    dev = pronomix.read(demo / "sample-dev.en-fr.data")
    systems = {"<a>": ["il"] * len(dev), "lm": demo / "dev.lm.csv"}
    found = pronomix.compare(dev, systems, breakdown="pronoun", resamples=100)
    assert found.verdict.startswith("On sample-dev.en-fr.data, lm has the best macro-R")
    assert repr(found).endswith(found.verdict) and "over &lt;a&gt; is" in found._repr_html_()
    assert list(found.to_frame("differences-by-pronoun")["systems"]) == ["lm vs <a>"] * 2

    first = found.gaps().reset_index().iloc[0]
    lines = (demo / "sample-dev.en-fr.data").read_text().splitlines()
    assert first["previous_source"] == lines[first["line"] - 2].split("\t")[2]
    assert found.pdf_plots().keys() == found.plots().keys()
    assert all(pdf.startswith(b"%PDF-") for pdf in found.pdf_plots().values())
