"""Makes a text longer in such a way that its n-grams and its vocabulary keep growing."""

import random
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

END = "\n"


def grow(source: Path, times: int, out: Path) -> int:
    """Writes `source`, then `times - 1` parts as long that are drawn from its bigram chain.

    In each part, the words that `source` has only once get new spellings. Returns the tokens.
    """
    text = source.read_bytes().decode()
    words = [END, *(word for word in text.replace(END, f" {END} ").split(" ") if word)]
    followers: defaultdict[str, list[str]] = defaultdict(list)
    for word, follower in pairwise(words):
        followers[word].append(follower)
    once = [word for word, count in Counter(words).items() if count == 1]
    draw = random.Random(1).random
    tokens = len(words) - words.count(END)
    with out.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        for part in range(1, times):
            word, drawn = END, list[str]()
            while len(drawn) < len(words) or word != END:
                choices = followers[word]
                word = choices[int(draw() * len(choices))]
                drawn.append(word)
            spellings = {word: f"{word}~{part}" for word in once}
            file.write(" ".join(map(spellings.get, drawn, drawn)))
            tokens += len(drawn) - drawn.count(END)
    return tokens


if __name__ == "__main__":
    print(grow(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])))
