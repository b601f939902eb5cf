"""PyTorch's side of the encoder in `gpu.py`: XLM-R's layers in bf16, with random weights.

`torch_encoder.py encode|fine-tune WIDTH LAYERS TOKENS STEPS DEVICE` prints the inputs a second.
"""

import sys
import time

import torch

TUNED_LAYERS, WARM_UP = 8, 3


def main() -> None:
    job, *sizes, device = sys.argv[1:]
    width, layers, tokens, steps = map(int, sizes)
    torch.set_default_device(device)
    is_tuning, batch = (True, 16) if job == "fine-tune" else (False, 64)
    stack = torch.nn.Sequential(
        torch.nn.Embedding(1000, width),
        *(
            torch.nn.TransformerEncoderLayer(
                width, width // 64, 4 * width, 0, "gelu", batch_first=True
            )
            for _ in range(layers)
        ),
    )
    frozen = stack[: -TUNED_LAYERS if is_tuning else None].eval().requires_grad_(False).bfloat16()
    tuned = stack[len(frozen) :].append(torch.nn.Linear(width, 8))
    optimiser = torch.optim.AdamW(tuned.parameters(), 5e-5, fused=True)
    ids, gold = torch.randint(1000, (batch, tokens)), torch.randint(8, (batch,))
    for step in range(WARM_UP + steps):
        if step == WARM_UP:
            gold.sum().item()  # Waits for a GPU.
            start = time.perf_counter()
        states = frozen(ids)
        if is_tuning:
            with torch.autocast(device, torch.bfloat16):
                logits = tuned(states.float())[:, 0]
            torch.autograd.backward(torch.nn.functional.cross_entropy(logits.float(), gold))
            torch.nn.utils.clip_grad_norm_(tuned.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
    gold.sum().item()
    print(steps * batch / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
