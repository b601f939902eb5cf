"""What the benchmarks share: building, timing whole processes, and printing tables."""

import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """A time, and the peak resident memory in MB (2^20 bytes)."""

    seconds: float
    megabytes: float

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def data_files(*sets: str) -> list[Path]:
    """The en-fr task files of some sets, from the folder that the tests use too."""
    data = Path(os.environ.get("PRONOMIX_SHARED", ROOT.parent / "shared")) / "data"
    files = [data / f"{name}.en-fr.data.gz" for name in sets]
    if missing := [file for file in files if not file.is_file()]:
        sys.exit(f"{missing[0]} is missing; point PRONOMIX_SHARED at the folder that holds data/")
    return files


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def build(*benches: str) -> list[Path]:
    """Builds the binary and some Rust benchmarks, and returns their paths."""
    flags = ["--release", "--bin=pronomix", *(f"--bench={bench}" for bench in benches)]
    lines = output("cargo", "build", *flags, "--message-format=json-render-diagnostics")
    messages = [json.loads(line) for line in lines.splitlines()]
    built = {m["target"]["name"]: Path(m["executable"]) for m in messages if m.get("executable")}
    return [built[name] for name in ("pronomix", *benches)]


def run(
    command: Command, stdin: Path = Path(os.devnull), heap: int | None = None, wall: bool = True
) -> Cost:
    """Runs a command to its end, with at most `heap` bytes of private writable memory.

    Its time is that of the clock on the `wall`, or else the processor time of all its threads.
    """

    def limit() -> None:
        if heap is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (heap, heap))

    # Otherwise this command would wait for the files that the one before it wrote.
    os.sync()
    with stdin.open("rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=limit,
        )
        assert process.stderr is not None
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.decode(errors='replace')}")
    return Cost(seconds if wall else usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def alternate(rounds: int, sides: Mapping[str, Callable[[], Cost]]) -> dict[str, Cost]:
    """Runs all sides in turn, several times. Gives each one's median time and highest memory."""
    costs: dict[str, list[Cost]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            costs[name].append(side())
            print(f"{name}: {costs[name][-1]}", file=sys.stderr)
    return {
        name: Cost(statistics.median(c.seconds for c in runs), max(c.megabytes for c in runs))
        for name, runs in costs.items()
    }


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(f"\n{len(os.sched_getaffinity(0))} cores, {platform.machine()}\n", flush=True)
