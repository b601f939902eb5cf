"""Records what a released binary does, for `tests/cli/released.rs` to replay.

`record_release.py BINARY FOLDER` runs the commands in `FOLDER/transcript.txt` and writes their
output below each, and lists every flag of every command in `FOLDER/flags.txt`.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def flags(binary: Path, command: list[str]) -> Iterator[str]:
    text = subprocess.check_output([binary, *command, "--help"], text=True)
    found = re.findall(r"(?m)^ {2,6}(?:(-\w), )?(--?[\w-]+)", text)
    yield " ".join([*command, ":", *(flag for pair in found for flag in pair if flag)])
    listed = re.search(r"(?ms)^Commands:\n(.*?)^$", text)
    for name in re.findall(r"(?m)^  (\w[\w-]*)", listed[1] if listed else ""):
        if name != "help":
            yield from flags(binary, [*command, name])


def main() -> None:
    binary, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    (folder / "flags.txt").write_text("".join(f"{line}\n" for line in flags(binary, [])))
    transcript, recorded = folder / "transcript.txt", ""
    with tempfile.TemporaryDirectory() as work:
        Path(work, "pronomix").symlink_to(binary)
        Path(work, "tiny").symlink_to(ROOT / "models/tests/encoder/tiny")
        settings = os.environ | {"PATH": f"{work}:{os.environ['PATH']}", "PRONOMIX_CACHE": "cache"}
        for line, script in re.findall(r"(?m)^(\$~? (.*)\n)", transcript.read_text()):
            output = subprocess.check_output(script, shell=True, cwd=work, env=settings, text=True)
            recorded += line + output
    transcript.write_text(recorded)


if __name__ == "__main__":
    main()
