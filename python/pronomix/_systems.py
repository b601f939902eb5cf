"""Training and loading systems, and the whole job."""

import os
import pathlib
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from pronomix import _native
from pronomix._arguments import Device, Path, settings_json
from pronomix._comparing import Comparison
from pronomix._files import Posteriors, TaskFile

Files: TypeAlias = TaskFile | Path | Iterable[TaskFile | Path]


class Model:
    """A trained system or a finished run, as `train` and `load` give it.

    It stands for its folder, which each `predict` reads.
    """

    def __init__(self, folder: Path, *, allow_commands: bool = False) -> None:
        self.folder = pathlib.Path(folder).absolute()
        self._allows_commands = allow_commands
        #: The name of its language pair.
        self.pair = _native.load(self.folder, allow_commands)

    def predict(
        self,
        task: TaskFile | Path,
        *,
        device: Device = "auto",
        threads: int | None = None,
        quiet: bool = False,
    ) -> Posteriors:
        """Predicts the gaps of a task file, which may be blind."""
        resources = (device, threads, quiet)
        table = _native.predict(self.folder, self._allows_commands, native_file(task), resources)
        return Posteriors._of(table)

    def __repr__(self) -> str:
        return f"<Model for {self.pair} in {self.folder}>"


def load(folder: Path, *, allow_commands: bool = False) -> Model:
    """Opens what `train` or `run` has made.

    A system of the kind `command` runs a shell command that is stored in its folder. It is refused
    unless you `allow_commands`.
    """
    return Model(folder, allow_commands=allow_commands)


def train(
    kind: str,
    train: Files = (),
    *,
    out: Path,
    dev: TaskFile | Path | None = None,
    pair: Path | None = None,
    text: Path | Iterable[Path] = (),
    lm: Path | None = None,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **settings: object,
) -> Model:
    """Trains one system into the folder `out`, as `pronomix train` does.

    `kind` is `lm`, `baseline`, `linear`, `anaphora`, `attention`, `recurrent` or `encoder`.
    `settings` are those of `pronomix train KIND --help`, such as `order=4` or `epochs=5`. An n-gram
    system also learns from the plain lemmas in `text`, or takes the finished model `lm`. A network
    that was interrupted resumes from its last checkpoint.
    """
    job = {
        "kind": kind,
        "pair": pair,
        "train": native_files(train),
        "dev": None if dev is None else native_file(dev),
        "text": native_files(text),
        "lm": lm,
        "settings": settings_json(settings),
        "out": out,
    }
    _native.train(job, (device, threads, quiet))
    return Model(out, allow_commands=True)


def run(
    recipe: Path = "hardmeier",
    *,
    out: Path,
    train: Files = (),
    dev: TaskFile | Path | None = None,
    test: TaskFile | Path | None = None,
    nn_train: Files = (),
    data: Path | None = None,
    pair: Path | None = None,
    settings: Mapping[str, object] | None = None,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> Comparison:
    """Trains a recipe's systems, tunes their mix on dev, and scores test, as `pronomix run` does.

    `recipe` is `hardmeier`, `salience`, `kyoto`, `fast`, `ngrams`, `best`, `frozen`, `gpu` or a
    TOML file. Files that are not given are found by their official names in the folder `data`.
    `settings` change the recipe, as in `{"epochs": 5, "lm.order": 4, "combine.method": "auto"}`.
    Afterwards, `load(out)` predicts.
    """
    job = {
        "recipe": recipe,
        "pair": pair,
        "data": data,
        "train": native_files(train),
        "nn_train": native_files(nn_train),
        "dev": None if dev is None else native_file(dev),
        "test": None if test is None else native_file(test),
        "settings": settings_json(settings or {}),
        "out": out,
    }
    return Comparison(_native.run(job, (device, threads, quiet)))


def native_file(file: TaskFile | Path) -> _native.TaskFile | Path:
    return file._native if isinstance(file, TaskFile) else os.fspath(file)


def native_files(files: Files) -> list[_native.TaskFile | Path]:
    several = [files] if isinstance(files, TaskFile | str | os.PathLike) else files
    return [native_file(file) for file in several]
