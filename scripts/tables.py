"""Regenerates the marked tables of figures in docs/replication.md and docs/results.md.

It runs the experiments into a work folder, where a second call finds them. A table stands between
`<!-- table: NAME -->` and `<!-- end -->`. The data is in PRONOMIX_SHARED, and parsing needs spaCy
with en_core_web_sm.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

from experiments import DATA, ON_BASE, ROOT, TUNED, Experiments

#: A label, and what makes the other cells. A table's first row is its header.
Row: TypeAlias = tuple[str, Callable[[], list[str]]]
Table: TypeAlias = Callable[[Experiments], Iterator[Row]]

PAIRS = ["en-fr", "en-de", "fr-en", "de-en"]
PARTS = ["dev", "test"]
PLACE = re.compile(r"(<!-- table: (\S+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)

#: Table 1 of Hardmeier (2016): NN, LM and NN+LM.
HARDMEIER = {
    "en-fr": {
        "ce": "0.865 0.825 0.855",
        "elle": "– 0.483 0.325",
        "elles": "– 0.167 0.143",
        "il": "0.624 0.667 0.677",
        "ils": "0.787 0.747 0.810",
        "cela": "0.603 0.542 0.679",
        "on": "– 0.400 0.444",
        "OTHER": "0.873 0.889 0.905",
        "Macro-F": "0.469 0.590 0.605",
        "Macro-R": "0.508 0.598 0.606",
    },
    "en-de": {
        "er": "– 0.091 –",
        "sie": "0.793 0.716 0.788",
        "es": "0.684 0.688 0.718",
        "man": "– 0.182 0.222",
        "OTHER": "0.756 0.729 0.800",
        "Macro-F": "0.447 0.481 0.506",
        "Macro-R": "0.466 0.474 0.504",
    },
}
#: Table 1 of Dabre et al. (2016), for each of PAIRS.
KYOTO = {"macro_recall": "62.44 52.50 65.63 73.17", "accuracy": "70.51 71.28 82.93 80.33"}


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def fixed(label: str, *cells: str) -> Row:
    return label, lambda: list(cells)


def with_parses(lab: Experiments, pair: str, recipe: str, *flags: str) -> Path:
    """A run of a recipe whose first system is the anaphora network."""
    names = {
        "en-fr": ["ted.en-fr", "dev.en-fr", "test.en-fr"],
        "en-fr-2015": [
            "discomt2015/ted.en-fr",
            "discomt2015/TEDdev",
            "discomt2015/DiscoMT2015.test",
        ],
    }
    files = zip(["nn-train", "dev", "test"], names[pair], strict=True)
    given = [f"--{flag}={lab.parsed(f'{name}.data.gz')}" for flag, name in files]
    return lab.run("-".join([recipe, "parsed", *flags]), pair, recipe, *given, *flags)


def discomt(lab: Experiments) -> Iterator[Row]:
    def cells(run: Callable[[], Path]) -> list[str]:
        dev, test = (lab.scores(run(), part) for part in PARTS)
        return [percent(dev["macro_f1"]), percent(test["macro_f1"]), percent(test["accuracy"])]

    yield fixed("system", "macro-F, TEDdev", "macro-F, test", "accuracy, test")
    yield fixed("published: `whatelles`", "", "55.3", "")
    yield fixed("published: Edinburgh", "", "57.1", "")
    parsed = partial(with_parses, lab, "en-fr-2015", "hardmeier")
    yield "`hardmeier`, with parses", partial(cells, parsed)
    yield "`fast`", partial(cells, partial(lab.run, "fast", "en-fr-2015", "fast"))
    on_base = partial(lab.run, "on-base", "en-fr-2015", "best", *ON_BASE)
    yield "`best` on XLM-R base", partial(cells, on_base)


def hardmeier(pair: str, lab: Experiments) -> Iterator[Row]:
    run = lab.run("hardmeier", pair, "hardmeier")
    columns = [lab.scores(run, "test", system) for system in ["anaphora", "lm", "combined"]]
    figures = [
        [*(one["f1"] for one in scores["classes"]), scores["macro_f1"], scores["macro_recall"]]
        for scores in columns
    ]
    yield fixed(pair, "NN", "LM", "NN+LM", "paper: NN", "LM", "NN+LM")
    for (label, published), *ours in zip(HARDMEIER[pair].items(), *figures, strict=True):
        yield fixed(label, *(f"{figure:.3f}" for figure in ours), *published.split())


def source_pronoun(lab: Experiments) -> Iterator[Row]:
    yield fixed("en-fr, macro-R", *PARTS)
    for label, value in {"with the source pronoun": "true", "without": "false"}.items():
        flags = [f"--train={DATA}/ted.en-fr.data.gz", f"--set=lm.source_pronoun={value}"]
        run = lab.run(f"source-pronoun-{value}", "en-fr", "ngrams", *flags)
        yield fixed(label, *(percent(lab.scores(run, one, "lm")["macro_recall"]) for one in PARTS))


def antecedents(lab: Experiments) -> Iterator[Row]:
    def cells(run: Callable[[], Path], resolves: bool = True) -> list[str]:
        model = run() / "models/anaphora"
        found = lab.resolution(model) if resolves else {}
        keys = ["among_candidates", "first", "nearest_noun"]
        shares = [percent(found[key] / found["gaps"]) if found else "" for key in keys]
        return [*shares, percent(lab.gender_accuracy(model))]

    parsed = partial(with_parses, lab, "en-fr")
    yield fixed("the true antecedent is", "a candidate", "first", "the nearest noun", "gender")
    yield "`hardmeier`", partial(cells, partial(lab.run, "hardmeier", "en-fr", "hardmeier"))
    yield "`hardmeier`, with parses", partial(cells, partial(parsed, "hardmeier"))
    yield "`salience`, with parses", partial(cells, partial(parsed, "salience"))
    without = partial(parsed, "salience", "--set=antecedents=false")
    yield "the same without antecedents", partial(cells, without, resolves=False)


def kyoto(lab: Experiments) -> Iterator[Row]:
    def cells(measure: str) -> list[str]:
        runs = (lab.run("kyoto", pair, "kyoto") for pair in PAIRS)
        return [percent(lab.scores(run, "test", "attention")[measure]) for run in runs]

    yield fixed("measure", *PAIRS)
    for label, measure in {"macro-R": "macro_recall", "accuracy": "accuracy"}.items():
        yield label, partial(cells, measure)
        yield fixed(f"{label} in the paper", *KYOTO[measure].split())


def dev_and_test(lab: Experiments, run: Path, system: str) -> str:
    scores = (lab.scores(run, part, system) for part in PARTS)
    return " / ".join(percent(one["supported_macro_recall"]) for one in scores)


def systems(lab: Experiments) -> Iterator[Row]:
    def cells(name: str, recipe: str, system: str = "combined") -> list[str]:
        return [dev_and_test(lab, lab.run(name, pair, recipe), system) for pair in PAIRS]

    def in_int8(pair: str) -> str:
        scores = lab.table_scores(pair, "dev", lab.head_on_dev("base", pair))
        return percent(scores["supported_macro_recall"])

    yield fixed("system", *PAIRS)
    yield "`baseline`", partial(cells, "ngrams", "ngrams", "baseline")
    for system in ["lm", "linear"]:
        yield f"`{system}`", partial(cells, "fast", "fast", system)
    recurrent = lab.alone("recurrent", "epochs = 2")
    yield "`recurrent --epochs 2`", partial(cells, "recurrent", recurrent, "recurrent")
    yield "`encoder --precision int16`", partial(cells, "frozen", "frozen", "encoder")
    yield "the same in int8, on dev", lambda: list(map(in_int8, PAIRS))
    for recipe in ["fast", "frozen"]:
        yield f"recipe `{recipe}`", partial(cells, recipe, recipe)


def best(lab: Experiments) -> Iterator[Row]:
    def cells(pair: str) -> list[str]:
        run = lab.run("best", pair, "best")
        gender = percent(lab.gender_accuracy(run)) if pair == "en-fr" else ""
        return [dev_and_test(lab, run, "encoder"), dev_and_test(lab, run, "combined"), gender]

    yield fixed("pair", "the encoder alone", "recipe `best`", "its accuracy on the gender set")
    for pair in PAIRS:
        yield pair, partial(cells, pair)


def ablation(rows: list[tuple[str, str, list[str]]], lab: Experiments) -> Iterator[Row]:
    """Each of the `rows` has a label, the systems that it mixes, and its pairs."""

    def table(system: str, pair: str) -> Path:
        match system:
            case "frozen":
                return lab.head_on_dev("large", pair)
            case "tuned":
                return lab.run("tuned", pair, "best", *TUNED) / "dev.encoder.csv"
            case "base":
                return lab.run("on-base", pair, "best", *TUNED, *ON_BASE) / "dev.encoder.csv"
            case "f32" | "bf16" | "int16":
                run = lab.run(system, pair, "best", f"--set=precision={system}")
                return run / "dev.encoder.csv"
            case "unpruned":
                run = lab.run(system, pair, "best", "--set=kept_tokens=0")
                return run / "dev.encoder.csv"
            case "predicting":
                return lab.in_bf16_on_dev(lab.run("best", pair, "best"))
            case _:
                return lab.run("best", pair, "best") / f"dev.{system}.csv"

    def cell(systems: str, pair: str) -> str:
        tables = [table(system, pair) for system in systems.split()]
        return percent(lab.mixed(pair, tables)["supported_macro_recall"])

    def cells(systems: str, pairs: list[str]) -> list[str]:
        return [cell(systems, pair) if pair in pairs else "" for pair in PAIRS]

    yield fixed("`best`", *PAIRS)
    for label, systems, pairs in rows:
        yield label, partial(cells, systems, pairs)


MEMBERS = [
    ("without the n-gram model", "encoder linear", PAIRS),
    ("without the linear model", "encoder lm", PAIRS),
    ("without both", "encoder", PAIRS),
    ("without token pruning", "unpruned linear lm", ["en-fr", "en-de", "fr-en"]),
]
ENCODERS = [
    ("as it is", "encoder linear lm", PAIRS),
    ("with the encoder frozen", "frozen linear lm", ["fr-en"]),
    ("with the encoder fine-tuned", "tuned linear lm", ["de-en"]),
    ("with XLM-R base fine-tuned on 12,000 gaps", "base linear lm", ["en-fr", "de-en"]),
    ("predicting in bf16 in place of int8", "predicting linear lm", PAIRS),
    ("training and predicting in f32", "f32 linear lm", PAIRS),
    ("training and predicting in bf16", "bf16 linear lm", PAIRS),
    ("training and predicting in int16", "int16 linear lm", ["en-fr", "en-de", "de-en"]),
]

TABLES: dict[str, Table] = {
    "discomt": discomt,
    "hardmeier-en-fr": partial(hardmeier, "en-fr"),
    "hardmeier-en-de": partial(hardmeier, "en-de"),
    "source-pronoun": source_pronoun,
    "antecedents": antecedents,
    "kyoto": kyoto,
    "systems": systems,
    "best": best,
    "members": partial(ablation, MEMBERS),
    "ablation": partial(ablation, ENCODERS),
}


def markdown(rows: Iterator[Row], old: str, skip: list[str]) -> str:
    kept = {line.split("|")[1].strip(): line for line in old.splitlines()}
    lines = [
        kept.get(label)
        if any(word in label for word in skip)
        else f"| {' | '.join([label, *cells()])} |"
        for label, cells in rows
    ]
    header, *body = filter(None, lines)
    return "\n".join([header, "|---|" + "--:|" * (header.count("|") - 2), *body, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, metavar="TABLE")
    parser.add_argument("--skip", nargs="+", default=[], help="leave the rows with these words")
    parser.add_argument("--pronomix", default="pronomix", help="the command")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    lab = Experiments(arguments.work.resolve(), arguments.pronomix)
    for page in [ROOT / "docs/replication.md", ROOT / "docs/results.md"]:
        for start, name, old, end in PLACE.findall(page.read_text()):
            if name in arguments.only:
                new = markdown(TABLES[name](lab), old, arguments.skip)
                page.write_text(page.read_text().replace(start + old + end, start + new + end))


if __name__ == "__main__":
    main()
