"""`pronomix.lm` has the names, argument types and exception types of the package `kenlm`."""

import copy
import inspect
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import pronomix
from conftest import Shell, import_or_skip
from pronomix import lm

kenlm = import_or_skip("kenlm")

TEXT = ["the tide came in", "the tide went out", "a boat came in"]
CLASSES = [name for name, value in vars(kenlm).items() if inspect.isclass(value)]
#: What Cython adds to a class.
CYTHONS = {"__pyx_vtable__", "__setstate__", "__reduce_cython__", "__setstate_cython__"}


@pytest.fixture(autouse=True)
def files(sh: Shell) -> None:
    for name in ["m.arpa", "m.probing"]:
        lm.estimate(TEXT, 3, out=name, quiet=True)
    Path("pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("empty").touch()
    for name in ["m.arpa", "m.probing"]:
        Path(f"cut.{name}").write_bytes(Path(name).read_bytes()[:300])


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_all_the_names(name: str) -> None:
    theirs, ours = getattr(kenlm, name), getattr(lm, name)
    for member in set(vars(theirs)) - CYTHONS - {"__dict__", "__weakref__"}:
        found, expected = getattr(ours, member), getattr(theirs, member)
        assert callable(found) == callable(expected), member
        assert not isinstance(expected, int) or found == expected


def test_the_module_has_only_classes() -> None:
    assert {name for name in vars(kenlm) if name[0] != "_"} == {*CLASSES, "os"}
    assert set(CLASSES) <= set(lm.__all__)


#: Each runs with either module as `lm`, and sets `result` or raises.
PROGRAMS = """
result = model.path, repr(model), model.order
result = lm.Model(b"m.probing").path, lm.Model(path="absent/../m.arpa", config=config).path
model.path = b"other"; result = model.path, repr(model)
model.path = None; result = model.path
model.path = "text"
model.order = 2
model.other = 2
model.__init__("m.probing"); result = repr(model), model.score("a boat")
result = isinstance(lm.LanguageModel("m.arpa"), lm.Model), isinstance(model, lm.LanguageModel)
result = pickle.loads(pickle.dumps(model)).score("a boat"), copy.deepcopy(model).path
lm.Model()
lm.Model(1)
lm.Model(None)
lm.Model("m.arpa", {})
lm.Model("m.arpa", other=1)
lm.Model("absent")
lm.Model(".")
lm.Model("empty")
lm.Model("pointer")
lm.Model("cut.m.arpa")
lm.Model("cut.m.probing")
result = [model.score("a boat", bos, eos) for bos in [0, 1, None, "", "x"] for eos in [[], np.True_, 2.0]]
result = model.score(sentence=b"a boat", bos=0, eos=None), model.score(np.str_("a boat"))
result = model.perplexity("a boat"), model.perplexity(b""), model.perplexity("a\\x1cb")
result = list(model.full_scores(sentence=b"a ship", bos=0, eos=1)), next(model.full_scores("a"))
model.score(["a"])
model.score(None)
model.score(bytearray(b"a"))
model.score("\\udcff")
model.perplexity(1)
list(model.full_scores(1))
result = "a" in model, b"a" in model, b"\\xff" in model
1 in model
result = model.BeginSentenceWrite(one), model.NullContextWrite(two), one == two
result = model.BaseScore(in_state=one, word="a", out_state=two)
result = repr(model.BaseFullScore(in_state=one, word="ship", out_state=two))[:18]
model.BaseScore(one, 1, two)
model.BaseScore(1, "a", two)
model.BaseFullScore(one, "a", 1)
model.BeginSentenceWrite(1)
result = one == two, one != two, one <= two, one >= two, hash(one) == hash(two), copy.copy(one) == one
model.BeginSentenceWrite(two); result = one < two, one > two, two.__deepcopy__() == two
model.BeginSentenceWrite(one); model.BaseScore(one, "the", two); result = one < two
one < 1
result = repr(lm.FullScoreReturn(-0.1, 2, 1)), lm.FullScoreReturn(log_prob=-1, ngram_length=1, oov=[]).oov
lm.FullScoreReturn()
lm.FullScoreReturn("x", 1, True)
lm.FullScoreReturn(-1, 1, True).oov = False
result = config.load_method, config.show_progress, config.arpa_complain
config.load_method, config.show_progress, config.arpa_complain = 3, 0, 2; result = config.load_method, config.show_progress, config.arpa_complain
config.load_method = "read"
config.arpa_complain = None
config.load_metod = 3
result = repr(type("Mine", (lm.FullScoreReturn,), {})(-1, 1, True))
mine = type("Mine", (lm.State,), {"__init__": lambda self, cost: None})(1); result = model.BaseScore(one, "a", mine)
mine = type("Mine", (lm.Config,), {"__init__": lambda self: None})(); mine.other = 1; result = lm.Model("m.arpa", mine).order
result = type("Mine", (lm.Model,), {"score": lambda self, text: -4})("m.arpa").perplexity("a")
""".strip().splitlines()


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_does_the_same(program: str) -> None:
    def run(module: object) -> dict[str, object]:
        names = {"lm": module, "np": np, "pickle": pickle, "copy": copy}
        start = "model, config, one, two = lm.Model('m.arpa'), lm.Config(), lm.State(), lm.State()"
        exec(f"{start}\n{program}", names)
        return names

    if "result =" in program:
        assert run(lm)["result"] == run(kenlm)["result"]
    else:
        with pytest.raises(Exception) as theirs:  # noqa: B017
            run(kenlm)
        with pytest.raises(theirs.type):
            run(lm)


class Counting(lm.Model):
    def __init__(self, folder: str, name: str, *, start: int) -> None:
        super().__init__(os.path.join(folder, name))
        self.calls = start

    def score(self, sentence: str) -> float:
        self.calls += 1
        return super().score(sentence)


def test_a_subclass_has_its_own_arguments_and_pickles() -> None:
    model = Counting(".", "m.arpa", start=10)
    assert model.score("a boat") == kenlm.Model("m.arpa").score("a boat")
    again = pickle.loads(pickle.dumps(model))
    assert (again.score("a boat"), again.calls) == (model.score("a boat"), 12)
    with pytest.raises(RuntimeError, match="call Model.__init__ first"):
        lm.Model.__new__(lm.Model).score("a boat")


def test_a_bad_model_is_an_input_error_too() -> None:
    with pytest.raises(pronomix.InputError, match="not a language model"):
        lm.Model("pointer")
    with pytest.raises(ValueError, match="9 is not a valid LoadMethod"):
        lm.Config(load_method=9)


@pytest.mark.parametrize("name", ["m.arpa", "m.probing"])
@pytest.mark.parametrize("show_progress", [True, False])
@pytest.mark.parametrize("complain", list(lm.ARPALoadComplain))
def test_loading_says_as_much_as_kenlm(
    name: str, show_progress: bool, complain: int, capfd: pytest.CaptureFixture[str]
) -> None:
    said = []
    for module in [lm, kenlm]:
        config = module.Config()
        config.show_progress, config.arpa_complain = show_progress, complain
        capfd.readouterr()
        module.Model(name, config)
        text = capfd.readouterr().err
        said.append((name in text, "faster" in text, text == ""))
    assert said[0] == said[1]


@pytest.mark.parametrize("name", ["m.bin", "m.probing", "m.trie"])
@pytest.mark.parametrize("method", [None, *lm.LoadMethod])
def test_only_a_lazy_model_needs_its_file(name: str, method: int | None) -> None:
    lm.estimate(TEXT, 3, out=name, quiet=True)
    model = lm.Model(name) if method is None else lm.Model(name, lm.Config(load_method=method))
    before, again = model.score_many(TEXT), copy.copy(model)
    is_lazy, maps = method == lm.LoadMethod.LAZY, Path("/proc/self/maps")
    if maps.exists():
        assert maps.read_text().count(os.path.realpath(name)) == (2 if is_lazy else 0)
    if not is_lazy:
        shutil.copyfile("empty", name)
    assert model.score_many(TEXT) == again.score_many(TEXT) == before
