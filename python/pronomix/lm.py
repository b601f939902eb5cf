"""N-gram language models. `import pronomix.lm as kenlm` replaces the package `kenlm`."""

import enum
import operator
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pronomix import _native
from pronomix._arguments import Path
from pronomix._errors import ModelError
from pronomix._native import FullScoreReturn, Model, State

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "ModelError",
    "State",
    "estimate",
]


class LanguageModel(Model):
    """`kenlm`'s older name for `Model`."""


class LoadMethod(enum.IntEnum):
    """How a binary model gets into memory. It changes no score.

    `LAZY` maps the file, so that processes share it, and it must not be overwritten meanwhile. All
    the others copy it.
    """

    LAZY = 0
    POPULATE_OR_LAZY = 1
    POPULATE_OR_READ = 2
    READ = 3
    PARALLEL_READ = 4


class ARPALoadComplain(enum.IntEnum):
    """Whether loading an ARPA file suggests a binary. As in `kenlm`, only `ALL` does."""

    ALL = 0
    EXPENSIVE = 1
    NONE = 2


@dataclass
class Config:
    """How `Model` loads its file. `show_progress` reports the reading of an ARPA file."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL

    def __setattr__(self, name: str, value: Any) -> None:  # noqa: ANN401
        if name == "load_method":
            value = LoadMethod(operator.index(value))
        elif name == "arpa_complain":
            value = ARPALoadComplain(operator.index(value))
        elif name == "show_progress":
            value = bool(value)
        elif type(self) is Config:
            raise AttributeError(f"Config has no setting `{name}`")
        super().__setattr__(name, value)


def estimate(
    text: Path | Iterable[str | bytes | Sequence[str]],
    order: int | None = None,
    *,
    out: Path | None = None,
    prune: Sequence[int] = (),
    discount_fallback: Sequence[float] = (),
    skip_symbols: bool = False,
    limit_vocab_file: Path | None = None,
    interpolate_unigrams: bool | None = None,
    vocab_pad: int | None = None,
    verbose_header: bool = False,
    memory: int | None = None,
    temp_dir: Path | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Model:
    """Estimates an interpolated modified Kneser-Ney model, as KenLM's `lmplz` does.

    `text` is the path of a file with one sentence a line, which may be compressed, or any iterable
    of sentences. A sentence is a string of words between spaces, or a list of words.

    The extension of `out` gives its format: `.arpa` and `.arpa.gz` are ARPA; `.kenlm`, `.klm`,
    `.binary`, `.probing` and `.trie` are KenLM's binaries; any other is pronomix's own.

    The other settings and their defaults are those of `pronomix lm estimate --help`. `memory` is in
    bytes; what does not fit in it is written to `temp_dir`.
    """
    texts, sentences = ([text], ()) if isinstance(text, str | os.PathLike) else ([], text)
    name = getattr(sentences, "name", None)
    options = {
        "texts": texts,
        "open_text": name if isinstance(name, str | os.PathLike) else None,
        "out": out,
        "order": order,
        "prune": list(prune),
        "discount_fallback": list(discount_fallback),
        "skip_symbols": skip_symbols,
        "limit_vocab_file": limit_vocab_file,
        "interpolate_unigrams": interpolate_unigrams,
        "vocab_pad": vocab_pad,
        "verbose_header": verbose_header,
        "memory": memory,
        "temp_dir": temp_dir,
    }
    lines = (one if isinstance(one, str | bytes) else " ".join(one) for one in sentences)
    return _native.estimate(lines, options, ("cpu", threads, quiet))
