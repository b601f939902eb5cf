"""The files of DiscoMT 2015 as the plain text that a user would have."""

import gzip
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sacremoses import MosesDetokenizer

from measure import ROOT, output

DATA = Path(os.environ.get("PRONOMIX_SHARED", ROOT.parent / "shared")) / "data"

#: A source pronoun: its sentence from 1, and how many come before it there.
Place = tuple[int, int]


@dataclass
class Line:
    classes: list[str]
    removed: list[str]
    source: list[str]
    target: list[str]

    @property
    def pronouns(self) -> list[int]:
        """The source position of each gap."""
        return [int(word[8:]) for word in self.target if word.startswith("REPLACE_")]

    def translation(self) -> list[str]:
        removed = iter(self.removed)
        words = (next(removed) if word.startswith("REPLACE_") else word for word in self.target)
        return [word for word in words if word != "NONE"]


def read_lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode().removesuffix("\n").split("\n")


def read_task(path: Path) -> list[Line]:
    rows = (line.split("\t")[:4] for line in read_lines(path))
    return [Line(*([word for word in cell.split(" ") if word] for cell in row)) for row in rows]


def place(number: int, source: list[str], position: int) -> Place:
    """It is the same however the sentence is tokenised."""
    return number, len(re.findall(r"\b(?:it|they)\b", " ".join(source[:position]).lower()))


def classes(lines: list[Line]) -> Iterator[tuple[Place, str]]:
    """Each gap's class, in the file's order."""
    for number, line in enumerate(lines, 1):
        for position, name in zip(line.pronouns, line.classes, strict=True):
            yield place(number, line.source, position), name


def pronomix(*arguments: str | Path) -> str:
    """The command of the installed package, which reads plain text."""
    return output(sys.executable, "-m", "pronomix", *arguments)


def extract(lines: list[Line], ids: list[str], folder: Path, *flags: str) -> list[Line]:
    """Detokenises the lines, and extracts them again. `folder` keeps the parses and the links."""
    folder.mkdir(parents=True, exist_ok=True)
    sides = {"en": [one.source for one in lines], "fr": [one.translation() for one in lines]}
    for language, sentences in sides.items():
        detokeniser = MosesDetokenizer(language)
        with (folder / language).open("w") as file:
            for at, words in enumerate(sentences):
                start = "\n" if at > 0 and ids[at] != ids[at - 1] else ""
                print(start + detokeniser.detokenize(words), file=file)
    texts: list[str | Path] = ["--source", folder / "en", "--target", folder / "fr"]
    out = folder / "task.data"
    pronomix("extract", "--pair=en-fr-2015", *texts, "--keep", folder, "--out", out, *flags)
    return read_task(out)
