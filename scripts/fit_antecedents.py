"""Fits what the audit needs to find antecedents with one encoder, and stores it with the sources.

    python3 scripts/fit_antecedents.py ENCODER de=de_core_news_md fr=fr_core_news_md

For each language, a linear classifier learns from a word's state whether it is a noun, and of which
gender. Its labels are those of the spaCy pipeline that is named. Then the attention heads are
chosen whose nouns most often have the gender of a masked pronoun. The text is the news and dev of
PRONOMIX_SHARED, without the sentences on which the audit is measured. Run fit_audit.py afterwards.
"""

import argparse
import gzip
import json
import os
import random
import re
import struct
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import spacy
import tomllib
import torch
from transformers import AutoModel, AutoTokenizer

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PRONOMIX_SHARED", ROOT.parent / "shared")) / "data"
HEADS = 8
#: Of each language, for each subject pronoun.
EXAMPLES = 250
PENALTY = 1e-3


@dataclass
class Example:
    source: str
    #: The sentence before, and that of the pronoun.
    target: str
    pronoun: tuple[int, int]
    #: Its place in the language's first paradigm.
    gender: int


def sentences(name: str, pair: str) -> list[str]:
    """The source side of a task file, with its punctuation joined to the words again."""
    with gzip.open(DATA / f"{name}.{pair}.data.gz", "rt") as file:
        lines = [line.split("\t")[2] for line in file]
    return [re.sub(r" (?=[.,!?;:)]|n't|'\w|-\w)|(?<=\w['’]) ", "", line) for line in lines]


def examples(code: str, forms: list[str]) -> list[Example]:
    def letters(text: str) -> str:
        return re.sub(r"\W", "", text.lower())

    measured = set(map(letters, (DATA / "judged/mqm-ted/source.en").read_text().split("\n")))
    found: dict[str, list[Example]] = {form: [] for form in forms}
    for name in ("dev", "news"):
        source, target = sentences(name, f"en-{code}"), sentences(name, f"{code}-en")
        for at in range(1, len(source)):
            words = set(re.findall(r"\w+", source[at].lower()))
            is_usable = words & {"it", "they"} and not words & {"he", "she", "him", "her", "you"}
            text = f"{target[at - 1]} {target[at]}"
            if is_usable and len(text) < 350 and letters(source[at]) not in measured:
                for word in re.compile(r"\w+").finditer(text, len(target[at - 1])):
                    if (form := word[0].lower()) in found:
                        found[form].append(
                            Example(source[at], text, word.span(), forms.index(form))
                        )
    generator = random.Random(1)
    return [one for own in found.values() for one in generator.sample(own, min(EXAMPLES, len(own)))]


def label(word: Any, language: dict[str, Any]) -> int | None:  # noqa: ANN401
    """0 for a word that is no noun, or else its gender counted from 1, if the tagger knows that."""
    if word.pos_ not in ("NOUN", "PROPN"):
        return 0
    names = {"Masc": "masculine", "Fem": "feminine", "Neut": "neuter"}
    gender = names.get("".join(word.morph.get("Gender")), "")
    wanted = [f"{gender} plural", "plural"] if "Number=Plur" in word.morph else [gender]
    genders = language["singular"] + language["plural"]
    return next((1 + genders.index(name) for name in wanted if name in genders), None)


def fit_classifier(states: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """A row for each class, with its bias last."""
    mean, deviation, classes = states.mean(0), states.std(0), int(labels.max()) + 1
    inputs = (states - mean) / deviation
    weights = torch.zeros(classes, states.shape[1], requires_grad=True)
    bias = torch.zeros(classes, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.cross_entropy(inputs @ weights.T + bias, labels)
        value = value + PENALTY * weights.square().sum()
        torch.autograd.backward(value)
        return value

    step: Any = optimiser.step
    step(loss)
    scaled = weights.detach() / deviation
    return torch.cat([scaled, (bias.detach() - scaled @ mean)[:, None]], 1)


def fingerprint(gains: torch.Tensor) -> str:
    """The hash by which the audit knows the encoder."""
    values = gains.tolist()
    return sha256(struct.pack(f"<{len(values)}f", *values)).hexdigest()[:16]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder")
    parser.add_argument("pipelines", nargs="+", metavar="LANGUAGE=PIPELINE")
    arguments = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(arguments.encoder)
    model = AutoModel.from_pretrained(arguments.encoder, attn_implementation="eager")
    gains = model.encoder.layer[-1].output.LayerNorm.weight
    fitted: dict[str, Any] = {"fingerprint": fingerprint(gains), "nouns": {}}
    model, layer = model.to(torch.bfloat16), 5 * model.config.num_hidden_layers // 6
    right: list[torch.Tensor] = []
    for code, pipeline in (one.split("=") for one in arguments.pipelines):
        language = tomllib.loads((ROOT / f"src/translations/languages/{code}.toml").read_text())
        forms = language["paradigm"][0]["forms"]
        chosen, tagger = examples(code, forms), spacy.load(pipeline, exclude=["ner", "parser"])
        states, labels = [], []
        for one, tagged in zip(chosen, tagger.pipe(one.target for one in chosen), strict=True):
            inputs = tokenizer(one.source, one.target, return_tensors="pt")
            mask = inputs.char_to_token(one.pronoun[0], sequence_index=1)
            inputs["input_ids"][0, mask] = tokenizer.mask_token_id
            with torch.no_grad():
                output = model(**inputs, output_hidden_states=True, output_attentions=True)
            attention = torch.cat(output.attentions, 1)[0, :, mask].float()
            votes = torch.zeros(len(attention), len(forms))
            for word in tagged:
                places = range(word.idx, word.idx + len(word))
                tokens = sorted(
                    {inputs.char_to_token(at, sequence_index=1) for at in places} - {None}
                )
                if tokens and mask not in tokens and (own := label(word, language)) is not None:
                    states.append(output.hidden_states[layer][0, tokens].float().mean(0))
                    labels.append(own)
                    agrees = torch.tensor([own > 0 and form == forms[own - 1] for form in forms])
                    votes = votes + attention[:, tokens].sum(1, keepdim=True) * agrees
            right.append(votes.argmax(1) == one.gender)
        classifier = fit_classifier(torch.stack(states), torch.tensor(labels))
        fitted["nouns"][code] = [[round(value, 3) for value in row] for row in classifier.tolist()]
        print(f"{code}: {len(chosen)} pronouns, {len(labels)} words")
    accuracy, heads = torch.stack(right).float().mean(0).topk(HEADS)
    print("heads", heads.tolist(), "are right in", accuracy.tolist())
    fitted = {"layer": layer, "heads": sorted(heads.tolist())} | fitted
    path = ROOT / f"src/translations/audit/fitted/{Path(arguments.encoder).name}.antecedents.json"
    path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
