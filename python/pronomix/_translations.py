"""Real translations: auditing and scoring their pronouns, and making task files of them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from pronomix import _native
from pronomix._arguments import Device, Path, as_list
from pronomix._comparing import Comparison
from pronomix._errors import InputError
from pronomix._files import TaskFile
from pronomix._systems import Model

if TYPE_CHECKING:
    import pandas as pd

#: The text itself, its lines, or a `pathlib.Path`. A string is never taken for a file's name.
Text: TypeAlias = str | Iterable[str] | os.PathLike[str]
NativeText: TypeAlias = tuple[Path, str | None, str | None]


@dataclass(frozen=True)
class Finding:
    """A pronoun of a translation. It is `line_text[start:end]`, and lines count from 1."""

    system: str
    line: int
    start: int
    end: int
    #: The probability that it is wrong.
    doubt: float
    #: The source's pronoun, the translation's, and the likeliest other one.
    pronoun: str
    written: str
    suggestion: str
    #: The noun of the translation that it most probably stands for.
    antecedent: str | None
    #: The two sentences, exactly as they are written.
    source: str
    translation: str


class Audit:
    """What `audit` has found."""

    def __init__(self, forms: list[str], inputs: list[Path]) -> None:
        (self._json, self._text, self._csv, self._page), self._inputs = forms, inputs
        found = self.to_dict()
        #: The pronouns whose doubt reaches the threshold, the most doubtful first.
        self.findings = [as_finding(one) for one in found["findings"]]
        #: By system, the sum of the doubts about all its pronouns.
        self.expected_errors: dict[str, float] = {
            one["name"]: one["expected_errors"] for one in found["systems"]
        }

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`, with the intervals and the tests."""
        return dict(json.loads(self._json))

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding."""
        import pandas as pd

        return pd.DataFrame(map(vars, self.findings), columns=list(Finding.__annotations__))

    def to_csv(self) -> str:
        """What the command prints with `--format csv`, which is safe in a spreadsheet."""
        return self._csv

    def save_report(self, path: Path) -> None:
        """Writes the self-contained page."""
        _native.save_page(path, self._page, self._inputs)

    def __repr__(self) -> str:
        return self._text


class TranslationScores(Comparison):
    """What `score_mt` has found. Its tables start with `correct`, `errors` and `apt`."""

    def _shown(self, format: str) -> str:
        shown = ("correct", "correct-differences", "apt")
        return self._tables.render([name for name in self.tables if name in shown], format)

    def _repr_html_(self) -> str:
        return self._shown("html")


def audit(
    source: Text,
    translations: Text | Mapping[str, Text],
    *,
    pair: Path | None = None,
    reference: Text | None = None,
    model: Model | None = None,
    threshold: float | None = None,
    doc_ids: Text | None = None,
    language: Path | None = None,
    encoder: Path | None = None,
    force: bool = False,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> Audit:
    """Finds the pronouns that are probably wrong, as `pronomix audit` does.

    A text is a string, a list of lines or a `pathlib.Path`. `translations` is one text, or several
    by name. The encoder stays loaded for later calls.
    """
    systems = named(translations)
    texts = native_texts(source, systems, pair, language, encoder, reference, doc_ids, force)
    native = None if model is None else model._native
    found = _native.audit(texts, native, threshold, (device, threads, quiet))
    given = [source, reference, doc_ids, *(text for _, text in systems)]
    return Audit(found, [os.path.abspath(text) for text in given if isinstance(text, os.PathLike)])


def score_candidates(
    source: str,
    candidates: Iterable[str],
    *,
    pair: Path | None = None,
    source_context: str | Iterable[str] = (),
    target_context: str | Iterable[str] = (),
    language: Path | None = None,
    encoder: Path | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> list[float]:
    """The expected number of wrong pronouns in each translation of one sentence. Lower is better.

    The candidates may be an n-best list or a contrastive item. The contexts are the sentences
    before, and either may be shorter. A candidate without a pronoun scores 0.
    """
    if isinstance(candidates, str):
        raise TypeError("`candidates` takes a list of translations")
    if not source.strip():
        raise InputError("the source is empty; give the sentence that the candidates translate")
    before = [" ".join(" ".join(as_lines(own)).split()) for own in (source_context, target_context)]
    # A translation's line may be empty, and the source's may not.
    source_before, target_before = ([before[0] or "…"], before[1:]) if any(before) else ([], [])
    systems = [(f"candidate {at}", [*target_before, text]) for at, text in enumerate(candidates, 1)]
    texts = native_texts([*source_before, source], systems, pair, language, encoder)
    return _native.score_candidates(texts, (device, threads, True)) if systems else []


def score_mt(
    source: Text,
    reference: Text,
    translations: Text | Mapping[str, Text],
    *,
    pair: Path | None = None,
    breakdown: str | Iterable[str] = (),
    doc_ids: Text | None = None,
    language: Path | None = None,
    encoder: Path | None = None,
    force: bool = False,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> TranslationScores:
    """Scores pronouns against a reference, as `pronomix score-mt` does. Texts are as in `audit`."""
    systems = named(translations)
    texts = native_texts(source, systems, pair, language, encoder, reference, doc_ids, force)
    return TranslationScores(_native.score_mt(texts, as_list(breakdown), (device, threads, quiet)))


def extract(
    source: Text,
    target: Text,
    *,
    pair: Path | None = None,
    source_parser: str | None = None,
    target_parser: str | None = None,
    encoder: Path | None = None,
    device: Device = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> TaskFile:
    """Makes a task file in memory, as `pronomix extract` does. Plain text needs spaCy."""
    texts = native_texts(source, named(target), pair, None, encoder)
    return TaskFile(
        _native.extract(texts, [source_parser, target_parser], (device, threads, quiet))
    )


def as_lines(some: str | Iterable[str]) -> Iterable[str]:
    return [some] if isinstance(some, str) else some


def named(translations: Text | Mapping[str, Text]) -> list[tuple[str | None, Text]]:
    return (
        list(translations.items()) if isinstance(translations, Mapping) else [(None, translations)]
    )


def native_text(text: Text, role: str, name: str | None = None) -> NativeText:
    if isinstance(text, os.PathLike):
        return text, None, name
    if isinstance(text, str):
        if "." in text and len(text.split()) == 1 and os.path.isfile(text):
            raise InputError(f"the {role} `{text}` is a file's name; give pathlib.Path({text!r})")
        return name or role, text, name
    lines = list(text)
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise TypeError(f"the {role} must be lines of text; give several translations by name")
        if "\n" in line.removesuffix("\n"):
            raise InputError(f"{name or role}:{number}: this line has a line break; take it out")
    return name or role, "".join(line.removesuffix("\n") + "\n" for line in lines), name


def native_texts(
    source: Text,
    translations: Iterable[tuple[str | None, Text]],
    pair: Path | None,
    language: Path | None,
    encoder: Path | None,
    reference: Text | None = None,
    doc_ids: Text | None = None,
    force: bool = False,
) -> dict[str, object]:
    return {
        "pair": pair,
        "language": language,
        "source": native_text(source, "source"),
        "translations": [native_text(text, "translation", name) for name, text in translations],
        "reference": None if reference is None else native_text(reference, "reference"),
        "doc_ids": None if doc_ids is None else native_text(doc_ids, "doc_ids"),
        "force": force,
        "encoder": None if encoder is None else os.fspath(encoder),
    }


def as_finding(found: dict[str, Any]) -> Finding:
    source, own, noun = found["source"], found["translation"], found["antecedent"]
    sentences = [text["before"] + text["word"] + text["after"] for text in (source, own)]
    return Finding(
        *(found["system"], own["line"], own["start"], own["end"], found["doubt"]),
        *(source["word"], own["word"], found["suggestion"], noun and noun["word"]),
        *sentences,
    )
