"""Cross-lingual pronoun prediction: train, mix, score and compare systems.

Every system turns a task file into a table of `Posteriors`, with a row for each gap and a column
for each class. `tune`, `combine`, `score` and `compare` read only such tables, so an array of your
own can stand beside the built-in systems. `pronomix.lm` replaces the package `kenlm`.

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

__version__ = VERSION
__all__ = [
    "Comparison",
    "Error",
    "FileError",
    "Gap",
    "InputError",
    "Model",
    "Posteriors",
    "Sentence",
    "TaskFile",
    "Tuned",
    "Weights",
    "combine",
    "compare",
    "ensemble",
    "lm",
    "load",
    "prune",
    "read",
    "run",
    "score",
    "train",
    "tune",
]
