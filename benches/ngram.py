"""Runs pronomix and KenLM's tools in turn on the en-fr training stream, and prints the ratios."""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from kenlm_tools import build_tools
from measure import ROOT, Command, Cost, alternate, build, data_files, output, print_table, run

TRAINING_SETS = ("ted", "news", "europarl")


@dataclass(frozen=True)
class Bench:
    pronomix: Path
    queries: Path
    kenlm: dict[str, Path]
    work: Path
    rounds: int

    def ours(self, text: Path, memory: str, flag: str, out: str | Path) -> Command:
        settings: Command = ["-o", "6", "-S", memory, "-T", self.work]
        return [self.pronomix, "lm", "estimate", *settings, "--text", text, flag, out]

    def lmplz(self, text: Path, memory: str, out: str | Path) -> Command:
        settings: Command = ["-o", "6", "-S", memory, "-T", f"{self.work}/"]
        return [self.kenlm["lmplz"], *settings, "--text", text, "--arpa", out]

    def fresh(self, name: str) -> Path:
        """A path with nothing at it, so that no side pays for freeing an old file."""
        (self.work / name).unlink(missing_ok=True)
        return self.work / name


def compare(name: str, ours: Cost, theirs: Cost) -> list[str]:
    return [name, str(ours), str(theirs), f"{theirs.seconds / ours.seconds:.1f}×"]


def build_models(bench: Bench, text: Path) -> list[list[str]]:
    arpa, fresh = bench.work / "kenlm.arpa", bench.fresh
    cost = alternate(
        bench.rounds,
        {
            "lmplz": lambda: run(bench.lmplz(text, "1G", fresh(arpa.name))),
            "to ARPA": lambda: run(bench.ours(text, "1G", "--arpa", fresh("ours.arpa"))),
            "to model": lambda: run(bench.ours(text, "1G", "--out", fresh("ours.bin"))),
            "build_binary": lambda: run([bench.kenlm["build_binary"], arpa, fresh("kenlm.bin")]),
            "convert": lambda: run([bench.pronomix, "lm", "convert", arpa, fresh("copy.bin")]),
        },
    )
    both = cost["lmplz"].then(cost["build_binary"])
    return [
        compare("text to a model, against `lmplz` + `build_binary`", cost["to model"], both),
        compare("text to ARPA, against `lmplz`", cost["to ARPA"], cost["lmplz"]),
        compare("ARPA to a model, against `build_binary`", cost["convert"], cost["build_binary"]),
    ]


def decode(bench: Bench, text: Path) -> list[list[str]]:
    pronomix, work, model = bench.pronomix, bench.work, bench.work / "ours.bin"
    (dev,) = data_files("dev")
    output(pronomix, "-q", "train", "lm", "--pair=en-fr", "--lm", model, "--out", work / "lm")
    output(pronomix, "rewrite", "--test", dev, "--out", work / "dev.txt")
    with text.open("rb") as lines:
        words = sorted({word for line in lines for word in line.split()})
    classes = [word for word in words if word.startswith(b"REPLACE_")]
    entries = [[b"REPLACE", *classes], *([word, word] for word in words)]
    (work / "gaps.map").write_bytes(b"".join(b" ".join(entry) + b"\n" for entry in entries))

    predict: Command = [pronomix, "predict", "--model", work / "lm", dev, "--posteriors", "-"]
    disambig: Command = [pronomix, "disambig", "-lm", model, "-order", "6", "-posteriors"]
    files: Command = ["-map", work / "gaps.map", "-text", work / "dev.txt"]
    cost = alternate(
        bench.rounds,
        {
            "loading": lambda: run([bench.kenlm["query"], work / "kenlm.arpa"]),
            "predict": lambda: run(predict),
            "disambig": lambda: run([*disambig, *files]),
        },
    )
    return [
        compare(f"`{name}` on dev, against loading the ARPA file", cost[name], cost["loading"])
        for name in ("predict", "disambig")
    ]


def query(bench: Bench) -> list[list[str]]:
    unseen = bench.work / "unseen.txt"
    output(bench.pronomix, "rewrite", *data_files("dev", "test"), "--out", unseen)
    ours, theirs = bench.work / "ours.bin", bench.work / "kenlm.bin"
    rates = json.loads(output(bench.queries, ours, theirs, unseen))
    sizes = [model.stat().st_size / 2**20 for model in (ours, theirs)]
    measures = [
        ("in batches", rates["batched"], rates["kenlm"]),
        ("in a lattice", rates["lattice"], rates["kenlm lattice"]),
        ("word by word", rates["singly"], rates["kenlm"]),
    ]
    rows = [
        [
            f"words on one thread, {name}, against probing",
            *(f"{rate / 1e6:.1f} M/s" for rate in (own, peer)),
            f"{own / peer:.2f}×",
        ]
        for name, own, peer in measures
    ]
    size = ["size of the model", *(f"{s:.0f} MB" for s in sizes), f"{sizes[1] / sizes[0]:.2f}×"]
    return [*rows, size]


def speed(bench: Bench, text: Path) -> None:
    rows = [*build_models(bench, text), *decode(bench, text), *query(bench)]
    print_table(["measure", "pronomix", "KenLM", "ratio"], rows)


def scale_rows(bench: Bench, text: Path, tokens: int, cap: int, rounds: int) -> list[list[str]]:
    """`cap` is in MB. lmplz gets it as `-S` alone: under the kernel's cap it hangs or aborts."""
    fresh = bench.fresh
    bound = f"{cap}M"

    def capped(command: Command) -> Cost:
        return run(command, heap=cap << 20)

    costs = alternate(
        rounds,
        {
            "pronomix, to a model": lambda: capped(bench.ours(text, bound, "--out", fresh("big"))),
            "pronomix, to ARPA": lambda: capped(bench.ours(text, bound, "--arpa", fresh("big"))),
            "`lmplz`, to ARPA": lambda: run(bench.lmplz(text, bound, fresh("big"))),
        },
    )
    with (bench.work / "big").open("rb") as arpa:
        ngrams = sum(int(line.split(b"=")[1]) for line in arpa.read(4096).split(b"\n")[1:7])
    size = [f"{tokens / 1e6:.1f}M", f"{ngrams / 1e6:.1f}M", f"{cap} MB"]
    return [
        [*size, name, str(cost), f"{cost.seconds / tokens * 1e9:.0f}"]
        for name, cost in costs.items()
    ]


def scale(bench: Bench, text: Path) -> None:
    # Grown in another process, since a child's peak memory starts from its parent's.
    grower, large = ROOT / "benches" / "growing_text.py", bench.work / "large.txt"
    tokens = int(output("wc", "-w", text).split()[0])
    rows = scale_rows(bench, text, tokens, 200, bench.rounds)
    tokens = int(output(sys.executable, grower, text, "10", large))
    rows += scale_rows(bench, large, tokens, 2000, 1)
    print_table(["tokens", "n-grams", "heap cap", "job", "time, memory", "ns per token"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "scale"], help="scale needs 25 GB of disk")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (default: 3)")
    arguments = parser.parse_args()
    files = data_files(*TRAINING_SETS)
    pronomix, queries = build("queries")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(pronomix, queries, build_tools(), Path(work), arguments.rounds)
        text = bench.work / "train.txt"
        output(pronomix, "rewrite", *files, "--out", text)
        {"speed": speed, "scale": scale}[arguments.part](bench, text)


if __name__ == "__main__":
    main()
