"""How often `extract` on plain text finds the official classes of DiscoMT 2015.

Needs the package with its extra `text`, and sacremoses. Further arguments go to `extract`.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from measure import print_table
from restored_text import DATA, classes, extract, pronomix, read_task


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["TEDdev", "DiscoMT2015.test"])
    arguments, flags = parser.parse_known_args()
    # Each sentence is aligned alone, so those without a gap would change nothing.
    lines = [one for one in read_task(DATA / f"discomt2015/{arguments.set}.data.gz") if one.classes]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        found = {"en-fr-2015": extract(lines, [""] * len(lines), folder, *flags)}
        kept = [f"--source={name}/source.conllu", f"--target={name}/target.conllu"]
        pronomix(
            "extract", "--pair=en-fr", *kept, f"--alignment={name}/links", f"--out={name}/2016"
        )
        found["en-fr"] = read_task(folder / "2016")

    rows = []
    for pair, extracted in found.items():
        folded = {"ça": "cela"} if pair == "en-fr" else {}
        official = {place: folded.get(name, name) for place, name in classes(lines)}
        ours = dict(classes(extracted))
        shared = [place for place in official if place in ours]
        agreed = sum(official[place] == ours[place] for place in shared)
        missed = Counter(name for place, name in official.items() if place not in ours)
        counts = f"{missed.total()} of {len(official)}", str(missed["OTHER"])
        share = f"{agreed} of {len(shared)}, {100 * agreed / len(shared):.1f}%"
        rows.append([pair, share, *counts, str(len(ours) - len(shared))])
    print_table(["pair", "same class", "gaps missed", "of which OTHER", "surplus gaps"], rows)


if __name__ == "__main__":
    main()
