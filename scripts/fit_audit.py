"""Tunes the audit's mix for one encoder, stores it with the sources, and prints how good it is.

    python3 scripts/fit_audit.py WORK FacebookAI/xlm-roberta-large --model exp-best-en-de

It needs the installed package, and `judged/` in PRONOMIX_SHARED. The evidence is kept in the folder
WORK; empty that after any change to how it is gathered. The figures are cross-validated by
document: each of the five talks, and each fifth of the contrastive items, is judged by weights
tuned without it. The model is the recipe `best` for en-de. Without one, the model's weight is that
of the default encoder.
"""

import argparse
import csv
import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

import pronomix
from pronomix import _native

ROOT = Path(__file__).resolve().parent.parent
FITTED = ROOT / "src/translations/audit/fitted"
JUDGED = Path(os.environ.get("PRONOMIX_SHARED", ROOT.parent / "shared")) / "data/judged"
TED = JUDGED / "mqm-ted"
CONTRASTIVE = {
    "contrapro": ["right.de", "wrong.de", "wrong2.de"],
    "lopes": ["right.fr", "wrong.fr"],
}
FOLDS = 5
#: These are also reported alone. The other seven have half as many errors.
SIX = ["Facebook-AI", "Nemo", "Online-W", "UEdin", "VolcTrans-GLAT", "eTranslation"]
#: The features that each way of calling the audit lacks, by their first word.
SETTINGS = {
    "alone": ("reference,", "others,", "model"),
    "with the reference and the others": ("model",),
    "with the model": ("reference,", "others,"),
    "with all": (),
}

Finding = dict[str, Any]


@dataclass
class Text:
    """All the pronouns of one translation, in order."""

    findings: list[Finding]
    folds: list[int]

    def evidence(self, setting: str) -> list[dict[str, Any]]:
        def without(own: dict[str, Any]) -> dict[str, Any]:
            features = own["features"].items()
            kept = {name: row for name, row in features if name.split()[0] not in SETTINGS[setting]}
            return own | {"features": kept}

        return [without(one["evidence"]) for one in self.findings]

    def tsv(self, setting: str, weights: list[str]) -> str:
        """As `audit --threshold 0 --format tsv` would print it, with each fold's own weights."""
        evidence = json.dumps(self.evidence(setting))
        doubts = [_native.doubts(own, evidence) for own in weights]
        rows = (
            f"{one['line']}\t{one['translation']['word']}\t{doubts[fold][at]:.8f}\n"
            for at, (one, fold) in enumerate(zip(self.findings, self.folds, strict=True))
        )
        return "line\twritten\tdoubt\n" + "".join(rows)


def gather(cache: Path, folder: Path, names: list[str], options: dict[str, Any]) -> dict[str, Text]:
    if not cache.exists():
        systems = {Path(name).stem: folder / name for name in names}
        found = pronomix.audit(folder / "source.en", systems, threshold=0, **options)
        cache.write_text(json.dumps(found.to_dict()["findings"]))
    findings = json.loads(cache.read_text())
    findings.sort(key=lambda one: (one["line"], one["translation"]["start"]))
    documents = list(
        accumulate(not line for line in (folder / "source.en").read_text().split("\n"))
    )
    texts = {Path(name).stem: Text([], []) for name in names}
    for one in findings:
        texts[one["system"]].findings.append(one)
        texts[one["system"]].folds.append(documents[one["line"] - 1] % FOLDS)
    return texts


def rated(system: str, text: Text) -> list[str]:
    """A pronoun is wrong if a rater marked it alone, and unknown within a longer span."""
    with (TED / "errors.csv").open() as file:
        spans = [row for row in csv.DictReader(file) if row["system"] == system]

    def truth(own: dict[str, Any]) -> str:
        lengths = [
            len(re.findall(r"\w+", row["text"]))
            for row in spans
            if int(row["line"]) == own["line"]
            and int(row["start"]) < own["end"]
            and own["start"] < int(row["end"])
        ]
        return "wrong" if 1 in lengths else "unknown" if lengths else "right"

    return [truth(one["translation"]) for one in text.findings]


