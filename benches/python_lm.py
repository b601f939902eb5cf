"""`pronomix.lm.Model` beside `kenlm.Model`, on one thread. Needs both packages installed."""

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import kenlm

import pronomix.lm
from measure import data_files, print_table


def lemmas(*sets: str) -> list[str]:
    lines = (line for file in data_files(*sets) for line in gzip.open(file, "rt"))  # noqa: SIM115
    return [" ".join(w.rsplit("|", 1)[0] for w in line.split("\t")[3].split()) for line in lines]


def word_by_word(module: Any, model: Any, sentences: list[str]) -> None:  # noqa: ANN401
    state, after = module.State(), module.State()
    for sentence in sentences:
        model.BeginSentenceWrite(state)
        for word in sentence.split():
            model.BaseScore(state, word, after)
            state, after = after, state


def calls(module: Any, path: Path, text: list[str]) -> dict[str, Callable[[], object]]:  # noqa: ANN401
    model = module.Model(str(path))

    def loop() -> list[float]:
        return [model.score(sentence) for sentence in text]

    return {
        "`score_many`, or their loop": loop if module is kenlm else partial(model.score_many, text),
        "`score`": loop,
        "`perplexity`": lambda: [model.perplexity(sentence) for sentence in text],
        "`full_scores`": lambda: [sum(one[1] for one in model.full_scores(s)) for s in text],
        "`BaseScore`": partial(word_by_word, module, model, text),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, text = parser.parse_args().rounds, lemmas("news")
    with tempfile.TemporaryDirectory() as folder:
        ours, probing = Path(folder, "model.bin"), Path(folder, "model.probing")
        training = lemmas("ted", "europarl")
        for out in [ours, probing]:
            pronomix.lm.estimate(training, 5, out=out, threads=1, quiet=True)
        models = [(kenlm, probing), (pronomix.lm, ours), (pronomix.lm, probing)]
        sides = [calls(module, path, text) for module, path in models]
        rows = []
        for name in sides[0]:
            best = [float("inf")] * len(sides)
            for at in list(range(len(sides))) * rounds:
                start = time.process_time()
                sides[at][name]()
                best[at] = min(best[at], time.process_time() - start)
            speedups = [f"{best[0] / seconds:.2f}" for seconds in best[1:]]
            rows.append([name, f"{1e6 * best[0] / len(text):.1f} µs", *speedups])
    print_table(["call", "`kenlm`, a sentence", "times as fast: our format", "their binary"], rows)


if __name__ == "__main__":
    main()
