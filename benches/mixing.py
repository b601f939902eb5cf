"""Times `tune` and `compare` on generated tables, at one size and at ten times that size."""

import argparse
import math
import random
import tempfile
from functools import partial
from pathlib import Path

from measure import Command, alternate, build, print_table, run

CLASSES = ("ce", "elle", "elles", "il", "ils", "cela", "on", "OTHER")
SHARES = (12, 8, 4, 26, 12, 4, 3, 31)
GAPS_PER_DOCUMENT = 75


def write_systems(folder: Path, gaps: int, systems: int) -> Command:
    """Writes a gold file and noisy tables of rising skill, and returns them as arguments."""
    generator = random.Random(gaps)
    gold = generator.choices(range(len(CLASSES)), SHARES, k=gaps)
    data = folder / f"{gaps}.en-fr.data"
    with data.open("w") as file:
        for gap, right in enumerate(gold):
            file.write(f"{CLASSES[right]}\t\tit\tREPLACE_0\t0-0\t{gap // GAPS_PER_DOCUMENT}\n")
    tables = [folder / f"{gaps}.system{system}.csv" for system in range(systems)]
    for skill, table in enumerate(tables, start=3):
        with table.open("w") as file:
            file.write(f"line,gap,{','.join(CLASSES)}\n")
            for line, right in enumerate(gold, start=1):
                row = [share * math.exp(generator.gauss(0, 1.5)) for share in SHARES]
                row[right] *= skill
                file.write(f"{line},1,{','.join(f'{p / sum(row):.6g}' for p in row)}\n")
    return ["--gold", data, *tables]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each size (default: 3)")
    rounds = parser.parse_args().rounds
    (pronomix,) = build()
    rows = []
    with tempfile.TemporaryDirectory() as work:
        files = {gaps: write_systems(Path(work), gaps, 5) for gaps in (900, 9000, 10_000, 100_000)}
        methods = ("linear", "log-linear", "stacking")
        jobs = [(f"tune --method {method}", 10_000) for method in methods]
        for job, gaps in [*jobs, ("compare --by document", 900), ("compare --by gap", 900)]:
            out: Command = ["--out", Path(work) / "weights.toml"] if "tune" in job else []
            commands: dict[int, Command] = {
                n: [pronomix, *job.split(), *files[n], *out] for n in (gaps, 10 * gaps)
            }
            sides = {f"{job} {n}": partial(run, command) for n, command in commands.items()}
            small, large = alternate(rounds, sides).values()
            times = [f"{cost.seconds:.2f} s" for cost in (small, large)]
            rows.append([f"`{job}`", f"{gaps:,}", *times, f"{large.seconds / small.seconds:.1f}×"])
    print_table(["5 systems", "gaps", "time", "with ten times the gaps", "ratio"], rows)


if __name__ == "__main__":
    main()
