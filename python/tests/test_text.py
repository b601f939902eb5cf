"""From plain text, with spaCy and the real encoder. The texts are model-written."""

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
def test_strings_give_the_task_file_that_files_give(sh: Shell) -> None:
    sh("pronomix extract --source doc.en --target ref.fr --out doc.en-fr.data")
    escaped = Path("ref.fr").read_text().replace("'", "&#39;").replace("-", "\u2011")
    task = pronomix.extract(Path("doc.en").read_text(), escaped, pair="en-fr")
    assert task.sentences() == pronomix.read("doc.en-fr.data").sentences()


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
