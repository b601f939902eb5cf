"""The three networks in PyTorch, over the weights of a pronomix model.

Each has two variants, and the benchmark holds pronomix to the faster: dense or sparse embedding
gradients for the anaphora network, and packed or padded sequences for PyTorch's own GRU.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypedDict

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

Weights = dict[str, Tensor]


class Example(TypedDict):
    inputs: list[list[int]]
    gold: int
    length: int


@dataclass
class Symbols:
    """Lists of ids: padded rows with their lengths, or one flat list with each one's offset."""

    ids: Tensor
    sizes: Tensor

    def __post_init__(self) -> None:
        # Packing wants the lengths on the host, and fetching them then would make a GPU wait.
        self.host_sizes = self.sizes.cpu()


def padded(lists: Sequence[Sequence[int]]) -> Symbols:
    rows = pad_sequence([torch.tensor(ids) for ids in lists], batch_first=True)
    return Symbols(rows, torch.tensor([len(ids) for ids in lists]))


def flat(lists: Sequence[Sequence[int]]) -> Symbols:
    offsets = [0, *accumulate(len(ids) for ids in lists)][:-1]
    ids = torch.tensor([id for ids in lists for id in ids], dtype=torch.long)
    return Symbols(ids, torch.tensor(offsets))


def column(batch: Sequence[Example], index: int, step: int = 1) -> Symbols:
    return padded([example["inputs"][index][::step] for example in batch])


def mask(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width) < lengths[:, None]


def linear(weights: Weights, name: str) -> nn.Linear:
    weight = weights[f"{name}.weight"]
    layer = nn.Linear(weight.shape[0], weight.shape[1])
    layer.load_state_dict({"weight": weight.T, "bias": weights[f"{name}.bias"][0]})
    return layer


def embedding(weight: Tensor, sparse: bool = True) -> nn.Embedding:
    return nn.Embedding(weight.shape[0], weight.shape[1], sparse=sparse, _weight=weight)


