"""Training and loading systems, and the whole job."""

import os
import pathlib
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from pronomix import _native
from pronomix._arguments import Device, Path, settings_json
from pronomix._comparing import Comparison
from pronomix._files import Posteriors, TaskFile
from pronomix._mixing import Weights

Files: TypeAlias = TaskFile | Path | Iterable[TaskFile | Path]


class Model:
    """A trained system, an ensemble or a finished run, as `train`, `ensemble` and `load` give it.

    It stays loaded, whatever happens to its folder. It is pickled by the name of that folder.
    """

    def __init__(self, folder: Path, *, allow_commands: bool = False) -> None:
        self._open(folder, allow_commands)

    def _open(
        self, folder: Path, allow_commands: bool, native: _native.System | None = None
    ) -> None:
        self.folder = pathlib.Path(folder).absolute()
        self._allows_commands = allow_commands
        self._native = native or _native.System(self.folder, allow_commands)
        #: The name of its language pair.
        self.pair = self._native.pair

    @classmethod
    def _of(cls, folder: Path, allow_commands: bool, native: _native.System) -> "Model":
        model = cls.__new__(cls)
        model._open(folder, allow_commands, native)
        return model

    def __getstate__(self) -> tuple[Path, bool]:
        return self.folder, self._allows_commands

    def __setstate__(self, state: tuple[Path, bool]) -> None:
        self._open(*state)

    def predict(
        self,
        task: TaskFile | Path,
        *,
        device: Device = "auto",
        threads: int | None = None,
        quiet: bool = False,
    ) -> Posteriors:
        """Predicts the gaps of a task file, which may be blind."""
        return Posteriors._of(self._native.predict(native_file(task), (device, threads, quiet)))

    def __repr__(self) -> str:
        return f"<Model for {self.pair} in {self.folder}>"


def load(folder: Path, *, allow_commands: bool = False) -> Model:
    """Opens what `train`, `ensemble` or `run` has made.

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
    init: Path | None = None,
    skip_bad_lines: bool = False,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **settings: object,
) -> Model:
    """Trains one system into the folder `out`, as `pronomix train` does.

    `kind` is `lm`, `baseline`, `linear`, `anaphora`, `attention`, `recurrent` or `encoder`.
    `settings` are those of `pronomix train KIND --help`, such as `order=4` or `epochs=5`. An n-gram
    system also learns from the plain lemmas in `text`, or takes the finished model `lm`. A network
    continues from the trained one `init`, and resumes if it was interrupted.
    """
    job = {
        "kind": kind,
        "pair": pair,
        "train": native_files(train),
        "dev": None if dev is None else native_file(dev),
        "text": native_files(text),
        "lm": lm,
        "init": init,
        "skip_bad_lines": skip_bad_lines,
        "settings": settings_json(settings),
        "out": out,
    }
    return Model._of(out, True, _native.train(job, (device, threads, quiet)))


def ensemble(
    systems: Mapping[str, Model], weights: Weights, *, out: Path, quiet: bool = False
) -> Model:
    """Saves trained systems and their tuned `weights` as one model in the folder `out`.

    It holds a copy of each system. One with a name that `tune` was given gets that weight, and the
    others get the remaining weights in order.
    """
    if not isinstance(systems, Mapping) or not all(isinstance(m, Model) for m in systems.values()):
        raise TypeError('expected trained systems by name, as in {"lm": pronomix.load("lm")}')
    members = [(name, system._native) for name, system in systems.items()]
    native = _native.ensemble(members, weights._native, os.path.abspath(out), ("cpu", None, quiet))
    return Model._of(out, any(system._allows_commands for system in systems.values()), native)


def run(
    recipe: Path | None = None,
    *,
    out: Path,
    train: Files = (),
    dev: TaskFile | Path | None = None,
    test: TaskFile | Path | None = None,
    nn_train: Files = (),
    data: Path | None = None,
    pair: Path | None = None,
    settings: Mapping[str, object] | None = None,
    skip_bad_lines: bool = False,
    allow_overlap: bool = False,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> Comparison:
    """Trains a recipe's systems, tunes their mix on dev, and scores test, as `pronomix run` does.

    `recipe` is `hardmeier` (the default), `salience`, `kyoto`, `fast`, `ngrams`, `best`, `frozen`,
    `gpu` or a TOML file. Files that are not given are found by their official names in `data`.
    `settings` change the recipe, as in `{"epochs": 5, "lm.order": 4, "combine.method": "auto"}`.
    A dev or test file of which a tenth is in the training text is refused, unless you
    `allow_overlap`. Afterwards, `load(out)` predicts.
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
        "skip_bad_lines": skip_bad_lines,
        "allow_overlap": allow_overlap,
        "out": out,
    }
    return Comparison(_native.run(job, (device, threads, quiet)))


def prune(folder: Path, *, dry_run: bool = False) -> list[pathlib.Path]:
    """Removes and lists the systems and checkpoints that `folder` keeps from earlier runs."""
    return _native.prune(folder, dry_run)


def native_file(file: TaskFile | Path) -> _native.TaskFile | Path:
    return file._native if isinstance(file, TaskFile) else os.fspath(file)


def native_files(files: Files) -> list[_native.TaskFile | Path]:
    several = [files] if isinstance(files, TaskFile | str | os.PathLike) else files
    return [native_file(file) for file in several]
