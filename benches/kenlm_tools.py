"""Builds KenLM's own programs from the sources in the `kenlm-rs` package. Needs Boost.

The package's `lmplz` wrapper does not link, so this compiles upstream's `main` files directly,
with the flags of upstream's release build.
"""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import output

MAINS = {
    "lmplz": "lm/builder/lmplz_main.cc",
    "build_binary": "lm/build_binary_main.cc",
    "query": "lm/query_main.cc",
}
FOLDERS = ["util", "util/double-conversion", "util/stream", "lm", "lm/common", "lm/builder"]
FLAGS = ["-std=c++11", "-O3", "-DNDEBUG", "-DKENLM_MAX_ORDER=6", "-w", "-pthread"]
LIBRARIES = ["-lboost_program_options", "-lboost_thread", "-lboost_system"]


def build_tools() -> dict[str, Path]:
    """Returns the path of each program. They are kept in cargo's target folder."""
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(
        output("cargo", "metadata", "--format-version=1", "--filter-platform", host)
    )
    manifest = next(p["manifest_path"] for p in metadata["packages"] if p["name"] == "kenlm-rs")
    package = Path(manifest).parent
    folder = Path(metadata["target_directory"]) / "kenlm-tools"
    tools = {name: folder / name for name in MAINS}
    if all(tool.is_file() for tool in tools.values()):
        return tools

    compiler = os.environ.get("CXX", "c++")
    folder.mkdir(parents=True, exist_ok=True)

    def compile_one(source: Path) -> Path:
        built = folder / "_".join(source.relative_to(package).with_suffix(".o").parts)
        subprocess.run([compiler, *FLAGS, "-I", package, "-c", source, "-o", built], check=True)
        return built

    sources = [source for name in FOLDERS for source in sorted((package / name).glob("*.cc"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        mains = pool.map(compile_one, [package / main for main in MAINS.values()])
        shared = [source for source in sources if not source.stem.endswith(("_main", "_test"))]
        objects = list(pool.map(compile_one, shared))
    for tool, main in zip(tools.values(), mains, strict=True):
        subprocess.run([compiler, *FLAGS, main, *objects, *LIBRARIES, "-o", tool], check=True)
    return tools
