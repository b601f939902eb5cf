"""Fails if the public API has lost anything since the last release.

Items may become hidden from the docs. cargo-semver-checks would stop looking at those, so it is
shown them unhidden. Needs `cargo install cargo-semver-checks`, and the release in git's history.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "064e9f6"
CRATES = ("pronomix", "pronomix_lm", "pronomix_models", "pronomix_task")
ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()

# JSON is an unstable output of rustdoc. Allowed for all of cargo, it would rebuild every crate.
RUSTDOC = """#!/bin/sh
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json --cap-lints allow \\
    --document-private-items --document-hidden-items
"""


def describe(source: Path, work: Path, name: str) -> None:
    """Writes the API of each crate to `<name>.<crate>.json`."""
    # Cargo would take the HTML of an earlier `cargo doc` for this output.
    shutil.rmtree(TARGET / "doc", ignore_errors=True)
    settings = {"RUSTDOC": str(work / "rustdoc"), "CARGO_TARGET_DIR": str(TARGET)}
    command = ["cargo", "doc", "--quiet", "--release", "--no-deps", "--lib"]
    subprocess.run(command, cwd=source, env=os.environ | settings, check=True)
    for crate in CRATES:
        api = json.loads((TARGET / "doc" / f"{crate}.json").read_text())
        for item in api["index"].values() if name == "current" else []:
            item["attrs"] = [one for one in item["attrs"] if "doc(hidden)" not in str(one)]
        (work / f"{name}.{crate}.json").write_text(json.dumps(api))


def unpack_release() -> Path:
    folder = TARGET / f"release-{RELEASE}"
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    # With a version of its own it shares the dependencies' builds, and not those of our crates.
    manifest = folder / "Cargo.toml"
    manifest.write_text(manifest.read_text().replace('"0.1.0"', '"0.1.0-released"'))
    return folder


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "rustdoc").write_text(RUSTDOC)
        (work / "rustdoc").chmod(0o755)
        describe(unpack_release(), work, "baseline")
        describe(ROOT, work, "current")
        statuses = []
        for crate in CRATES:
            sides = (f"--{n}-rustdoc={work}/{n}.{crate}.json" for n in ("baseline", "current"))
            command = ["cargo", "semver-checks", "--release-type=minor", *sides]
            statuses.append(subprocess.run(command).returncode)
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
