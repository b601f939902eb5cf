"""Threads, forks, Ctrl-C and the type stubs."""

import _thread
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pytest

import pronomix
from conftest import ROOT, SCRIPTS, Shell, skip

ENDLESS = {"epochs": 1_000_000, "patience": 0, "device": "cpu", "threads": 1}


@pytest.fixture(autouse=True)
def interruptible() -> None:
    """A shell's background job starts with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def ctrl_c_after_the_first_note() -> Iterator[None]:
    """Another thread waits for a line on standard error, and then presses Ctrl-C."""

    def press(notes: BinaryIO) -> None:
        if notes.readline():
            os.kill(os.getpid(), signal.SIGINT)

    (reader, writer), standard_error = os.pipe(), os.dup(2)
    os.dup2(writer, 2)
    os.close(writer)
    with open(reader, "rb") as notes, ThreadPoolExecutor(1) as thread:
        thread.submit(press, notes)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def test_ctrl_c_stops_training_while_other_threads_run(sh: Shell, dev: pronomix.TaskFile) -> None:
    # The other thread can only run if training has released the GIL.
    with pytest.raises(KeyboardInterrupt), ctrl_c_after_the_first_note():
        pronomix.train("linear", dev, out="model", **ENDLESS)
    assert not Path("model").exists()
    # A job that went on would hold the folder for ever. The deadline only bounds that hang.
    deadline = time.monotonic() + 120
    while True:
        try:
            assert pronomix.train("linear", dev, out="model", epochs=1, quiet=True).pair == "en-fr"
            break
        except pronomix.Error as error:
            assert "is writing here" in str(error) and time.monotonic() < deadline


def test_ctrl_c_stops_the_reading_of_sentences() -> None:
    # This only marks the signal as received, as the system does.
    ctrl_c = filter(None, map(_thread.interrupt_main, [signal.SIGINT]))
    rest = itertools.repeat("a b c", 10**7)
    with pytest.raises(KeyboardInterrupt):
        pronomix.lm.estimate(itertools.chain(["a b c"], ctrl_c, rest))
    assert next(rest, None)


def test_ctrl_c_ends_the_command_without_a_traceback(sh: Shell, dev: pronomix.TaskFile) -> None:
    arguments = f"train linear --train {dev.path} --epochs 1000000 --device cpu --out model".split()
    with subprocess.Popen([SCRIPTS / "pronomix", *arguments], stderr=subprocess.PIPE) as command:
        command.stderr.readline()
        command.send_signal(signal.SIGINT)
        assert b"Traceback" not in command.communicate(timeout=120)[1]
    assert command.returncode == -signal.SIGINT


def order_of_a_new_model(order: int) -> int:
    return pronomix.lm.estimate(["a b c"], order, quiet=True).order


def test_a_forked_process_can_work_after_its_parent_has() -> None:
    order_of_a_new_model(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(order_of_a_new_model, [3]).get(timeout=120) == [3]


@pytest.mark.parametrize("quiet", [False, True])
def test_quiet_silences_warnings_too(quiet: bool, capfd: pytest.CaptureFixture[str]) -> None:
    pronomix.lm.estimate(["a b"], order=2, quiet=quiet)
    printed = capfd.readouterr()
    assert (printed == ("", "")) if quiet else "warning: cannot estimate discounts" in printed.err


def on_wgpu(script: str, dev: pronomix.TaskFile, **settings: object) -> None:
    """Runs a script in a new process without a desktop session, which must print nothing."""
    start = f"""
import multiprocessing, os, resource, sys, pronomix
dev = pronomix.read({str(dev.path)!r})
model = pronomix.train(train=dev, out="model", device="cpu", quiet=True, **{settings!r})
def predict(device):
    return model.predict(dev, device=device, quiet=True).predictions
"""
    unset = {"XDG_RUNTIME_DIR", "NODEVICE_SELECT"}
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-W", "ignore", "-c", start + textwrap.dedent(script)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    if "no graphics adapter" in done.stderr:
        skip("wgpu has no adapter")
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_calls_on_wgpu_are_quiet_and_reuse_its_memory(sh: Shell, dev: pronomix.TaskFile) -> None:
    # A software adapter's memory is the process's.
    script = """
        def peak_after(calls):
            for _ in range(calls):
                predict("wgpu")
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        early, late = peak_after(3), peak_after(9)
        assert late < 1.06 * early, (early, late)
    """
    on_wgpu(script, dev, kind="anaphora", epochs=1)


def test_a_child_uses_the_model_that_its_parent_ran_on_wgpu(
    sh: Shell, dev: pronomix.TaskFile
) -> None:
    script = """
        expected = predict("cpu")
        predict("wgpu")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(predict, ["wgpu", "auto", "cpu"]) == [expected] * 3
        # This child also drops the model, and ends as a program does.
        if os.fork() == 0:
            del model
            sys.exit()
        assert os.wait()[1] == 0
        predict("wgpu")
    """
    tiny = str(ROOT / "models/tests/encoder/tiny")
    on_wgpu(script, dev, kind="encoder", encoder=tiny, tuned_layers=1, gaps=16, antecedents=False)


def test_states_cached_on_one_device_do_not_stand_for_the_others(
    sh: Shell, dev: pronomix.TaskFile, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PRONOMIX_CACHE", "cache")
    script = """
        import shutil
        def table(device):
            return model.predict(dev, device=device, quiet=True).to_numpy()
        on_cpu = table("cpu")
        shutil.rmtree("cache")
        assert (table("wgpu") != on_cpu).any()
        assert (table("cpu") == on_cpu).all()
    """
    tiny = str(ROOT / "models/tests/encoder/tiny")
    on_wgpu(script, dev, kind="encoder", encoder=tiny, precision="int8", gaps=16)


def test_the_stubs_match_the_compiled_module(sh: Shell) -> None:
    assert "Success" in sh(f"{sys.executable} -m mypy.stubtest pronomix._native").stdout


def test_everything_public_has_a_docstring() -> None:
    for module in [pronomix, pronomix.lm]:
        for item in (getattr(module, name) for name in module.__all__):
            members = vars(item).items() if isinstance(item, type) else []
            methods = [one for name, one in members if name[0] != "_" and callable(one)]
            assert all(one.__doc__ for one in [item, *methods]), item
