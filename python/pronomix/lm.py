"""N-gram language models. `import pronomix.lm as kenlm` replaces the package `kenlm`."""

import enum
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pronomix import _native
from pronomix._arguments import Path
from pronomix._native import FullScoreReturn, Model, State

__all__ = ["Config", "FullScoreReturn", "LanguageModel", "LoadMethod", "Model", "State", "estimate"]

LanguageModel = Model


class LoadMethod(enum.IntEnum):
    """KenLM's ways to load a model. They change no score, and here they change nothing."""

    LAZY = 0
    POPULATE_OR_LAZY = 1
    POPULATE_OR_READ = 2
    READ = 3
    PARALLEL_READ = 4


@dataclass
class Config:
    """What `kenlm.Model` takes beside the path. `Model` ignores it."""

    load_method: LoadMethod = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True


def estimate(
    text: Path | Iterable[str | bytes | Sequence[str]],
    order: int = 6,
    *,
    out: Path | None = None,
    prune: Sequence[int] = (),
    discount_fallback: tuple[float, float, float] = (0.5, 1.0, 1.5),
    skip_symbols: bool = False,
    memory: int | None = None,
    temp_dir: Path | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Model:
    """Estimates an interpolated modified Kneser-Ney model, as KenLM's `lmplz` does.

    `text` is the path of a file with one sentence a line, which may be compressed, or any iterable
    of sentences. A sentence is a string of words between spaces, or a list of words.

    The name of `out` tells its format: `.arpa` and `.arpa.gz` are ARPA; `.kenlm`, `.klm`,
    `.binary`, `.probing` and `.trie` are KenLM's binaries; any other is pronomix's own.

    `prune`, `discount_fallback` and `skip_symbols` are the flags of `lmplz`. Past `memory` bytes,
    by default half of what there is, the work spills to `temp_dir`.
    """
    options = {
        "order": order,
        "prune": list(prune),
        "discount_fallback": discount_fallback,
        "skip_symbols": skip_symbols,
        "memory": memory,
        "temp_dir": temp_dir,
        "out": out,
    }
    resources = ("cpu", threads, quiet)
    if isinstance(text, str | os.PathLike):
        return _native.estimate(text, (), options, resources)
    sentences = (one if isinstance(one, str | bytes) else " ".join(one) for one in text)
    return _native.estimate(None, sentences, options, resources)