def contrasted(right: Text, wrong: Text) -> list[str]:
    """Only the pronoun that the wrong translation changes is known to be right."""
    others = {
        (one["line"], one["source"]["start"], one["translation"]["word"]) for one in wrong.findings
    }
    places = (
        (one["line"], one["source"]["start"], one["translation"]["word"]) for one in right.findings
    )
    return ["unknown" if place in others else "reference" for place in places]


def tune(labelled: list[tuple[Text, str, list[str]]], held_out: int | None) -> str:
    pronouns = [
        (evidence, truth)
        for text, setting, truths in labelled
        for evidence, truth, fold in zip(text.evidence(setting), truths, text.folds, strict=True)
        if truth != "unknown" and fold != held_out
    ]
    return _native.tune_audit(json.dumps(pronouns))


def report_detection(
    ted: dict[str, Text], setting: str, weights: list[str], scorer: ModuleType
) -> None:
    audits = {name: text.tsv(setting, weights) for name, text in ted.items()}
    threshold = pronomix.audit("Yes", "Ja", pair="en-de").to_dict()["threshold"]
    figures = scorer.detection(TED, audits, threshold)
    doubts = {name: [doubt for *_, doubt in scorer.findings(tsv)] for name, tsv in audits.items()}
    truths = {name: rated(name, text) for name, text in ted.items()}
    counts = [(sum(doubts[name]), Counter(truths[name])["wrong"]) for name in ted]
    figures["Spearman"] = pd.DataFrame(counts).rank().corr().to_numpy()[0, 1]
    print(
        f"{len(ted)} of mqm-ted, {setting}:",
        ", ".join(f"{name} {value:.4g}" for name, value in figures.items()),
    )
    rows = [
        (doubt, truth)
        for name in ted
        for doubt, truth in zip(doubts[name], truths[name], strict=True)
    ]
    known = pd.DataFrame([(doubt, truth == "wrong") for doubt, truth in rows if truth != "unknown"])
    bins = known.groupby(pd.cut(known[0], [0, 0.03, 0.1, 0.3, 0.5, 1]), observed=True)
    cells = (f"{own[0].mean():.1%} and {own[1].mean():.1%} of {len(own)}" for _, own in bins)
    print("  mean doubt, and share marked:", "; ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("encoder")
    parser.add_argument("--model", type=pronomix.load)
    arguments = parser.parse_args()
    sys.path.append(str(JUDGED))
    scorer, encoder = import_module("audit_scores"), arguments.encoder
    work = arguments.work / Path(encoder).name
    work.mkdir(parents=True, exist_ok=True)

    sets = {
        name: list(gather(work / name, JUDGED / name, files, {"encoder": encoder}).values())
        for name, files in CONTRASTIVE.items()
    }
    systems = sorted(path.name for path in TED.glob("*.de") if path.stem != "ref")
    options = {"encoder": encoder, "reference": TED / "ref.de", "model": arguments.model}
    ted = gather(work / "mqm-ted", TED, systems, options)
    settings = list(SETTINGS)[: 4 if arguments.model else 2]
    labelled = [(own[0], "alone", contrasted(own[0], own[1])) for own in sets.values()]
    # Each system is seen in one setting, so that none counts twice.
    for at, (name, text) in enumerate(ted.items()):
        labelled.append((text, settings[at % len(settings)], rated(name, text)))

    weights = [tune(labelled, fold) for fold in range(FOLDS)]
    for name, texts in sets.items():
        right, *wrong = (text.tsv("alone", weights) for text in texts)
        print(
            f"{name}: {scorer.contrastive_accuracy(JUDGED / name / 'source.en', right, wrong):.1f}"
        )
    for setting in settings:
        for own in (ted, {name: ted[name] for name in SIX}):
            report_detection(own, setting, weights, scorer)
    default = json.loads((FITTED / "xlm-roberta-large.mix.json").read_text())
    mix = {"model": default.get("model", 0)} | json.loads(tune(labelled, None))
    rounded = {name: round(weight, 3) for name, weight in sorted(mix.items())}
    (FITTED / f"{Path(encoder).name}.mix.json").write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    main()
