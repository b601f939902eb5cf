"""Encodes the same inputs in pronomix, `transformers` and CTranslate2 in turn, on the CPU.

It prints the tokens a second, and fails unless our states in f32 agree with PyTorch's within 1e-3.
Each peer is tried at two batch sizes, and CTranslate2 also with one worker for each core.
"""

import argparse
import gzip
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from measure import Command, build, data_files, output, print_table

TOKENS = 74
BATCHES = (4, 16)
PRECISIONS = ("f32", "bf16", "int16", "int8")
TOLERANCE = 1e-3

#: A pass over all inputs: its tokens a second, and each input's marked states in the last layer.
Pass = tuple[float, torch.Tensor]


@dataclass(frozen=True)
class Input:
    tokens: list[int]
    first_part: int
    marks: list[int]


def make_inputs(name: str, count: int) -> list[Input]:
    """Sentence pairs with a gap, cut to one length so that PyTorch has nothing to pad."""
    tokenizer, inputs = AutoTokenizer.from_pretrained(name), []
    with gzip.open(data_files("dev")[0], "rt") as lines:
        for columns in (line.split("\t") for line in lines):
            words = (word.rsplit("|", 1)[0] for word in columns[3].split())
            target = " ".join(tokenizer.mask_token if "REPLACE_" in w else w for w in words)
            tokens = tokenizer(columns[2], target, truncation=True, max_length=TOKENS)["input_ids"]
            if len(tokens) == TOKENS and tokenizer.mask_token_id in tokens:
                inputs.append(Input(tokens, TOKENS, [tokens.index(tokenizer.mask_token_id), 1]))
    return inputs[:count]


def timed(inputs: list[Input], batch: int, encode: Callable[[torch.Tensor], torch.Tensor]) -> Pass:
    tokens = torch.tensor([one.tokens for one in inputs])
    with torch.inference_mode():
        encode(tokens[: 2 * batch])
        start = time.perf_counter()
        states = encode(tokens)
        rate = tokens.numel() / (time.perf_counter() - start)
        marked = [own[one.marks].flatten() for one, own in zip(inputs, states, strict=True)]
    return rate, torch.stack(marked).float()


def pytorch(model: torch.nn.Module, inputs: list[Input], batch: int) -> Pass:
    def encode(tokens: torch.Tensor) -> torch.Tensor:
        return torch.cat([model(part).last_hidden_state for part in torch.split(tokens, batch)])

    return timed(inputs, batch, encode)


def ctranslate(folder: Path, threads: int, workers: int, inputs: list[Input], batch: int) -> Pass:
    options = {"inter_threads": workers, "intra_threads": threads // workers}
    model = ctranslate2.Encoder(str(folder), compute_type="int8", **options)

    def forward(part: torch.Tensor) -> torch.Tensor:
        return torch.tensor(np.array(model.forward_batch(part.tolist()).last_hidden_state))

    with ThreadPoolExecutor(workers) as pool:
        return timed(
            inputs, batch, lambda all: torch.cat([*pool.map(forward, torch.split(all, batch))])
        )


def pronomix(command: Command, width: int) -> Pass:
    answer = json.loads(output(*command))
    return answer["tokens_per_second"], torch.tensor(answer["states"])[:, -2 * width :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--inputs", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    name, threads, (_, ours) = arguments.encoder, arguments.threads, build("encoder")
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    torch.set_num_threads(threads)
    inputs = make_inputs(name, arguments.inputs)
    with tempfile.TemporaryDirectory() as work:
        path, converted = Path(work, "inputs.json"), Path(work, "converted")
        path.write_text(json.dumps([asdict(one) for one in inputs]))
        ctranslate2.converters.TransformersConverter(name).convert(converted, quantization="int8")
        # Each side has one or more variants, of which the fastest counts.
        sides: dict[str, list[Callable[[], Pass]]] = {}
        for precision, dtype in {"f32": torch.float32, "bf16": torch.bfloat16}.items():
            model = AutoModel.from_pretrained(name, dtype=dtype).eval()
            sides[f"PyTorch, {precision}"] = [partial(pytorch, model, inputs, b) for b in BATCHES]
        sides["CTranslate2, int8"] = [
            partial(ctranslate, converted, threads, workers, inputs, batch)
            for workers in {1, threads}
            for batch in BATCHES
        ]
        peers = list(sides)
        for precision in PRECISIONS:
            command: Command = [ours, "encode", name, precision, path]
            sides[f"pronomix, {precision}"] = [partial(pronomix, command, model.config.hidden_size)]
        rates: dict[str, list[float]] = {side: [] for side in sides}
        states = {}
        for _ in range(arguments.rounds):
            for side, variants in sides.items():
                rate, states[side] = max((run() for run in variants), key=lambda found: found[0])
                rates[side].append(rate)
            print(rates, file=sys.stderr)

    medians = {side: statistics.median(found) for side, found in rates.items()}
    fastest, exact = max(medians[side] for side in peers), states["PyTorch, f32"]
    errors = {side: (own - exact).square().mean().sqrt() for side, own in states.items()}
    rows = [
        [side, f"{rate:,.0f}", f"{rate / fastest:.2f}×", f"{errors[side]:.0e}"]
        for side, rate in medians.items()
    ]
    print_table(["inference", "tokens a second", "of the fastest peer", "RMS error"], rows)
    if (states["pronomix, f32"] - exact).abs().max() > TOLERANCE:
        sys.exit("the two sides' states differ")


if __name__ == "__main__":
    main()
