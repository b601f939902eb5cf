"""Encodes the same inputs in pronomix and in `transformers` in turn on the CPU.

It prints the tokens a second, and fails unless the exact states of all layers agree within 1e-3.
"""

import argparse
import gzip
import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from measure import build, data_files, output, print_table
from transformers import AutoModel, AutoTokenizer

TOKENS = 74
BATCHES = (1, 16)
PRECISIONS = ("exact", "rounded")
TOLERANCE = 1e-3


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


def encode(model: torch.nn.Module, inputs: list[Input], batch: int) -> tuple[float, torch.Tensor]:
    """The tokens a second, and each input's marked states in every layer."""
    tokens, marked = torch.tensor([one.tokens for one in inputs]), []
    with torch.inference_mode():
        model(tokens[:batch])
        start = time.perf_counter()
        parts = torch.split(tokens, batch)
        states = [model(part, output_hidden_states=True).hidden_states[1:] for part in parts]
        rate = tokens.numel() / (time.perf_counter() - start)
        for one, own in zip(
            inputs, torch.cat([torch.stack(part, 1) for part in states]), strict=True
        ):
            marked.append(own[:, one.marks].flatten())
    return rate, torch.stack(marked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--inputs", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    _, ours = build("encoder")
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    torch.set_num_threads(arguments.threads)
    inputs = make_inputs(arguments.encoder, arguments.inputs)
    model = AutoModel.from_pretrained(arguments.encoder).eval()
    rates: dict[str | int, list[float]] = {side: [] for side in (*PRECISIONS, *BATCHES)}
    states = {}
    with tempfile.TemporaryDirectory() as work:
        path = Path(work) / "inputs.json"
        path.write_text(json.dumps([asdict(one) for one in inputs]))
        for _ in range(arguments.rounds):
            for precision in PRECISIONS:
                answer = json.loads(output(ours, arguments.encoder, path, precision))
                rates[precision].append(answer["tokens_per_second"])
                states[precision] = torch.tensor(answer["states"])
            for batch in BATCHES:
                rate, expected = encode(model, inputs, batch)
                rates[batch].append(rate)
            print(rates, file=sys.stderr)
    medians = {side: statistics.median(found) for side, found in rates.items()}
    best, rows = max(BATCHES, key=medians.__getitem__), []
    differences = {side: float((own - expected).abs().max()) for side, own in states.items()}
    for side in PRECISIONS:
        paces = [f"{medians[side]:.0f}/s", f"{medians[best]:.0f}/s (batch {best})"]
        rows.append(
            [side, *paces, f"{medians[side] / medians[best]:.1f}×", f"{differences[side]:.1e}"]
        )
    print_table(["tokens", "pronomix", "PyTorch", "ratio", "largest difference"], rows)
    if differences["exact"] > TOLERANCE:
        sys.exit("the two sides' states differ")


if __name__ == "__main__":
    main()
