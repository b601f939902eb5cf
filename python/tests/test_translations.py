"""`audit` and `score-mt` with the real XLM-R base, and without spaCy. The texts are model-written."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest

import pronomix
from conftest import ROOT, Shell, skip

BASE = "FacebookAI/xlm-roberta-base"
SOURCE = [
    "My aunt sold her car.",
    "It was too slow.",
    "The table is heavy, so we left it in the kitchen.",
    "The city is proud of its museums.",
    "It is snowing in the mountains.",
]
RIGHT = [
    "Meine Tante hat ihren Wagen verkauft.",
    "Er war zu langsam.",
    "Der Tisch ist schwer, also ließen wir ihn in der Küche.",
    "Die Stadt ist stolz auf ihre Museen.",
    "Es schneit in den Bergen.",
]
WRONG = [
    line.replace("Er war", "Es war").replace("ihn", "es").replace("ihre M", "seine M")
    for line in RIGHT
]


@pytest.fixture(autouse=True)
def texts(sh: Shell) -> None:
    shutil.copytree(ROOT / "examples/translations", ".", dirs_exist_ok=True)
    try:
        pronomix.score_candidates("It is.", ["Es ist."], pair="en-de", encoder=BASE)
    except pronomix.Error as error:
        skip(str(error))


def audit(source, translations, **options) -> pronomix.Audit:
    return pronomix.audit(source, translations, encoder=BASE, quiet=True, **options)


def test_wrong_subjects_objects_and_possessives_are_the_most_doubtful() -> None:
    found = audit(SOURCE, WRONG, pair="en-de", threshold=0).findings
    assert sorted((one.line, one.written, one.suggestion, one.antecedent) for one in found[:3]) == [
        (2, "Es", "Er", "Wagen"),
        (3, "es", "ihn", "Tisch"),
        (4, "seine", "ihre", "Stadt"),
    ]
    assert all(WRONG[one.line - 1][one.start : one.end] == one.written for one in found)
    assert found[2].doubt > 0.2 > found[3].doubt
    assert audit(SOURCE, RIGHT, pair="en-de").findings == []


def test_a_paragraph_is_audited_as_its_sentences_are() -> None:
    found = audit(" ".join(SOURCE * 20), " ".join(RIGHT * 19 + WRONG), pair="en-de", threshold=0)
    assert len(found.findings) == 80
    assert found.findings[0].translation in WRONG[1:4]


def test_an_adjective_that_agrees_with_a_wrong_pronoun_does_not_excuse_it(sh: Shell) -> None:
    found = audit(Path("doc.en"), {"a": Path("a.fr"), "b": Path("b.fr")}, threshold=0)
    assert sorted((one.system, one.line) for one in found.findings[:3]) == [
        ("a", 2),
        ("a", 4),
        ("a", 8),
    ]
    flags = f"--source doc.en --translation a=a.fr b=b.fr --threshold 0 --encoder {BASE}"
    assert json.loads(sh(f"pronomix audit {flags} --format json").stdout) == found.to_dict()
    assert pickle.loads(pickle.dumps(found)).to_frame().equals(found.to_frame())
    with pytest.raises(pronomix.Error, match="would overwrite an input"):
        found.save_report("a.fr")


def test_candidates_are_ranked_by_their_context() -> None:
    candidates = ["Er ist kaputt.", "Sie ist kaputt.", "Es ist kaputt.", "Kaputt.", ""]
    for best, before in enumerate(["Wo ist der Drucker?", "Wo ist die Lampe?", "Wo ist das Auto?"]):
        scores = pronomix.score_candidates(
            "It is broken.", candidates, target_context=before, pair="en-de", encoder=BASE
        )
        assert scores.index(min(scores[:3])) == best and scores[3:] == [0, 0]


def test_a_string_is_text_and_mistakes_in_it_are_named() -> None:
    for translation, message in [
        ("a.fr", "is a file's name; give pathlib.Path"),
        (["Er\nwar"], "translation:1: this line has a line break"),
        (RIGHT[:4], "translation: the text ends at line 4, but source at 5"),
        (SOURCE, "translation:2: the text looks like English"),
    ]:
        with pytest.raises(pronomix.Error, match=message):
            audit(SOURCE, translation, pair="en-de")


@pytest.mark.usefixtures("pipelines")
def test_a_model_s_probabilities_reach_the_pronouns_that_are_its_gaps(demo: Path) -> None:
    found = audit(Path("doc.en"), Path("a.fr"), model=pronomix.load(demo), threshold=0).to_dict()
    lines = [one["line"] for one in found["findings"] if "model" in one["evidence"]["features"]]
    assert sorted(lines) == [2, 4, 5, 8, 9]


def test_another_noun_s_pronoun_is_no_error_and_no_parser_is_needed(sh: Shell) -> None:
    without = "import sys, runpy; sys.modules['spacy'] = None; runpy.run_module('pronomix', run_name='__main__')"
    arguments = "score-mt --source doc.en --reference ref.fr a.fr b.fr --json"
    printed = json.loads(sh(f'{sys.executable} -c "{without}" {arguments}').stdout)
    found = {
        one["name"]: (one["cases"], one["correct"]["value"]) for one in printed["apt"]["systems"]
    }
    assert found == {"a.fr": ([3, 0, 3, 0, 0, 0], 0.5), "b.fr": ([5, 0, 1, 0, 0, 0], 1)}

    source, reference, *own = (
        Path(name).read_text() for name in ["doc.en", "ref.fr", "a.fr", "b.fr"]
    )
    scores = pronomix.score_mt(
        source, reference, dict(zip(found, own, strict=True)), pair="en-fr", quiet=True
    )
    assert scores.to_dict() == printed
    assert list(scores.to_frame("errors")["line"]) == [2, 4, 8]
    assert "Correct pronouns" in repr(scores) and "Correct pronouns" in scores._repr_html_()


@pytest.mark.parametrize(
    ("pair", "source", "reference", "changes"),
    [
        (
            "en-de",
            "How is it going?\nIf it snows, the school closes.\nNow it is warm enough.\nOn Monday it was windy.",
            "Wie geht es?\nWenn es schneit, schließt die Schule.\nJetzt ist es warm genug.\nAm Montag war es windig.",
            [(" es", "'s"), (" es", "’s"), (" es", "&#39;s")],
        ),
        (
            "en-fr",
            "-Is it still open?\n-Have they eaten?\n-It's a small problem.\n-I think that it squeaks.",
            "-Est-elle encore ouverte ?\n-Ont-ils mangé ?\n-C'est un petit problème.\n-Je pense qu'elle grince.",
            [("-", "\u2011"), ("'", "&#39;"), ("'", "’"), ("\n-", "\n– "), (" ?", "\u202f?")],
        ),
    ],
)
def test_however_a_pronoun_is_written_it_is_identical(pair, source, reference, changes) -> None:
    systems = {str(change): reference.replace(*change) for change in changes}
    scores = pronomix.score_mt(source, reference, systems, pair=pair, quiet=True).to_dict()
    assert [one["cases"][0] for one in scores["apt"]["systems"]] == [4] * len(changes)
