"""The demo's sample, the installed command, and what only some machines have."""

import importlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import pytest

import pronomix

ROOT = Path(__file__).resolve().parents[2]
#: Where `pip install` has put the command.
SCRIPTS = Path(sys.executable).parent

Shell = Callable[..., subprocess.CompletedProcess[str]]


def skip(reason: str) -> NoReturn:
    """CI never skips."""
    (pytest.fail if "CI" in os.environ else pytest.skip)(reason)


def import_or_skip(name: str) -> ModuleType:
    """Without the module, the file that asks for it is skipped. CI never skips."""
    return importlib.import_module(name) if "CI" in os.environ else pytest.importorskip(name)


def shell(script: str, folder: Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, f"{script}\n{done.stderr}"
    return done


@pytest.fixture
def sh(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Shell:
    """Runs scripts in an empty folder, which is Python's working folder too."""
    monkeypatch.chdir(tmp_path)
    return lambda script, status=0: shell(script, tmp_path, status)


@pytest.fixture(scope="session")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The run folder that `pronomix demo` makes."""
    folder = tmp_path_factory.mktemp("demo")
    shell("pronomix demo --quiet --device cpu", folder)
    return folder / "pronomix-demo"


@pytest.fixture(scope="session")
def dev(demo: Path) -> pronomix.TaskFile:
    return pronomix.read(demo / "sample-dev.en-fr.data")


@pytest.fixture(scope="session")
def pipelines() -> None:
    """spaCy's pipelines for English and French."""
    import spacy

    installed = {name[:7] for name in spacy.util.get_installed_models()}
    if not {"en_core", "fr_core"} <= installed:
        skip("spaCy has no English or no French pipeline (see docs/development.md)")
