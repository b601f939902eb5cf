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
    options = {
        "texts": texts,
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
