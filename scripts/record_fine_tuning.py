"""Writes models/tests/encoder/tiny-fine-tuning.json: 20 steps of AdamW on the tiny encoder.

One case tunes all layers, with votes for genders, clipping and gradient accumulation. The second
tunes the top layer with none of them. In the third, that layer reads only six tokens.
"""

import json
from typing import Any

import torch
from transformers import AutoModel, get_linear_schedule_with_warmup

from record_encoder import FOLDER

CLASSES, STEPS, EXAMPLES = 8, 20, 12
SMOOTHING, VOTE_SCALES = 0.02, (2.0, 10.0)
COMMON = {"epochs": 10, "learning_rate": 2e-3, "head_learning_rate": 0.01, "weight_decay": 0.5}
CASES: list[dict[str, Any]] = [
    {"tuned_layers": 3, "antecedents": True, "batch": 3, "accumulate": 2, "clip": 2.0},
    {"tuned_layers": 1, "antecedents": False, "batch": 6, "accumulate": 1, "clip": 0.0},
    {"tuned_layers": 1, "antecedents": True, "batch": 6, "accumulate": 1, "clip": 0.0}
    | {"kept_tokens": 6},
]
DECAY, NOUN_PRIORITY = 0.7, 2.0
WARM_UP = 0.15
KEPT = ("attention.self.query.weight", "intermediate.dense.bias", "output.LayerNorm.weight")

Example = tuple[dict[str, Any], list[float], int]


def make_example(vocabulary: int) -> Example:
    """Random tokens, of which some are nouns that lean to one of two genders."""
    length = int(torch.randint(5, 12, ()))
    tokens = torch.randint(5, vocabulary, (length,)).tolist()
    is_noun, lean = (torch.rand(length) < 0.4).float(), torch.randint(-4, 5, (length,)) / 8
    genders = torch.stack([is_noun, is_noun * lean, -is_noun * lean], 1).flatten().tolist()
    input_ = {"tokens": tokens, "first_part": length, "marks": [length - 2, 1]}
    return input_, genders, int(torch.randint(CLASSES, ()))


def kept_tokens(attention: torch.Tensor, example: Example, count: int) -> list[int]:
    """`attention` is that of the frozen layers."""
    marks, is_noun = example[0]["marks"], torch.tensor(example[1][::3]) > 0
    by_layer = attention[:, :, marks].sum((1, 2))
    scores = DECAY ** torch.arange(len(by_layer) - 1, -1, -1) @ by_layer
    scores[is_noun] *= NOUN_PRIORITY
    scores[[0, *marks]] = torch.inf
    return sorted(scores.argsort(descending=True)[:count].tolist())


def features(model: Any, example: Example, case: dict[str, Any]) -> torch.Tensor:  # noqa: ANN401
    input_, tuned = example[0], case["tuned_layers"]
    marks, genders = input_["marks"], torch.tensor(example[1]).view(-1, 3)
    tokens = torch.tensor([input_["tokens"]])
    output = model(tokens, output_attentions=True)
    if "kept_tokens" in case:
        kept = kept_tokens(torch.cat(output.attentions[:-tuned]), example, case["kept_tokens"])
        marks, genders = [kept.index(mark) for mark in marks], genders[kept]
        with model.encoder.layer[-tuned].register_forward_pre_hook(
            lambda _, arguments: (arguments[0][:, kept], *arguments[1:])
        ):
            output = model(tokens, output_attentions=True)
    parts = [output.last_hidden_state[0, marks]]
    if case["antecedents"]:
        sums = torch.cat(output.attentions[-tuned:])[:, :, marks] @ genders
        weight = sums[..., :1]
        parts += [VOTE_SCALES[0] * weight, VOTE_SCALES[1] * sums[..., 1:] / (weight + SMOOTHING)]
    return torch.cat([part.flatten() for part in parts])


def record(case: dict[str, Any]) -> dict[str, Any]:
    model = AutoModel.from_pretrained(FOLDER / "tiny", attn_implementation="eager").eval()
    torch.manual_seed(1)
    examples = [make_example(model.config.vocab_size) for _ in range(EXAMPLES)]
    offsets = torch.rand(CLASSES).log().round(decimals=2)
    head = torch.nn.Linear(len(features(model, examples[0], case)), CLASSES)
    for parameter in head.parameters():
        torch.nn.init.zeros_(parameter)
    tuned = model.encoder.layer[-case["tuned_layers"] :]
    groups = [
        {
            "params": [one],
            "lr": COMMON[rate],
            "weight_decay": COMMON["weight_decay"] * (one.ndim > 1),
        }
        for module, rate in ((tuned, "learning_rate"), (head, "head_learning_rate"))
        for one in module.parameters()
    ]
    optimiser, losses = torch.optim.AdamW(groups), []
    schedule = get_linear_schedule_with_warmup(optimiser, round(WARM_UP * STEPS), STEPS)
    for step in range(STEPS):
        batch = examples[step % 2 * 6 :][:6]
        logits = head(torch.stack([features(model, example, case) for example in batch])) + offsets
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor([one[2] for one in batch]))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        if case["clip"]:
            torch.nn.utils.clip_grad_norm_([*tuned.parameters(), *head.parameters()], case["clip"])
        optimiser.step()
        schedule.step()
        losses.append(round(loss.item(), 6))
    lowest = len(model.encoder.layer) - case["tuned_layers"]
    weights = {f"layer.{lowest}.{name}": tuned[0].get_parameter(name) for name in KEPT}
    weights["output.bias"] = head.bias
    return {
        "settings": COMMON | case | {"warm_up": WARM_UP},
        "examples": examples,
        "offsets": [round(x, 2) for x in offsets.tolist()],
        "losses": losses,
        "weights": {
            name: [round(x, 6) for x in one.flatten().tolist()] for name, one in weights.items()
        },
    }


if __name__ == "__main__":
    recorded = json.dumps([record(case) for case in CASES])
    (FOLDER / "tiny-fine-tuning.json").write_text(recorded + "\n")
