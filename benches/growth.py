"""Measures how processor time and memory grow with the input: linearly, if by 10 or less.

Each stage runs on the en-fr reference data and on ten copies of it, always as one document. Each
system also predicts one long sentence, with 50 and with 500 gaps.
"""

import argparse
import gzip
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from measure import ROOT, Command, Cost, build, data_files, print_table, run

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
    first, large, last = measure(1), measure(10), measure(1)
    small = Cost((first.seconds + last.seconds) / 2, max(first.megabytes, last.megabytes))
    ratios = [large.seconds / small.seconds, large.megabytes / small.megabytes]
    print(name, small, large, flush=True)
    return [name, str(small), str(large), *(f"{ratio:.1f}×" for ratio in ratios)]


def write_inputs(times: int) -> None:
    """No file has document ids, so each is one document."""
    Path(f"train{times}").write_text(read("ted", "news", "europarl") * times)
    Path(f"dev{times}").write_text(read("dev") * times)
    gaps = range(50 * times)
    source = "the cars stop when they can , " * len(gaps)
    target = " ".join(f"le|DET voiture|NOM quand|KON REPLACE_{7 * i + 4} pouvoir|VER" for i in gaps)
    links = " ".join(f"{7 * i + 1}-{5 * i + 1} {7 * i + 4}-{5 * i + 3}" for i in gaps)
    Path(f"long{times}").write_text(f"\t\t{source}\t{target}\t{links}\n")
    parsed = data_files("dev")[0].parent.parent / "reference" / "conllu"
    for name in ("en.conllu", "fr.conllu", "en-fr.align"):
        Path(f"{name}{times}").write_text((parsed / f"dev300.{name}").read_text() * 100 * times)


def stages(kinds: list[str]) -> dict[str, str | Command]:
    """Each stage's arguments, in which `#` is the number of copies."""
    tables = " ".join(f"{kind}#.csv" for kind in kinds)
    found: dict[str, str | Command] = {
        "extract": "extract --pair=en-fr --source=en.conllu# --target=fr.conllu# "
        "--alignment=en-fr.align# --out=extracted",
        "check": "check --pair=en-fr train#",
        "rewrite": "rewrite train# --out=text",
    }
    for kind in kinds:
        flags = ["--pair=en-fr", "--train=train#", f"--out={kind}#"]
        found[f"train {kind}"] = ["train", kind, *flags, *SYSTEMS[kind]]
    for kind in kinds:
        found[f"predict with {kind}"] = f"predict --model={kind}1 dev# --posteriors={kind}#.csv"
        found[f"the long sentence with {kind}"] = f"predict --model={kind}1 long#"
    return found | {
        "tune": f"tune --pair=en-fr --gold=dev# {tables} --method=stacking --out=weights",
        "combine": f"combine --weights=weights --input=dev# {tables} --out=answers#",
        "score": "score --pair=en-fr dev# answers#",
        "compare": f"compare --pair=en-fr --gold=dev# {tables} --html=report.html",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    kinds = parser.parse_args().only
    (pronomix,) = build()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)

        def stage(arguments: str | Command) -> Callable[[int], Cost]:
            words = arguments.split() if isinstance(arguments, str) else arguments

            def measure(times: int) -> Cost:
                os.environ["PRONOMIX_CACHE"] = tempfile.mkdtemp(dir=work)
                filled = (str(word).replace("#", str(times)) for word in words)
                return run([pronomix, *filled], wall=False)

            return measure

        # Written by a child, as a process starts with the peak memory of its parent.
        for times in (1, 10):
            if os.fork() == 0:
                write_inputs(times)
                os._exit(0)
            os.wait()
        rows = [row(name, stage(arguments)) for name, arguments in stages(kinds).items()]
    print_table(["stage", "once", "ten times", "time", "memory"], rows)


if __name__ == "__main__":
    main()
