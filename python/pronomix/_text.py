"""Plain text as CoNLL-U, through spaCy. The command calls this."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from pronomix._errors import Error

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


def parse(sentences: list[str], language: str, model: str | None, is_tokenised: bool) -> list[str]:
    """The lines of each sentence's words. spaCy may not split a sentence."""
    nlp = load(language, model)
    docs = (tokenise(nlp, sentence, is_tokenised) for sentence in sentences)
    return [conllu(doc) for doc in nlp.pipe(docs, batch_size=64)]


@functools.cache
def load(language: str, model: str | None) -> Language:
    """By default, the smallest of spaCy's own pipelines that is installed."""
    try:
        import spacy
    except ModuleNotFoundError:
        fix = "install pronomix's extra `text`, or `pip install spacy`"
        raise Error(f"plain text needs spaCy; {fix}") from None
    genre = "web" if language in ("en", "zh") else "news"
    sizes = [f"{language}_core_{genre}_{size}" for size in ("sm", "md", "lg")]
    model = model or next(filter(spacy.util.is_package, sizes), sizes[0])
    try:
        return spacy.load(model, exclude=["ner"])
    except OSError:
        fix = f"`python -m spacy download {model}` gets it, and --source-parser or --target-parser"
        raise Error(f"spaCy has no pipeline {model}; {fix} names another") from None


def tokenise(nlp: Language, sentence: str, is_tokenised: bool) -> Doc:
    from spacy.tokens import Doc

    if is_tokenised:
        doc = Doc(nlp.vocab, words=[word for word in sentence.split(" ") if word])
    else:
        doc = nlp.make_doc(" ".join(sentence.split()))
    for token in doc:
        token.is_sent_start = token.i == 0
    return doc


def conllu(doc: Doc) -> str:
    rows = (
        (word.i + 1, word.text, word.lemma_, word.pos_, word.tag_, word.morph)
        + (0 if word.head == word else word.head.i + 1, word.dep_, "", "")
        for word in doc
    )
    return "".join("\t".join(str(cell) or "_" for cell in row) + "\n" for row in rows)
