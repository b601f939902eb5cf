"""Threads, forks, Ctrl-C and the type stubs."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import pronomix
from conftest import SCRIPTS, Shell

ENDLESS = {"epochs": 1_000_000, "device": "cpu", "threads": 1}


@pytest.fixture(autouse=True)
def interruptible() -> None:
    """A shell's background job starts with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def test_ctrl_c_stops_training_while_other_threads_run(sh: Shell, dev: pronomix.TaskFile) -> None:
    # The timer can only fire if training has released the GIL.
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        pronomix.train("linear", dev, out="model", quiet=True, **ENDLESS)
    assert not Path("model").exists()
    # A job that went on would still hold the folder.
    assert pronomix.train("linear", dev, out="model", epochs=1, quiet=True).pair == "en-fr"


def test_ctrl_c_stops_the_reading_of_endless_sentences() -> None:
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        pronomix.lm.estimate(iter(lambda: "a b c", None))


def test_ctrl_c_ends_the_command_without_a_traceback(sh: Shell, dev: pronomix.TaskFile) -> None:
    arguments = f"train linear --train {dev.path} --epochs 1000000 --device cpu --out model".split()
    with subprocess.Popen([SCRIPTS / "pronomix", *arguments], stderr=subprocess.PIPE) as command:
        command.stderr.readline()
        time.sleep(0.2)
        command.send_signal(signal.SIGINT)
        assert b"Traceback" not in command.communicate(timeout=60)[1]
    assert command.returncode == -signal.SIGINT


def order_of_a_new_model(order: int) -> int:
    return pronomix.lm.estimate(["a b c"], order, quiet=True).order


def test_a_forked_process_can_work_after_its_parent_has() -> None:
    order_of_a_new_model(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(order_of_a_new_model, [3]).get(timeout=60) == [3]


def test_the_stubs_match_the_compiled_module(sh: Shell) -> None:
    assert "Success" in sh(f"{sys.executable} -m mypy.stubtest pronomix._native").stdout


def test_everything_public_has_a_docstring() -> None:
    for module in [pronomix, pronomix.lm]:
        for item in (getattr(module, name) for name in module.__all__):
            members = vars(item).items() if isinstance(item, type) else []
            methods = [one for name, one in members if name[0] != "_" and callable(one)]
            assert all(one.__doc__ for one in [item, *methods]), item
