"""Fails if modules import each other in a cycle or against their order, or clap is misplaced.

In Rust, an import is an edge to the file that defines the item, however it is re-exported. A folder
counts as one module among its siblings, so two folders cannot import each other through different
files. Tests, `mod` lines and re-exports are no edges. In Python, every import counts, also one for
annotations only, and so does one that the compiled module makes.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATES = ("task/src", "lm/src", "models/src", "src", "python/src")
#: The top-level modules, lowest first. A module imports only from earlier ones.
ORDERS = {
    "src": """error progress memory context ngram store mix systems evaluate combine translations
        report jobs cli""",
    "python/pronomix": """_errors _arguments _text _native lm _frames _tables _files _mixing
        _comparing _systems _translations __init__ __main__""",
}

Name = tuple[str, ...]
#: Each module, and those that it imports.
Imports = dict[Name, set[Name]]

COMMENT_OR_TEXT = re.compile(r"""r#".*?"#|'\\?"'|"(?:\\.|[^"\\])*"|//[^\n]*""", re.DOTALL)
TESTS = re.compile(r"#\[cfg\((?:all\()?test\b[^\n]*\nmod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
PYTHON_IMPORT = re.compile(r"""\bimport(?:_exception!)?\(\s*(?:py,\s*)?"?([\w.]+)""")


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


def rust_imports(source: Path) -> Imports:
    files = (file for file in source.rglob("*.rs") if file.stem not in ("tests", "main"))
    names = {file: file.relative_to(source).with_suffix("").parts for file in files}
    modules = {() if name == ("lib",) else name: parse(file) for file, name in names.items()}
    imports: Imports = {}
    for name, module in modules.items():
        others = (define(modules, name, path) for path in module.imports)
        imports[name] = {other for other in others if other is not None}
    return imports


def python_imports(package: Path) -> Imports:
    files = {file.stem: file for file in package.iterdir() if file.suffix in (".py", ".pyi")}
    imports: Imports = {(name,): set() for name in files}
    for name, file in files.items():
        paths = []
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                paths += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = ".".join(filter(None, [package.name if node.level else "", node.module]))
                paths += [f"{base}.{alias.name}" for alias in node.names]
        if name == "_native":
            for rust in (package.parent / "src").rglob("*.rs"):
                paths += PYTHON_IMPORT.findall(rust.read_text())
        for first, second, *_ in (f"{path}.".split(".") for path in paths):
            if first == package.name:
                imports[name,].add((second if second in files else "__init__",))
    return imports


def against_order(imports: Imports, order: list[str]) -> Iterator[str]:
    for top in sorted({name[0] for name in imports if name} - {*order}):
        yield f"{top} has no place in the order of {Path(__file__).name}"
    for name, others in sorted(imports.items()):
        if name and name[0] in order:
            above = order[order.index(name[0]) + 1 :]
            for other in sorted(other for other in others if other and other[0] in above):
                yield f"{'/'.join(name)} imports {'/'.join(other)}, which is above it"


def cycles(imports: Imports) -> Iterator[str]:
    graph: dict[str, set[str]] = defaultdict(set)
    for name, others in imports.items():
        for other in others - {name}:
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


def problems() -> Iterator[str]:
    sources = {crate: rust_imports(ROOT / crate) for crate in CRATES}
    sources["python/pronomix"] = python_imports(ROOT / "python/pronomix")
    for source, imports in sources.items():
        upward = against_order(imports, ORDERS[source].split()) if source in ORDERS else ()
        yield from (f"{source}: {problem}" for problem in [*upward, *cycles(imports)])
    for file in (file for crate in CRATES for file in (ROOT / crate).rglob("*.rs")):
        is_cli = file.with_suffix("").is_relative_to(ROOT / "src/cli")
        if not is_cli and re.search(r"\bclap(_\w+)?\b", COMMENT_OR_TEXT.sub("", file.read_text())):
            yield f"{file.relative_to(ROOT)} names clap, which only src/cli may"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
