"""Parses text with one sentence a line into CoNLL-U, with a spaCy model such as en_core_web_sm.

It writes one sentence for each line, where spaCy alone would split some. An empty line starts a
new document.
"""

import argparse
import sys

import spacy
from spacy.tokens import Doc


def as_one_sentence(doc: Doc) -> Doc:
    for token in doc:
        token.is_sent_start = token.i == 0
    return doc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    nlp = spacy.load(parser.parse_args().model, exclude=["ner"])
    lines = (as_one_sentence(nlp.make_doc(" ".join(line.split()))) for line in sys.stdin)
    starts_document = True
    for doc in nlp.pipe(lines):
        if len(doc) > 0:
            print("# newdoc\n" if starts_document else "", end="")
            for token in doc:
                head = 0 if token.head == token else token.head.i + 1
                word = [token.i + 1, token.text, token.lemma_, token.pos_, token.tag_]
                print(*word, "_", head, token.dep_, "_", "_", sep="\t")
            print()
        starts_document = len(doc) == 0


if __name__ == "__main__":
    main()
