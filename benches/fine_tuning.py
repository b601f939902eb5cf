"""Fine-tunes an encoder's top layers in pronomix and in `transformers` in turn, on the CPU.

Both take steps of AdamW with clipping on batches of 16 inputs of 74 tokens, without dropout, under
a linear head on two tokens' last states. PyTorch has its fused optimiser, and bf16 by autocast.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel

from measure import build, output, print_table

BATCH, TOKENS, CLASSES = 16, 74, 8
#: The number of first steps that are not timed, on either side.
WARM_UP = 2


def pytorch(name: str, precision: str, layers: int, steps: int) -> float:
    model = AutoModel.from_pretrained(name, add_pooling_layer=False).eval().requires_grad_(False)
    top = model.encoder.layer[-layers:].requires_grad_(True)
    head = torch.nn.Linear(2 * model.config.hidden_size, CLASSES)
    weights = [*top.parameters(), *head.parameters()]
    optimiser = torch.optim.AdamW(weights, 5e-5, fused=True)
    tokens, gold = torch.randint(5, 1000, (BATCH, TOKENS)), torch.randint(CLASSES, (BATCH,))
    for step in range(WARM_UP + steps):
        if step == WARM_UP:
            start = time.perf_counter()
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
            logits = head(model(tokens).last_hidden_state[:, [35, 63]].flatten(1))
        torch.autograd.backward(torch.nn.functional.cross_entropy(logits.float(), gold))
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return steps * BATCH * TOKENS / (time.perf_counter() - start)


def pronomix(program: Path, name: str, precision: str, layers: int, steps: int) -> float:
    printed = output(program, "tune", name, precision, str(layers), str(steps))
    return float(json.loads(printed)["tokens_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--layers", type=int, default=8)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    name, sizes = arguments.encoder, (arguments.layers, arguments.steps)
    _, ours = build("encoder")
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    torch.set_num_threads(arguments.threads)
    sides: dict[str, Callable[[], float]] = {
        f"PyTorch, {one}": partial(pytorch, name, one, *sizes) for one in ("f32", "bf16")
    }
    peers = list(sides)
    for one in ("f32", "bf16", "int16", "int8"):
        sides[f"pronomix, {one}"] = partial(pronomix, ours, name, one, *sizes)
    rates: dict[str, list[float]] = {side: [] for side in sides}
    for _ in range(arguments.rounds):
        for side, run in sides.items():
            rates[side].append(run())
        print(rates, file=sys.stderr)
    medians = {side: statistics.median(found) for side, found in rates.items()}
    fastest = max(medians[side] for side in peers)
    rows = [[side, f"{rate:,.0f}", f"{rate / fastest:.2f}×"] for side, rate in medians.items()]
    print_table(["fine-tuning", "tokens a second", "of the fastest peer"], rows)


if __name__ == "__main__":
    main()
