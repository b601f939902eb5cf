"""`pronomix.lm` against the package `kenlm`."""

import copy
import gzip
import pickle
import random
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

import pronomix
from conftest import Shell, import_or_skip
from pronomix import lm

kenlm = import_or_skip("kenlm")

WORDS = [f"w{number}" for number in range(300)] + ["ça", "a\N{NO-BREAK SPACE}b"]


def text(seed: int, count: int) -> list[str]:
    """Words by Zipf's law, so that long n-grams recur."""
    rng, weights = random.Random(seed), [1 / rank**1.5 for rank in range(1, len(WORDS) + 1)]
    return [" ".join(rng.choices(WORDS, weights, k=rng.randrange(15))) for _ in range(count)]


TRAINING = text(1, 3000)
QUERIES = [
    *text(2, 300),
    "",
    "w0 unseen w1",
    " w0\tw1\x0bw2\x0c\r\n",
    "ça <s> </s> <unk>",
    WORDS[-1],
]


@pytest.fixture(scope="module", params=["m.arpa", "m.probing", "m.trie", "m.bin", "pruned.arpa"])
def models(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> tuple[lm.Model, kenlm.Model]:
    """Ours and theirs. They read the same file, unless it is in our own format."""
    path = tmp_path_factory.mktemp("lm") / request.param
    theirs = path.with_suffix(".arpa") if path.suffix == ".bin" else path
    for out in {path, theirs}:
        lm.estimate(TRAINING, 4, out=out, prune=[0, 1] if "pruned" in path.name else [], quiet=True)
    return lm.Model(path), kenlm.Model(str(theirs))


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_scores_are_kenlms(models: tuple[lm.Model, kenlm.Model], bos: bool, eos: bool) -> None:
    ours, theirs = models
    expected = pytest.approx([theirs.score(one, bos, eos) for one in QUERIES], abs=1e-4)
    assert [ours.score(one, bos=bos, eos=eos) for one in QUERIES] == expected
    assert ours.score_many((one.encode() for one in QUERIES), bos, eos) == expected
    for one in QUERIES:
        both = zip(ours.full_scores(one, bos, eos), theirs.full_scores(one, bos, eos), strict=True)
        for found, (log10, order, is_unknown) in both:
            assert found == (pytest.approx(log10, abs=1e-4), order, is_unknown)


def test_the_rest_is_kenlms(models: tuple[lm.Model, kenlm.Model]) -> None:
    ours, theirs = models
    assert ours.order == theirs.order == 4
    expected = pytest.approx([theirs.perplexity(one) for one in QUERIES], rel=1e-4)
    assert [ours.perplexity(one) for one in QUERIES] == expected
    assert ours.perplexity_many(QUERIES) == expected
    words = [*WORDS, "unseen", "<s>", "</s>", "<unk>", "", b"w1"]
    assert [word in ours for word in words] == [word in theirs for word in words]
    assert pickle.loads(pickle.dumps(ours)).score("w0 w1") == ours.score("w0 w1")


@pytest.mark.parametrize("start", ["BeginSentenceWrite", "NullContextWrite"])
def test_the_stateful_calls_are_kenlms(models: tuple[lm.Model, kenlm.Model], start: str) -> None:
    def walk(module: ModuleType, model: lm.Model) -> list[float]:
        found = []
        for sentence in QUERIES:
            state, after = module.State(), module.State()
            getattr(model, start)(state)
            for word in [*sentence.split(" "), "</s>"]:
                full = model.BaseFullScore(state, word, module.State())
                found += [model.BaseScore(state, word, after), full.log_prob]
                found += [full.ngram_length, float(full.oov)]
                state = copy.copy(after)
        return found

    assert walk(lm, models[0]) == pytest.approx(walk(kenlm, models[1]), abs=1e-4)


def test_states_are_equal_where_the_history_that_matters_is() -> None:
    model = lm.estimate(TRAINING, 2, quiet=True)

    def after(words: str) -> lm.State:
        state = lm.State()
        for word in words.split():
            model.BaseScore(state, word, state)
        return copy.deepcopy(state)

    assert len({after("w1 w0"), after("w2 w0"), after("w0 w1")}) == 2


def test_a_file_and_any_iterable_give_the_commands_model(sh: Shell) -> None:
    Path("text.gz").write_bytes(gzip.compress("\n".join([*TRAINING, ""]).encode()))
    sh("pronomix lm estimate -o 3 text.gz --arpa expected.arpa")
    with gzip.open("text.gz", "rt") as lines:
        lists = (sentence.split(" ") for sentence in TRAINING)
        for source in ["text.gz", Path("text.gz"), TRAINING, lists, lines]:
            model = lm.estimate(source, order=3, out="found.arpa", quiet=True)
            sh("cmp found.arpa expected.arpa")
    assert model.score_many(TRAINING * 3) == pytest.approx(list(map(model.score, TRAINING * 3)))


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {}),
        ("-o 2", {"order": 2}),
        ("--prune 0 1", {"prune": [0, 1]}),
        ("--discount_fallback 0.25 0.75", {"discount_fallback": (0.25, 0.75)}),
        ("--skip_symbols", {"skip_symbols": True}),
        ("--limit_vocab_file words", {"limit_vocab_file": "words"}),
        ("--interpolate_unigrams 0", {"interpolate_unigrams": False}),
        ("--vocab_pad 1000", {"vocab_pad": 1000}),
        ("--verbose_header", {"verbose_header": True}),
        ("-S 8M -T . --threads 1", {"memory": 8 << 20, "temp_dir": ".", "threads": 1}),
    ],
)
def test_the_command_and_python_give_the_same_model(
    sh: Shell, flags: str, settings: dict[str, Any]
) -> None:
    Path("text").write_text("\n".join(TRAINING[:30]) + (" <s>" if "skip" in flags else ""))
    Path("words").write_text("w0 w1 w2")
    sh(f"pronomix lm estimate text {flags} --arpa command.arpa --out command.bin")
    for name in ["arpa", "bin"]:
        model = lm.estimate("text", out=f"python.{name}", **settings)
        assert Path(f"python.{name}").read_bytes() == Path(f"command.{name}").read_bytes()
    Path("queries").write_text("".join(f"{one}\n" for one in QUERIES[:50]))
    for flag, has_marks in [("", True), ("-n", False)]:
        printed = sh(f"pronomix lm query command.bin queries -v sentence {flag}").stdout
        totals = [float(line.split()[1]) for line in printed.splitlines()]
        assert model.score_many(QUERIES[:50], has_marks, has_marks) == pytest.approx(
            totals, abs=1e-4
        )


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("-o 11", {"order": 11}),
        ("--prune 1 0", {"prune": [1, 0]}),
        ("--discount_fallback 1 1 1 1", {"discount_fallback": [1] * 4}),
        ("--interpolate_unigrams 0 --vocab_pad 9", {"interpolate_unigrams": False, "vocab_pad": 9}),
        ("-T absent/", {"temp_dir": "absent/"}),
        ("--out text", {"out": "text"}),
        ("--limit_vocab_file words --out words", {"limit_vocab_file": "words", "out": "words"}),
    ],
)
def test_the_command_and_python_refuse_the_same_settings(
    sh: Shell, flags: str, settings: dict[str, Any]
) -> None:
    sh("echo a b | tee text > words")
    with pytest.raises(pronomix.InputError) as raised:
        lm.estimate("text", **settings)
    assert sh(f"pronomix lm estimate text {flags}", status=2).stderr == f"error: {raised.value}\n"


def test_an_open_text_is_not_overwritten(sh: Shell) -> None:
    Path("text").write_text("a b\n")
    with open("text") as lines, pytest.raises(pronomix.InputError, match="overwrite an input"):
        lm.estimate(lines, out="text")


def test_bad_input_is_refused(sh: Shell) -> None:
    with pytest.raises(pronomix.InputError, match="the sentences:2: `<s>` is a symbol"):
        lm.estimate(["a", "<s> a"])
    with pytest.raises(pronomix.InputError, match="the training text is empty"):
        lm.estimate([])
    with pytest.raises(pronomix.InputError, match="the order is 11"):
        lm.estimate(["a"], 11)
    with pytest.raises(ZeroDivisionError):
        lm.estimate(str(1 / number) for number in [1, 0])
    with pytest.raises(OSError, match="cannot read .*absent.arpa"):
        lm.Model("absent.arpa")
    with pytest.raises(TypeError, match="`score` takes one"):
        lm.estimate(["a"], quiet=True).score_many("a b")
