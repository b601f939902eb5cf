"""Fails if the modules of a crate import each other in a cycle, or import what is in `legacy`.

An import is an edge to the file that defines the item, however it is re-exported. A folder counts
as one module among its siblings, so two folders cannot import each other through different files.
Tests, `mod` lines and re-exports are no edges.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATES = ("task/src", "lm/src", "models/src", "src")

Name = tuple[str, ...]

COMMENT_OR_TEXT = re.compile(r"""r#".*?"#|'\\?"'|"(?:\\.|[^"\\])*"|//[^\n]*""", re.DOTALL)
TESTS = re.compile(r"#\[cfg\((?:all\()?test\b[^\n]*\nmod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    #: What each name that a `use` brings in stands for.
    aliases: dict[str, Name] = field(default_factory=dict)
    imports: list[Name] = field(default_factory=list)


def flatten(tree: str) -> Iterator[tuple[str, Name]]:
    """Each name that a `use` tree brings in, with its path."""
    prefixes: list[Name] = [()]
    for text, end in re.findall(r"([^{},]*)([{},]|$)", tree):
        written, _, alias = text.strip().partition(" as ")
        path = prefixes[-1] + tuple(
            part for part in written.split("::") if part not in ("", "self")
        )
        if end == "{":
            prefixes.append(path)
        elif written:
            yield alias or path[-1], path
        if end == "}":
            prefixes.pop()


def parse(file: Path) -> Module:
    text, module = TESTS.sub("", COMMENT_OR_TEXT.sub("", file.read_text())), Module()
    for is_public, tree in USE.findall(text):
        for alias, path in flatten(tree):
            module.aliases[alias] = path
            if not is_public:
                module.imports.append(path)
    code = USE.sub("", text)
    module.imports += [tuple(path.split("::")) for path in PATH.findall(code)]
    # A re-export that the file itself uses is an import too.
    words = set(re.findall(r"(?<![\w:.])\w+", code))
    module.imports += [path for alias, path in module.aliases.items() if alias in words]
    return module


def define(modules: dict[Name, Module], here: Name, path: Name) -> Name | None:
    """The module that defines what `path` names in `here`; `None` if another crate does."""
    for index, part in enumerate(path):
        if part in ("crate", "super"):
            here = here[:-1] if part == "super" else ()
        elif (*here, part) in modules:
            here = (*here, part)
        elif (target := modules[here].aliases.get(part)) and target[0] != part:
            return define(modules, here, target + path[index + 1 :])
        else:
            return here if index > 0 else None
    return here


def problems(source: Path) -> Iterator[str]:
    files = (file for file in source.rglob("*.rs") if file.stem not in ("tests", "main"))
    names = {file: file.relative_to(source).with_suffix("").parts for file in files}
    modules = {() if name == ("lib",) else name: parse(file) for file, name in names.items()}
    graph: dict[str, set[str]] = defaultdict(set)
    for name, module in modules.items():
        for other in {define(modules, name, path) for path in module.imports}:
            if other is None or other == name:
                continue
            if "legacy" in other[:1] and "legacy" not in name[:1]:
                yield f"{'/'.join(name)} imports {'/'.join(other)}"
            # Compare the two where their paths part. A folder's own file is one of its members.
            ends = [(*name, "(its own file)"), (*other, "(its own file)")]
            depth = 1 + next(at for at, (a, b) in enumerate(zip(*ends, strict=False)) if a != b)
            graph["/".join(ends[0][:depth])].add("/".join(ends[1][:depth]))
    while True:
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield "a cycle: " + " imports ".join(cycle)
            graph[cycle[0]].remove(cycle[1])


def main() -> None:
    found = [f"{crate}: {problem}" for crate in CRATES for problem in problems(ROOT / crate)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
