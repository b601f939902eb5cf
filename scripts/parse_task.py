"""Parses the source side of a task file into CoNLL-U, with a spaCy model such as en_core_web_sm.

    python scripts/parse_task.py en_core_web_sm < dev.en-fr.data > dev.en-fr.conllu

The file's own tokens are kept. A line that holds several sentences gets several roots.
"""

import argparse
import html
import itertools
import sys

import spacy
from spacy.tokens import Doc


def source_words(line: str) -> list[str]:
    columns = line.rstrip("\r\n").split("\t")
    if len(columns) < 4:
        sys.exit(f"expected the columns of a task file, found: {line[:60]!r}")
    return [word for word in columns[2].split(" ") if word]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--ner", action="store_true", help="add the classes of names; slower")
    arguments = parser.parse_args()
    nlp = spacy.load(arguments.model, exclude=[] if arguments.ner else ["ner"])
    sentences, again = itertools.tee(map(source_words, sys.stdin))
    docs = (Doc(nlp.vocab, words=[html.unescape(word) for word in words]) for words in again)
    for number, (words, doc) in enumerate(zip(sentences, nlp.pipe(docs), strict=True), 1):
        print(f"# sent_id = {number}")
        for form, token in zip(words, doc, strict=True):
            head = 0 if token.head == token else token.head.i + 1
            name = f"NER={token.ent_type_}" if token.ent_type_ else "_"
            tags = [token.lemma_ or "_", token.pos_, token.tag_, str(token.morph) or "_"]
            print(token.i + 1, form, *tags, head, token.dep_, "_", name, sep="\t")
        print()


if __name__ == "__main__":
    main()
