"""Runs each network in pronomix and in PyTorch in turn on the CPU, and prints the ratios.

Both sides start from the same weights and see the same batches. The benchmark fails unless they
also reach the same loss and predict the same probabilities.
"""

import argparse
import csv
import json
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import ROOT, Command, alternate, build, data_files, output, print_table, run


@dataclass(frozen=True)
class Workload:
    sets: tuple[str, ...]
    steps: int
    variants: tuple[str, ...]


WORKLOADS = {
    "anaphora": Workload(("ted",), 2000, ("dense", "sparse")),
    "attention": Workload(("ted", "news", "europarl"), 30, ("packed", "padded")),
    "recurrent": Workload(("ted", "news", "europarl"), 30, ("packed", "padded")),
}
# Dropout differs between the sides, and rounding grows as training goes on.
LOSS_TOLERANCE = 0.03
PROBABILITY_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Bench:
    pronomix: Path
    steps: Path
    work: Path
    threads: int
    rounds: int

    def torch(self, job: str, kind: str, variant: str) -> Command:
        script = ROOT / "benches" / "torch_side.py"
        return [sys.executable, script, job, kind, variant, str(self.threads), self.work, "cpu"]

    def paces(self, sides: Mapping[str, Command]) -> dict[str, dict[str, float]]:
        """Runs all sides in turn, and gives the median of each figure that each prints."""
        runs: dict[str, list[dict[str, float]]] = {name: [] for name in sides}
        for _ in range(self.rounds):
            for name, command in sides.items():
                runs[name].append(json.loads(output(*command)))
                print(f"{name}: {runs[name][-1]}", file=sys.stderr)
        return {
            name: {key: statistics.median(run[key] for run in found) for key in found[0]}
            for name, found in runs.items()
        }


def training(bench: Bench, kind: str, workload: Workload) -> list[str]:
    ours: Command = [bench.steps, "time", kind, str(workload.steps), *data_files(*workload.sets)]
    theirs = {variant: bench.torch("train", kind, variant) for variant in workload.variants}
    paces = bench.paces({"pronomix": ours, **theirs})
    if any(abs(p["loss"] / paces["pronomix"]["loss"] - 1) > LOSS_TOLERANCE for p in paces.values()):
        sys.exit(f"the two sides do not learn alike: {paces}")
    rates = {name: pace["examples_per_second"] for name, pace in paces.items()}
    best = max(workload.variants, key=rates.__getitem__)
    figures = [f"{rates['pronomix']:.0f}/s", f"{rates[best]:.0f}/s ({best})"]
    return [f"{kind}, training examples", *figures, f"{rates['pronomix'] / rates[best]:.1f}×"]


def prediction(bench: Bench, kind: str, workload: Workload) -> list[str]:
    table = bench.work / "ours.csv"
    flags: Command = ["--model", bench.work / "model", "--posteriors", table]
    ours: Command = [bench.pronomix, "predict", "--device=cpu", *flags, *data_files("dev")]
    theirs = {v: partial(run, bench.torch("predict", kind, v)) for v in workload.variants}
    costs = alternate(bench.rounds, {"pronomix": partial(run, ours), **theirs})

    rows = [row[2:] for row in csv.reader(table.read_text().splitlines()[1:])]
    expected = json.loads((bench.work / "torch.json").read_text())
    pairs = (pair for both in zip(rows, expected, strict=True) for pair in zip(*both, strict=True))
    if (difference := max(abs(float(a) - b) for a, b in pairs)) > PROBABILITY_TOLERANCE:
        sys.exit(f"the two sides' probabilities differ by {difference}")
    best = min(workload.variants, key=lambda variant: costs[variant].seconds)
    ratio = f"{costs[best].seconds / costs['pronomix'].seconds:.1f}×"
    return [f"{kind}, predicting dev", str(costs["pronomix"]), f"{costs[best]} ({best})", ratio]


def write_corpus(path: Path, words: int) -> None:
    """Sentences of 30 words in which each word of the vocabulary occurs at least twice."""
    generator = random.Random(1)
    tokens = [f"w{index % words}" for index in range(1_200_000)]
    generator.shuffle(tokens)
    with path.open("w") as file:
        for start in range(0, len(tokens), 30):
            sentence = tokens[start : start + 30]
            target = [*sentence[:15], "REPLACE_0", *sentence[15:]]
            gold = generator.choice(["il", "elle"])
            file.write(f"{gold}\t\t{' '.join(sentence)}\t{' '.join(target)}\t\n")


def vocabulary(bench: Bench) -> None:
    files = {words: bench.work / f"{words}.data" for words in (30_000, 600_000)}
    for words, path in files.items():
        write_corpus(path, words)
    rows = []
    for kind in ("attention", "recurrent"):
        steps = str(WORKLOADS[kind].steps)
        paces = bench.paces({str(w): [bench.steps, "time", kind, steps, files[w]] for w in files})
        if any(abs(pace["vocabulary"] - int(words)) > 200 for words, pace in paces.items()):
            sys.exit(f"the vocabularies are not the intended ones: {paces}")
        small, large = (80_000 / pace["examples_per_second"] for pace in paces.values())
        rows.append([kind, f"{small:.0f} ms", f"{large:.0f} ms", f"{large / small:.2f}×"])
    print_table(["step of 80 examples", "30,000 words", "600,000 words", "ratio"], rows)


def against_earlier(bench: Bench, earlier: Path, kinds: list[str]) -> None:
    rows = []
    for kind, workload in {**WORKLOADS, "linear": Workload(("ted",), 2000, ())}.items():
        if kind in kinds:
            job: Command = ["time", kind, str(workload.steps), *data_files(*workload.sets)]
            paces = bench.paces({"now": [bench.steps, *job], "earlier": [earlier, *job]})
            now, then = (pace["examples_per_second"] for pace in paces.values())
            rows.append([kind, f"{now:.0f}/s", f"{then:.0f}/s", f"{now / then:.2f}×"])
    print_table(["training examples", "now", "earlier", "ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = [*WORKLOADS, "vocabulary"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--earlier", type=Path, help="race another commit's benchmark `steps`, and not PyTorch"
    )
    arguments = parser.parse_args()
    pronomix, steps = build("steps")
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(pronomix, steps, Path(work), arguments.threads, arguments.rounds)
        if arguments.earlier:
            return against_earlier(bench, arguments.earlier, [*arguments.only, "linear"])
        rows = []
        for kind, workload in WORKLOADS.items():
            if kind in arguments.only:
                files = data_files("dev", *workload.sets)
                output(steps, "export", kind, str(workload.steps), work, *files)
                rows += [training(bench, kind, workload), prediction(bench, kind, workload)]
        print_table(["measure", "pronomix", "PyTorch", "ratio"], rows)
        if "vocabulary" in arguments.only:
            vocabulary(bench)


if __name__ == "__main__":
    main()
