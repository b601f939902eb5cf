"""Cross-lingual pronoun prediction: train, mix, score and compare systems.

Every system turns a task file into a table of `Posteriors`, with a row for each gap and a column
for each class. `tune`, `combine`, `score` and `compare` read only such tables, so an array of your
own can stand beside the built-in systems. `audit` and `score_mt` judge the pronouns of real
translations. `pronomix.lm` replaces the package `kenlm`.

Long calls release the GIL and stop at Ctrl-C. `threads` is the most that one may use, and `device`
is where networks run. Progress and warnings go to standard error, unless `quiet`.
"""

from pronomix import lm
from pronomix._comparing import Comparison, compare, score
from pronomix._errors import Error, FileError, InputError
from pronomix._files import Gap, Posteriors, Sentence, TaskFile, read
from pronomix._mixing import Tuned, Weights, combine, tune
from pronomix._native import VERSION
from pronomix._systems import Model, ensemble, load, prune, run, train
from pronomix._translations import (
    Audit,
    Finding,
    TranslationScores,
    audit,
    extract,
    score_candidates,
    score_mt,
)

__version__ = VERSION
__all__ = [
    "Audit",
    "Comparison",
    "Error",
    "FileError",
    "Finding",
    "Gap",
    "InputError",
    "Model",
    "Posteriors",
    "Sentence",
    "TaskFile",
    "TranslationScores",
    "Tuned",
    "Weights",
    "audit",
    "combine",
    "compare",
    "ensemble",
    "extract",
    "lm",
    "load",
    "prune",
    "read",
    "run",
    "score",
    "score_candidates",
    "score_mt",
    "train",
    "tune",
]
