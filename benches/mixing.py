"""Times `tune` and `compare` on generated tables, at one size and at ten times that size,
`tune` against scikit-learn's stacking, and how long Chromium takes to open a large report."""

import argparse
import math
import os
import random
import re
import statistics
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from measure import Command, Cost, alternate, build, output, print_table, run

CLASSES = ("ce", "elle", "elles", "il", "ils", "cela", "on", "OTHER")
SHARES = (12, 8, 4, 26, 12, 4, 3, 31)
GAPS_PER_DOCUMENT = 75
WORDS_PER_SENTENCE = 25
# Runs once the page's own scripts have. Asking for the height makes the browser lay it all out.
STOPWATCH = "<script>document.body.offsetHeight; document.title = performance.now()</script>"


def write_systems(folder: Path, gaps: int, systems: int, words: int = 0) -> Command:
    """Writes a gold file and noisy tables of rising skill, and returns them as arguments."""
    generator = random.Random(gaps)
    gold = generator.choices(range(len(CLASSES)), SHARES, k=gaps)
    data = folder / f"{gaps}.en-fr.data"
    with data.open("w") as file:
        for gap, right in enumerate(gold):
            text = "".join(f" word{generator.randrange(1000)}" for _ in range(words))
            columns = [CLASSES[right], "", f"it{text}", f"REPLACE_0{text}", "0-0"]
            print(*columns, gap // GAPS_PER_DOCUMENT, sep="\t", file=file)
    tables = [folder / f"{gaps}.system{system}.csv" for system in range(systems)]
    for skill, table in enumerate(tables, start=3):
        with table.open("w") as file:
            file.write(f"line,gap,{','.join(CLASSES)}\n")
            for line, right in enumerate(gold, start=1):
                row = [share * math.exp(generator.gauss(0, 1.5)) for share in SHARES]
                row[right] *= skill
                file.write(f"{line},1,{','.join(f'{p / sum(row):.6g}' for p in row)}\n")
    return ["--gold", data, *tables]


def race_stacking(pronomix: Path, systems: Command, rounds: int) -> None:
    """Our time is the whole command's. scikit-learn's is that of fitting arrays that it has."""
    _, data, *tables = systems
    gold = [line.split("\t")[0] for line in Path(data).read_text().splitlines()]
    logs = np.log(np.hstack([np.loadtxt(one, delimiter=",", skiprows=1)[:, 2:] for one in tables]))
    features = (logs - logs.mean(axis=0)) / logs.std(axis=0)

    def fit(regression: LogisticRegression) -> Cost:
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            regression.fit(features, gold)
        return Cost(time.perf_counter() - start, 0)

    def tune(*flags: str) -> Cost:
        return run([pronomix, "tune", *flags, *systems])

    costs = alternate(
        rounds,
        {
            "`tune --method auto`": partial(tune, "--method=auto"),
            "`LogisticRegressionCV`": partial(fit, LogisticRegressionCV(class_weight="balanced")),
            "`tune --method stacking --folds 0`": partial(tune, "--method=stacking", "--folds=0"),
            "`LogisticRegression`": partial(fit, LogisticRegression(class_weight="balanced")),
        },
    )
    rows = [[name, f"{cost.seconds:.2f} s"] for name, cost in costs.items()]
    print_table([f"{len(tables)} systems, {len(gold):,} gaps", "time"], rows)


def time_report(pronomix: Path, folder: Path, rounds: int) -> None:
    page, browser = folder / "report.html", os.environ.get("CHROMIUM", "chromium")
    systems = write_systems(folder, 10_000, 10, WORDS_PER_SENTENCE)
    written = run([pronomix, "compare", *systems, "--html", page])
    page.write_text(page.read_text() + STOPWATCH)
    flags = ["--headless", "--dump-dom", f"--user-data-dir={folder / 'profile'}"]
    flags += ["--disable-background-networking", *["--no-sandbox"] * (os.getuid() == 0)]
    titles = [re.findall("<title>(.*?)<", output(browser, *flags, page)) for _ in range(rounds)]
    opened = statistics.median(float(title[0]) for title in titles) / 1000
    row = [f"{page.stat().st_size / 2**20:.0f} MB", f"{written.seconds:.2f} s", f"{opened:.2f} s"]
    print_table(["a report of 10,000 gaps and 10 systems", "written in", "opened in"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each size (default: 3)")
    parser.add_argument("--binary", type=Path, help="the binary to time (default: build one)")
    arguments = parser.parse_args()
    rounds, pronomix = arguments.rounds, arguments.binary or build()[0]
    rows = []
    with tempfile.TemporaryDirectory() as work:
        files = {gaps: write_systems(Path(work), gaps, 5) for gaps in (900, 9000, 10_000, 100_000)}
        methods = ("linear", "log-linear", "auto")
        jobs = [(f"tune --method {method}", 10_000) for method in methods]
        for job, gaps in [*jobs, ("compare --by document", 900), ("compare --by gap", 900)]:
            out: Command = ["--out", Path(work) / "weights.toml"] if "tune" in job else []
            commands: dict[int, Command] = {
                n: [pronomix, *job.split(), *files[n], *out] for n in (gaps, 10 * gaps)
            }
            sides = {f"{job} {n}": partial(run, line, wall=False) for n, line in commands.items()}
            small, large = alternate(rounds, sides).values()
            times = [f"{cost.seconds:.2f} s" for cost in (small, large)]
            rows.append([f"`{job}`", f"{gaps:,}", *times, f"{large.seconds / small.seconds:.1f}×"])
        print_table(["5 systems", "gaps", "time", "with ten times the gaps", "ratio"], rows)
        race_stacking(pronomix, files[10_000], rounds)
        time_report(pronomix, Path(work), rounds)


if __name__ == "__main__":
    main()
