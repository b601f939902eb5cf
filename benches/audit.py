"""How many wrong genders `audit` finds in the TEDdev of 2015, and at what precision.

Each seed swaps il with elle and ils with elles in a tenth of the anaphoric gaps that have one.
Any other pronoun that is listed is a false alarm.

The model never sees the pronouns, so it predicts the text once, and `audit --format json` gives the
doubt that each class would meet in each gap. The aligner does see them, so every swapped sentence
is extracted anew, and a swap that it loses counts as missed.

Needs the package with its extra `text`, and sacremoses. Further arguments go to the commands.
"""

import argparse
import csv
import json
import random
from dataclasses import replace
from pathlib import Path

from measure import print_table
from restored_text import (
    DATA,
    Line,
    Place,
    classes,
    extract,
    place,
    pronomix,
    read_lines,
    read_task,
)

SWAPPED = {"il": "elle", "elle": "il", "ils": "elles", "elles": "ils"}
SEEDS = 20


def anaphoric_gaps(lines: list[Line]) -> list[tuple[int, int]]:
    """Those that can be swapped: the line from 1, and the gap from 0."""
    rows = csv.DictReader(read_lines(DATA / "coreference/TEDdev.coreference.csv.gz"))
    gaps = [(int(row["line"]), int(row["gap"]) - 1) for row in rows if row["type"] == "anaphoric"]
    return [(line, gap) for line, gap in gaps if lines[line - 1].classes[gap] in SWAPPED]


def swap(line: Line, gap: int) -> Line:
    removed, other = list(line.removed), SWAPPED[line.classes[gap]]
    removed[gap] = other.capitalize() if removed[gap].istitle() else other
    return replace(line, removed=removed)


def prepare(work: Path, flags: list[str]) -> dict[Place, str | None]:
    """For each gap that can be swapped, the new class if `extract` finds it."""
    lines = read_task(DATA / "discomt2015/TEDdev.data.gz")
    gaps = anaphoric_gaps(lines)
    if not (work / "swapped/task.data").is_file():
        ids = read_lines(DATA / "discomt2015/TEDdev.en-fr.doc-ids.gz")
        extract(lines, [line.split()[0] for line in ids], work, *flags)
        swapped = [swap(lines[line - 1], gap) for line, gap in gaps]
        extract(swapped, [""] * len(gaps), work / "swapped", *flags)
    found, swaps = dict(classes(read_task(work / "swapped/task.data"))), {}
    for number, (line, gap) in enumerate(gaps, 1):
        own = lines[line - 1]
        _, earlier = place(line, own.source, own.pronouns[gap])
        other = SWAPPED[own.classes[gap]]
        swaps[line, earlier] = other if found.get((number, earlier)) == other else None
    return swaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a run folder for en-fr-2015")
    parser.add_argument("work", type=Path, help="keeps the parses and links for other models")
    arguments, flags = parser.parse_known_args()
    work = arguments.work.resolve()
    swaps = prepare(work, flags)
    texts = [f"--source={work}/source.conllu", f"--translation={work}/target.conllu"]
    options = [f"--alignment={work}/links", "--threshold=0", "--format=json", *flags]
    printed = pronomix("audit", "--model", arguments.model.resolve(), *texts, *options)
    (work / f"{arguments.model.name}.json").write_text(printed)
    findings = {}
    for one in json.loads(printed)["findings"]:
        before = one["source"]["before"].split()
        findings[place(one["line"], before, len(before))] = one

    hits, alarms, total = [], [], 0
    for seed in range(SEEDS):
        chosen = random.Random(seed).sample(sorted(swaps), round(len(swaps) / 10))
        total += len(chosen)
        hits += [findings[at]["doubts"][swaps[at]] for at in chosen if swaps[at] and at in findings]
        alarms += [one["doubt"] for at, one in findings.items() if at not in chosen]

    def point(threshold: float) -> tuple[float, float, float]:
        """Recall, precision, and the false alarms of one seed."""
        right, wrong = (sum(doubt >= threshold for doubt in some) for some in (hits, alarms))
        return right / total, right / max(right + wrong, 1), wrong / SEEDS

    rows = []
    for threshold in [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]:
        recall, precision, wrong = point(threshold)
        rows.append([str(threshold), f"{recall:.0%}", f"{precision:.0%}", f"{wrong:.1f}"])
    print_table(["doubt from", "swaps found", "precision", "false alarms"], rows)
    best = max((point(one)[0], one) for one in [*hits, 2.0] if one > 1 or point(one)[1] >= 0.5)
    print(f"At a precision of 50%, from a doubt of {best[1]:.2f}: {best[0]:.1%} of the swaps.")
    lost = sum(found is None for found in swaps.values())
    print(f"{len(findings)} gaps; {total // SEEDS} swaps among {len(swaps)}; {lost} are lost.")


if __name__ == "__main__":
    main()
