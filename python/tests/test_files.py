"""A `TaskFile` and its `Posteriors` hold their contents, whatever becomes of the files."""

import copy
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import pronomix
from conftest import ROOT, Shell

LINES = [
    "il\t\tIt rains\tREPLACE_0 pleuvoir|VER\t0-0 1-1\n",
    "elles\t\tThey sing\tREPLACE_0 chanter|VER\t0-0 1-1\n",
    "ce\t\tIt is\tREPLACE_0 être|VER\t0-0 1-1\n",
]
TEXT = "".join(LINES)
PARSES = "".join(
    f"1\t{first}\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\t{second}\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    for first, second in (line.split("\t")[2].split() for line in LINES)
)
INPUTS = {"t.en-fr.data": TEXT, "t.en-fr.doc-ids": "1\n1\n2\n", "t.en-fr.conllu": PARSES}


@pytest.fixture
def table(sh: Shell) -> pronomix.Posteriors:
    """A table for a file with document ids, parses and a pair of its own."""
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    shutil.copy(ROOT / "task/pairs/en-fr.toml", "pair.toml")
    task = pronomix.read("t.en-fr.data", "pair.toml")
    return pronomix.Posteriors(task, np.random.default_rng(1).dirichlet([1] * 8, 3) * 0.99)


def everything(table: pronomix.Posteriors) -> tuple[object, ...]:
    task = table.task
    gaps = pronomix.compare(task, {"mine": table}, resamples=100).gaps().to_csv()
    return task.path, task.sentences(), table.to_numpy().tolist(), pronomix.score(task, table), gaps


@pytest.mark.parametrize("text", [TEXT.replace("elles\t", "ils\t"), LINES[0], "damaged"])
def test_a_change_on_the_disk_does_not_reach_a_file_that_was_read(
    table: pronomix.Posteriors, text: str
) -> None:
    model = pronomix.train("lm", "t.en-fr.data", out="lm", quiet=True)
    predicted = model.predict("t.en-fr.data", quiet=True)
    before = everything(table), everything(predicted)
    Path("t.en-fr.data").write_text(text)
    Path("t.en-fr.doc-ids").write_text("1\n")
    assert (everything(table), everything(predicted)) == before
    model.predict(table.task, quiet=True).save_predictions("predictions")
    assert len(Path("predictions").read_text().splitlines()) == len(LINES)


def test_they_pickle_by_value(table: pronomix.Posteriors, sh: Shell) -> None:
    before = everything(table)
    Path("pickled").write_bytes(pickle.dumps(table))
    sh("rm t.en-fr.* pair.toml")
    sh(
        """python -c 'import pickle; pickle.dump(pickle.load(open("pickled", "rb")), open("again", "wb"))'"""
    )
    assert everything(pickle.loads(Path("again").read_bytes())) == before
    assert everything(copy.deepcopy(table)) == before
    assert pickle.loads(pickle.dumps(table.task)).sentences() == table.task.sentences()


@pytest.mark.parametrize("name", [*INPUTS, "pair.toml"])
def test_saving_spares_every_input(
    table: pronomix.Posteriors, name: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    path = Path(name).absolute()
    before = path.read_bytes()
    monkeypatch.chdir(path.parent.parent)
    for save in [table.save, table.save_predictions, copy.deepcopy(table).save]:
        with pytest.raises(pronomix.InputError, match="would overwrite an input"):
            save(path)
    assert path.read_bytes() == before


def test_a_table_serves_only_its_own_text(table: pronomix.Posteriors) -> None:
    for old, new in [("They sing", "They dance"), ("chanter", "danser")]:
        Path("other.en-fr.data").write_text(TEXT.replace(old, new))
        with pytest.raises(pronomix.InputError, match="had other sentences than .*other.en-fr"):
            pronomix.score("other.en-fr.data", table)
    Path("blind.en-fr.data").write_text("".join(line[line.index("\t") :] for line in LINES))
    blind = pronomix.Posteriors("blind.en-fr.data", table)
    assert blind.task.gold is None
    assert pronomix.score(table.task, blind) == pronomix.score(table.task, table)
