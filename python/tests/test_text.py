"""From plain text, with spaCy and the real encoder. The texts are model-written."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import pronomix
from conftest import ROOT, Shell


@pytest.fixture(autouse=True)
def texts(sh: Shell) -> None:
    shutil.copytree(ROOT / "examples/translations", ".", dirs_exist_ok=True)


@pytest.mark.usefixtures("pipelines")
def test_one_command_makes_a_task_file_of_a_short_text(sh: Shell) -> None:
    sh("pronomix extract --source doc.en --target ref.fr --out doc.en-fr.data --keep kept")
    task = pronomix.read("doc.en-fr.data")
    sentences = task.sentences()
    assert task.gold == ["elle", "ils", "il", "elle", "ils", "ce"]
    assert [one.line for one in sentences if one.starts_document] == [1, 6]
    assert sentences[3].target[:2] == ["REPLACE_0", "être"]
    assert (sentences[0].source[3], sentences[0].target[4]) == ("lamp", "lampe")
    assert (3, 4) in sentences[0].links and sentences[0].tags[4] == "NOM"

    kept = "--source kept/source.conllu --target kept/target.conllu --alignment kept/links"
    sh(f"pronomix extract --pair en-fr {kept} --out - | cmp - doc.en-fr.data")


@pytest.mark.usefixtures("pipelines")
def test_translations_are_scored_from_plain_text(sh: Shell) -> None:
    printed = sh("pronomix score-mt --source doc.en --reference ref.fr a.fr b.fr --json").stdout
    found = {one["name"]: one["cases"] for one in json.loads(printed)["apt"]["systems"]}
    assert found == {"a.fr": [3, 0, 3, 0, 0, 0], "b.fr": [5, 0, 1, 0, 0, 0]}


@pytest.mark.usefixtures("pipelines")
def test_an_audit_names_the_lines_of_the_file(sh: Shell, demo: Path) -> None:
    flags = f"--model {demo} --source doc.en --translation a.fr --threshold 0 --format json"
    found = json.loads(sh(f"pronomix audit {flags}").stdout)["findings"]
    written = {one["line"]: one["class"] for one in found}
    assert written == {2: "il", 4: "elles", 5: "il", 8: "il", 9: "ils", 10: "ce"}


@pytest.mark.usefixtures("pipelines")
def test_with_links_the_text_is_tokenised_and_a_translation_may_be_empty(sh: Shell) -> None:
    Path("en").write_text("Is it new ?\n\nIt 's gone .\n# They swim\n")
    Path("fr").write_text("Est-il neuf ?\n\n\n# Elles nagent\n")
    Path("links").write_text("0-0 1-0 2-1 3-2\n\n\n1-1 2-2\n")
    extract = "pronomix extract --source en --target fr --alignment links --out x.en-fr.data"
    sh(extract)
    assert pronomix.read("x.en-fr.data").gold == ["il", "OTHER", "elles"]

    Path("links").write_text("0-0\n\n\n1-9\n")
    assert "links:4: the link `1-9` lies outside" in sh(extract, status=2).stderr


def test_texts_out_of_step_are_refused(sh: Shell) -> None:
    for edit, message in [
        ("$d", "bad.fr: the text ends at line 9, but doc.en at 10"),
        ("2d", "bad.fr:6: this line has text, but that of doc.en is empty"),
    ]:
        script = f"sed '{edit}' a.fr > bad.fr; pronomix score-mt --source doc.en --reference ref.fr bad.fr"
        assert message in sh(script, status=2).stderr


def test_what_is_missing_is_named(sh: Shell) -> None:
    arguments = "extract --source doc.en --target ref.fr --out x"
    said = sh(f"pronomix {arguments} --source-parser en_absent", status=2).stderr
    assert "`python -m spacy download en_absent` gets it" in said
    without = "import sys, runpy; sys.modules['spacy'] = None; runpy.run_module('pronomix', run_name='__main__')"
    said = sh(f'{sys.executable} -c "{without}" {arguments}', status=2).stderr
    assert "doc.en: plain text needs spaCy; install pronomix's extra `text`" in said