class Reader(nn.Module):
    """A stack of GRUs. A backward one is given its sequences reversed."""

    def __init__(self, weights: Weights, name: str, layers: int, packs: bool) -> None:
        super().__init__()
        inputs, gates = weights[f"{name}.0.input.weight"].shape
        self.gru = nn.GRU(inputs, gates // 3, layers, batch_first=True)
        self.packs = packs
        state = {}
        for layer in range(layers):
            for ours, theirs in (("input", "ih"), ("state", "hh")):
                state[f"weight_{theirs}_l{layer}"] = weights[f"{name}.{layer}.{ours}.weight"].T
                state[f"bias_{theirs}_l{layer}"] = weights[f"{name}.{layer}.{ours}.bias"][0]
        self.gru.load_state_dict(state)

    def forward(self, table: nn.Module, symbols: Symbols, keeps_all: bool = False) -> Tensor:
        if self.packs:
            ids = pack_padded_sequence(symbols.ids, symbols.host_sizes, True, enforce_sorted=False)
            packed, last = self.gru(ids._replace(data=table(ids.data)))
            kept: Tensor = pad_packed_sequence(packed, True)[0] if keeps_all else last[-1]
            return kept
        states: Tensor = self.gru(table(symbols.ids))[0]
        return states if keeps_all else states[torch.arange(len(states)), symbols.sizes - 1]


class Network(nn.Module):
    def prepare(self, batch: Sequence[Example]) -> list[Symbols]:
        """The tensors of a batch. In training they are made before the clock starts."""
        raise NotImplementedError

    def optimisers(self) -> list[torch.optim.Optimizer]:
        tables = [module.weight for module in self.modules() if isinstance(module, nn.Embedding)]
        dense = [p for p in self.parameters() if all(p is not table for table in tables)]
        return [torch.optim.SparseAdam(tables), torch.optim.Adam(dense, fused=True)]


class Attention(Network):
    def __init__(self, weights: Weights, variant: str) -> None:
        super().__init__()
        self.words, self.lemmas = embedding(weights["words"]), embedding(weights["lemmas"])
        names = ("forward", "backward", "left", "right")
        self.readers = nn.ModuleList(Reader(weights, n, 1, variant == "packed") for n in names)
        self.key = nn.Parameter(weights["attention.key"])
        self.score = nn.Parameter(weights["attention.score"])
        self.query = linear(weights, "attention.query")
        self.pieces = nn.ModuleList(linear(weights, f"maxout.{piece}") for piece in range(2))
        self.output = linear(weights, "output")

    def prepare(self, batch: Sequence[Example]) -> list[Symbols]:
        return [column(batch, 0), column(batch, 0, -1), column(batch, 1), column(batch, 2, -1)]

    def forward(self, inputs: list[Symbols]) -> Tensor:
        ahead, behind = (self.readers[i](self.words, inputs[i], True) for i in (0, 1))
        target = torch.cat([self.readers[i](self.lemmas, inputs[i]) for i in (2, 3)], 1)
        lengths, width = inputs[0].sizes, ahead.shape[1]
        mirrored = (lengths[:, None] - 1 - torch.arange(width)).clamp(min=0)
        source = torch.cat([ahead, behind.gather(1, mirrored[..., None].expand_as(behind))], 2)
        scores = torch.tanh(source @ self.key + self.query(target)[:, None]) @ self.score
        shares = scores[..., 0].masked_fill(~mask(lengths, width), -torch.inf).softmax(1)
        joined = torch.cat([(shares[:, None] @ source)[:, 0], target], 1)
        logits: Tensor = self.output(torch.maximum(self.pieces[0](joined), self.pieces[1](joined)))
        return logits


class Recurrent(Network):
    def __init__(self, weights: Weights, variant: str) -> None:
        super().__init__()
        views = ("lemmas", "tags", "tokens", "words")
        self.tables = nn.ModuleList(embedding(weights[name]) for name in (*views, "pronouns"))
        names = [f"{view}_{side}" for view in views for side in ("left", "right")]
        self.readers = nn.ModuleList(Reader(weights, n, 2, variant == "packed") for n in names)
        self.hidden, self.output = linear(weights, "hidden"), linear(weights, "output")

    def prepare(self, batch: Sequence[Example]) -> list[Symbols]:
        return [column(batch, index, -1 if index % 2 else 1) for index in range(9)]

    def forward(self, inputs: list[Symbols]) -> Tensor:
        parts = [read(self.tables[i // 2], inputs[i]) for i, read in enumerate(self.readers)]
        joined = torch.cat([*parts, self.tables[4](inputs[8].ids[:, 0])], 1)
        logits: Tensor = self.output(self.hidden(joined).relu())
        return logits


class Anaphora(Network):
    def __init__(self, weights: Weights, variant: str) -> None:
        super().__init__()
        self.sparse = variant == "sparse"
        names = ("source", "lemmas", "tags")
        self.windows = nn.ModuleList(embedding(weights[name], self.sparse) for name in names)
        self.links = nn.Parameter(weights["links"])
        self.antecedents = nn.Parameter(weights["antecedents"])
        self.link_bias = nn.Parameter(weights["link_bias"])
        self.score, self.output = linear(weights, "link_score"), linear(weights, "output")

    def prepare(self, batch: Sequence[Example]) -> list[Symbols]:
        most = max(1, *(example["length"] for example in batch))
        nothing: list[list[int]] = [[], []]
        candidates = [e["inputs"][4:] + nothing * (most - e["length"]) for e in batch]
        links, lemmas = (flat([ids for c in candidates for ids in c[i::2]]) for i in (0, 1))
        pronouns = [[id in e["inputs"][0] for id in (1, 2)] for e in batch]
        counts = torch.tensor([example["length"] for example in batch])
        windows = [column(batch, index) for index in (1, 2, 3)]
        return [*windows, links, lemmas, Symbols(torch.tensor(pronouns).float(), counts)]

    def pool(self, table: Tensor, bags: Symbols, mode: str) -> Tensor:
        embed = nn.functional.embedding_bag
        return embed(bags.ids, table, bags.sizes, mode=mode, sparse=self.sparse)

    def forward(self, inputs: list[Symbols]) -> Tensor:
        links, lemmas, pronouns = inputs[3:]
        batch = len(pronouns.ids)
        windows = [table(inputs[i].ids).flatten(1) for i, table in enumerate(self.windows)]
        context = torch.cat([pronouns.ids, *windows], 1)
        if self.training:
            context = context * (torch.rand(batch, 1) >= 0.2)
        hidden = (self.pool(self.links, links, "sum") + self.link_bias).sigmoid()
        shares = self.score(hidden).view(batch, -1).sigmoid()
        shares = shares * mask(pronouns.sizes, shares.shape[1])
        candidates = self.pool(self.antecedents, lemmas, "mean").view(*shares.shape, -1)
        logits: Tensor = self.output(torch.cat([context, (shares[:, None] @ candidates)[:, 0]], 1))
        return logits

    def optimisers(self) -> list[torch.optim.Optimizer]:
        if self.sparse:
            return [torch.optim.Adagrad(self.parameters(), eps=1e-8)]
        fused = self.links.is_cpu or None
        return [torch.optim.Adagrad(self.parameters(), eps=1e-8, weight_decay=2e-6, fused=fused)]


NETWORKS = {"anaphora": Anaphora, "attention": Attention, "recurrent": Recurrent}
