"""Measures how processor time and memory grow with the input: linearly, if by 10 or less.

Each command and Python call runs on the first lines of the en-fr reference data, on all of it and
on ten copies, always as one document. Each system also predicts one long sentence, with 1, 50 and
500 gaps. Needs the package `pronomix` and pandas installed.
"""

import argparse
import gzip
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from measure import ROOT, Command, Cost, build, data_files, print_table, run

Stages = dict[str, str | Command]

#: The number of copies that stands for the first lines alone.
TINY = 0
BASE = "FacebookAI/xlm-roberta-base"
IMPORTS = "from pathlib import Path; from pronomix import *"
TINY_ENCODER = ROOT / "models" / "tests" / "encoder" / "tiny"
# One pass with narrow GRUs: how a network's time grows does not depend on its width.
NARROW = ["--epochs=1", "--gru=8", "--embedding=8"]
SYSTEMS: Mapping[str, Command] = {
    "lm": [],
    "baseline": ["--none-penalty=-1"],
    "linear": ["--epochs=1"],
    "anaphora": ["--epochs=1"],
    "attention": [*NARROW, "--attention=8", "--maxout=8"],
    "recurrent": [*NARROW, "--hidden=8", "--layers=1"],
    "encoder": ["--encoder", TINY_ENCODER],
}


def read(*sets: str) -> str:
    return "".join(gzip.decompress(file.read_bytes()).decode() for file in data_files(*sets))


def row(name: str, measure: Callable[[int], Cost]) -> list[str]:
    """The short runs lie on both sides of the long one, as a machine's speed drifts."""
    tiny, first, large, last = measure(TINY), measure(1), measure(10), measure(1)
    small = Cost((first.seconds + last.seconds) / 2, max(first.megabytes, last.megabytes))
    ratios = [large.seconds / small.seconds, large.megabytes / small.megabytes]
    print(name, tiny, small, large, sep="; ", flush=True)
    return [name, str(tiny), str(small), str(large), *(f"{ratio:.1f}×" for ratio in ratios)]


def write(name: str, parts: Sequence[str], times: int, tiny: int) -> None:
    Path(f"{name}{times}").write_text(
        "".join(parts[:tiny]) if times == TINY else "".join(parts) * times
    )


def write_inputs(times: int) -> None:
    """No file has document ids, so each is one document."""
    write("train", read("ted", "news", "europarl").splitlines(keepends=True), times, 300)
    write("dev", read("dev").splitlines(keepends=True), times, 300)
    gaps = range(50 * times or 1)
    source = "the cars stop when they can , " * len(gaps)
    target = " ".join(f"le|DET voiture|NOM quand|KON REPLACE_{7 * i + 4} pouvoir|VER" for i in gaps)
    links = " ".join(f"{7 * i + 1}-{5 * i + 1} {7 * i + 4}-{5 * i + 3}" for i in gaps)
    Path(f"long{times}").write_text(f"\t\t{source}\t{target}\t{links}\n")
    parsed = data_files("dev")[0].parent.parent / "reference" / "conllu"
    write(
        "links",
        (parsed / "dev300.en-fr.align").read_text().splitlines(keepends=True) * 100,
        times,
        10,
    )
    for language in ("en", "fr"):
        trees = (parsed / f"dev300.{language}.conllu").read_text().strip().split("\n\n")
        write(f"{language}.conllu", [f"{tree}\n\n" for tree in trees] * 100, times, 10)
        words = (re.findall(r"^\d+\t([^\t]+)", tree, re.MULTILINE) for tree in trees)
        write(language, [" ".join(sentence) + "\n" for sentence in words], times, 10)


def commands(kinds: list[str]) -> Stages:
    """Each command's arguments, in which `#` is the number of copies."""
    tables = " ".join(f"{kind}#.csv" for kind in kinds)
    found: Stages = {
        "extract": "extract --pair=en-fr --source=en.conllu# --target=fr.conllu# "
        "--alignment=links# --out=extracted",
        "check": "check --pair=en-fr train#",
        "rewrite": "rewrite train# --out=text#",
        "lm estimate": "lm estimate -o 3 --discount_fallback text# --out=model#.arpa",
        "lm build-binary": "lm build-binary model#.arpa model.kenlm",
        "lm query": "lm query model#.arpa text#",
    }
    for kind in kinds:
        flags = ["--pair=en-fr", "--train=train#", f"--out={kind}#"]
        found[f"train {kind}"] = ["train", kind, *flags, *SYSTEMS[kind]]
    for kind in kinds:
        found[f"predict with {kind}"] = f"predict --model={kind}1 dev# --posteriors={kind}#.csv"
        found[f"the long sentence with {kind}"] = f"predict --model={kind}1 long#"
    texts = f"--pair=en-fr --source=en# --encoder={BASE}"
    return found | {
        "tune": f"tune --pair=en-fr --gold=dev# {tables} --method=stacking --out=weights",
        "combine": f"combine --weights=weights --input=dev# {tables} --out=answers#",
        "score": "score --pair=en-fr dev# answers#",
        "compare": f"compare --pair=en-fr --gold=dev# {tables} --html=report.html",
        "audit": f"audit {texts} --translation=fr#",
        "score-mt": f"score-mt {texts} --reference=fr# ours=fr#",
    }


def calls(kinds: list[str]) -> dict[str, str]:
    """Python's calls, which read what the commands have written."""
    tables = {kind: f"{kind}#.csv" for kind in kinds}
    dev, texts = "read('dev#', pair='en-fr')", f"pair='en-fr', encoder='{BASE}'"
    return {
        "read": "read('train#', pair='en-fr')",
        "sentences": "read('train#', pair='en-fr').sentences()",
        "to_frame": "read('train#', pair='en-fr').to_frame()",
        "train": "train('lm', 'train#', pair='en-fr', out='python#')",
        "predict": f"load('{kinds[0]}1').predict({dev}).predictions",
        "tune": f"tune({dev}, {tables}, method='stacking')",
        "combine": f"combine({dev}, {tables}, Weights.load('weights'))",
        "score": f"score({dev}, 'answers#')",
        "compare": f"compare({dev}, {tables}).save_report('report.html')",
        "audit": f"audit(Path('en#'), Path('fr#'), {texts})",
        "score_mt": f"score_mt(Path('en#'), Path('fr#'), Path('fr#'), {texts})",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    arguments = parser.parse_args()
    (pronomix,) = build()
    stages: dict[str, Command] = {
        name: [pronomix, *(words.split() if isinstance(words, str) else words)]
        for name, words in commands(arguments.only).items()
    }
    for name, call in calls(arguments.only).items():
        stages[f"Python's {name}"] = [sys.executable, "-c", f"{IMPORTS}; {call}"]
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)

        def measure(command: Command, times: int) -> Cost:
            os.environ["PRONOMIX_CACHE"] = tempfile.mkdtemp(dir=work)
            return run([str(word).replace("#", str(times)) for word in command], wall=False)

        # Written by a child, as a process starts with the peak memory of its parent.
        for times in (TINY, 1, 10):
            if os.fork() == 0:
                write_inputs(times)
                os._exit(0)
            os.wait()
        rows = [row(name, partial(measure, command)) for name, command in stages.items()]
    print_table(["stage", "tiny", "once", "ten times", "time", "memory"], rows)


if __name__ == "__main__":
    main()
