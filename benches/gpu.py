"""Measures the networks and the encoder on wgpu, beside PyTorch with CUDA. Downloads nothing.

The networks have their default sizes and read generated sentences of 30 tokens. The encoder has
generated weights: it encodes with the sizes of XLM-R base, and is fine-tuned with those of large.
On a software adapter only the counts are printed, and the fine-tuned encoder is narrow.

`--bundle FILE.tar.xz` packs all that a machine with a GPU and PyTorch needs. Unpack it there, and
run `LD_LIBRARY_PATH=. python3 benches/gpu.py --steps ./steps`.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from measure import ROOT, Command, build, output, print_table
from networks import LOSS_TOLERANCE, WORKLOADS

STEPS = "1000"
#: The width and the layers.
BASE, LARGE, NARROW = ("768", "12"), ("1024", "24"), ("64", "24")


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


def in_pytorch(
    job: str, sizes: tuple[str, str], tokens: int, rate: float, peer: str | None
) -> list[str]:
    """PyTorch's inputs a second, and our `rate` as a share of that."""
    if not peer:
        return ["no CUDA", ""]
    script = ROOT / "benches" / "torch_encoder.py"
    theirs = figures(sys.executable, script, job, *sizes, str(tokens), "50", peer)
    return [f"{theirs:.0f}/s", f"{rate / theirs:.2f}×"]


def encoder(steps: Path, work: Path, is_software: bool, peer: str | None) -> None:
    output(steps, "generate", work, *BASE)
    rows = []
    for precision in ("f32", "f16"):
        found = figures(steps, "encode", work, "1" if is_software else "1024", precision)
        uploaded = [f"{found['first_pass_bytes'] / 2**20:.0f} MB", f"{found['bytes']:,} bytes"]
        rate = found["tokens_per_second"] / 74
        pace = ["" if is_software else f"{rate:.0f}/s", *in_pytorch("encode", BASE, 74, rate, peer)]
        rows.append([precision, *uploaded, f"{found['difference']:.0e}", *pace])
    uploads = ["uploaded in the first pass", "in the second", "states, from the CPU's"]
    print_table(["encoder", *uploads, "inputs", "PyTorch, bf16", "ratio"], rows)


def fine_tuning(steps: Path, corpus: Path, work: Path, is_software: bool, peer: str | None) -> None:
    sizes = NARROW if is_software else LARGE
    output(steps, "generate", work, *sizes)
    found = figures(steps, "fine-tune", work, "2" if is_software else "100", corpus)
    rate = found["examples_per_second"]
    theirs = in_pytorch("fine-tune", sizes, found["tokens"], rate, peer)
    row = [str(found["launches"]), "" if is_software else f"{rate:.0f}/s", *theirs]
    print_table(["fine-tuning: launches a step", "examples", "PyTorch, bf16", "ratio"], [row])


def bundle(steps: Path, path: Path) -> None:
    """With Vulkan's loader, which the containers of GPUs often lack."""
    libraries = output("/sbin/ldconfig", "-p").split()
    loader = next(name for name in libraries if name.endswith("/libvulkan.so.1"))
    with tarfile.open(path, "w:xz", preset=2, dereference=True) as archive:
        for file in [steps, Path(loader), *ROOT.glob("benches/*.py")]:
            name = f"benches/{file.name}" if file.suffix == ".py" else file.name
            archive.add(file, "steps" if file == steps else name)
    print(f"{path}: {path.stat().st_size / 2**20:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=Path, help="the benchmark `steps`, if it is built already")
    parser.add_argument("--bundle", type=Path, help="write this archive, and measure nothing")
    arguments = parser.parse_args()
    steps = (arguments.steps or build("steps")[1]).absolute()
    if arguments.bundle:
        return bundle(steps, arguments.bundle)
    adapter = figures(steps, "adapter")
    print(f"{adapter['name']}\n")
    with tempfile.TemporaryDirectory() as folder:
        work, corpus = Path(folder), Path(folder, "generated.en-fr.data")
        output(steps, "corpus", corpus, "20000")
        counts(steps, corpus)
        os.environ["PRONOMIX_CACHE"], peer = str(work / "cache"), None
        if not adapter["is_software"]:
            probe = [sys.executable, "-c", "import torch; assert torch.cuda.is_available()"]
            peer = "cuda" if subprocess.run(probe, capture_output=True).returncode == 0 else None
            speeds(steps, corpus, work, peer)
        encoder(steps, work, adapter["is_software"], peer)
        fine_tuning(steps, corpus, work, adapter["is_software"], peer)


if __name__ == "__main__":
    main()
