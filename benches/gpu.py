"""Measures the networks and the encoder on wgpu, beside PyTorch with CUDA. Downloads nothing.

The networks have their default sizes and read generated sentences of 30 tokens. The encoder has
the sizes of XLM-R base and generated weights. On a software adapter only the counts are printed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import ROOT, Command, build, output, print_table
from networks import LOSS_TOLERANCE, WORKLOADS

STEPS = "1000"


def figures(*command: str | Path) -> Any:  # noqa: ANN401
    return json.loads(output(*command))


def counts(steps: Path, corpus: Path) -> None:
    rows = []
    for kind in WORKLOADS:
        found = figures(steps, "counts", kind, corpus)
        uploaded = f"{found['bytes']:,} ({found['bytes'] / found['batch_bytes']:.2f}×)"
        work = [str(found["reads"]), uploaded, str(found["launches"])]
        rows.append([kind, *work, f"{found['difference']:.0e}"])
    header = ["a step", "reads", "bytes uploaded (of the padded batch)", "launches"]
    print_table([*header, "loss after 20 steps, from the CPU's"], rows)


def speeds(steps: Path, corpus: Path, work: Path, peer: str | None) -> None:
    rows = []
    for kind, workload in WORKLOADS.items():
        ours = figures(steps, "time-wgpu", kind, STEPS, corpus)
        rate, against = ours["examples_per_second"], ["no CUDA", ""]
        if peer:
            output(steps, "export", kind, STEPS, work, corpus, corpus)
            side: Command = [sys.executable, ROOT / "benches" / "torch_side.py", "train", kind]
            theirs = [figures(*side, variant, "4", work, peer) for variant in workload.variants]
            best = max(theirs, key=lambda pace: pace["examples_per_second"])
            if abs(best["loss"] - ours["loss"]) > LOSS_TOLERANCE * max(1, ours["loss"]):
                sys.exit(f"the two sides do not learn alike: {ours}, {best}")
            their_rate = best["examples_per_second"]
            against = [f"{their_rate:.0f}/s", f"{rate / their_rate:.1f}×"]
        rows.append([kind, f"{rate:.0f}/s", *against])
    print_table(["training examples", "pronomix", "PyTorch", "ratio"], rows)


def encoder(steps: Path, work: Path, is_software: bool) -> None:
    output(steps, "generate", work)
    rows = []
    for precision in ("f32", "f16"):
        found = figures(steps, "encode", work, "1" if is_software else "1024", precision)
        uploaded = [f"{found['first_pass_bytes'] / 2**20:.0f} MB", f"{found['bytes']:,} bytes"]
        rate = "" if is_software else f"{found['tokens_per_second']:.0f}/s"
        rows.append([precision, *uploaded, f"{found['difference']:.0e}", rate])
    uploads = ["uploaded in the first pass", "in the second"]
    print_table(["encoder", *uploads, "states, from the CPU's", "tokens"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=Path, help="the benchmark `steps`, if it is built already")
    steps = parser.parse_args().steps or build("steps")[1]
    adapter = figures(steps, "adapter")
    print(f"{adapter['name']}\n")
    with tempfile.TemporaryDirectory() as folder:
        work, corpus = Path(folder), Path(folder, "generated.en-fr.data")
        output(steps, "corpus", corpus, "20000")
        counts(steps, corpus)
        if not adapter["is_software"]:
            probe = [sys.executable, "-c", "import torch; assert torch.cuda.is_available()"]
            has_cuda = subprocess.run(probe, capture_output=True).returncode == 0
            speeds(steps, corpus, work, "cuda" if has_cuda else None)
        encoder(steps, work, adapter["is_software"])


if __name__ == "__main__":
    main()
