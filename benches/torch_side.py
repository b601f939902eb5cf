"""PyTorch's side of `networks.py` and `gpu.py`.

`torch_side.py train|predict KIND VARIANT THREADS FOLDER DEVICE`
"""

import json
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file

from torch_networks import NETWORKS, Example, Network

PREDICTION_BATCH = 64


def train(network: Network, folder: Path) -> None:
    """Prints the pace and the mean loss over the exported batches."""
    job = json.loads((folder / "training.json").read_text())
    class_weights = torch.tensor(job["class_weights"])
    batches = [(network.prepare(b), torch.tensor([e["gold"] for e in b])) for b in job["batches"]]
    optimisers = network.optimisers()
    losses: list[torch.Tensor] = []
    start = time.perf_counter()
    for step, (inputs, gold) in enumerate(batches):
        if step == job["warm_up"]:
            torch.stack(losses).sum().item()  # Waits for a GPU.
            start = time.perf_counter()
        logits = network(inputs)
        loss = torch.nn.functional.cross_entropy(logits, gold, class_weights, reduction="sum")
        loss = loss / len(gold)
        network.zero_grad()
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            optimiser.step()
        losses.append(loss.detach())
    timed = torch.stack(losses[job["warm_up"] :]).tolist()
    seconds = time.perf_counter() - start
    examples = sum(len(gold) for _, gold in batches[job["warm_up"] :])
    print(json.dumps({"examples_per_second": examples / seconds, "loss": sum(timed) / len(timed)}))


def predict(network: Network, folder: Path) -> None:
    """Writes the class probabilities of the dev examples, which come numbered already."""
    examples: list[Example] = json.loads((folder / "dev.json").read_text())
    order = sorted(range(len(examples)), key=lambda index: examples[index]["length"])
    rows: dict[int, list[float]] = {}
    network.eval()
    with torch.inference_mode():
        for start in range(0, len(order), PREDICTION_BATCH):
            indices = order[start : start + PREDICTION_BATCH]
            logits = network(network.prepare([examples[index] for index in indices]))
            rows.update(zip(indices, logits.softmax(1).tolist(), strict=True))
    (folder / "torch.json").write_text(json.dumps([rows[index] for index in sorted(rows)]))


def main() -> None:
    job, kind, variant, threads, folder, device = sys.argv[1:]
    torch.set_num_threads(int(threads))
    torch.set_default_device(device)
    stored = load_file(Path(folder) / "model" / "network.safetensors", device)
    weights = {name.removeprefix("0/"): tensor.clone() for name, tensor in stored.items()}
    {"train": train, "predict": predict}[job](NETWORKS[kind](weights, variant), Path(folder))


if __name__ == "__main__":
    main()
