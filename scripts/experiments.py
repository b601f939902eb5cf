"""The runs behind the manual's tables. Each is made when it is first asked for."""

import gzip
import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("PRONOMIX_SHARED", ROOT.parent / "shared")).resolve() / "data"

Json: TypeAlias = dict[str, Any]

#: The flags of two heads on frozen encoders, beside `--precision int8`.
HEADS = {
    "base": [],
    "large": ["--encoder=FacebookAI/xlm-roberta-large", "--antecedents=false"],
}

#: What makes `best` fine-tune the base encoder, on as many gaps as take about the same time.
ON_BASE = ["--set=encoder=FacebookAI/xlm-roberta-base", "--set=gaps=12000"]

#: What makes it fine-tune on de-en too.
TUNED = [
    f"--set=encoder.{setting}"
    for setting in (
        "tuned_layers=8",
        "kept_tokens=32",
        "gaps=6400",
        "antecedents=true",
        "source_before=44",
        "target_before=14",
        "after=10",
    )
]


def task_file(pair: str, part: str) -> Path:
    """A pair's dev or test set."""
    names = {"dev": "TEDdev", "test": "DiscoMT2015.test"}
    name = f"discomt2015/{names[part]}" if pair == "en-fr-2015" else f"{part}.{pair}"
    return DATA / f"{name}.data.gz"


@dataclass(frozen=True)
class Experiments:
    work: Path
    command: str

    def pronomix(self, *arguments: str | Path) -> str:
        command = [self.command, *map(str, arguments)]
        print(shlex.join(command), file=sys.stderr)
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    def json(self, *arguments: str | Path) -> Json:
        return dict(json.loads(self.pronomix(*arguments, "--json")))

    def parsed(self, name: str) -> Path:
        """A link to a task file of the reference data, with its ids and its parses beside it."""
        link = self.work / "parsed" / name
        stem = link.name.removesuffix(".data.gz")
        parses = link.with_name(f"{stem}.conllu.gz")
        if not parses.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            parser = [sys.executable, str(ROOT / "scripts/parse_task.py"), "en_core_web_sm"]
            text = gzip.decompress((DATA / name).read_bytes())
            found = subprocess.run(parser, input=text, stdout=subprocess.PIPE, check=True).stdout
            for file in (DATA / name).parent.glob(f"{stem}.*"):
                link.with_name(file.name).unlink(missing_ok=True)
                link.with_name(file.name).symlink_to(file)
            parses.write_bytes(gzip.compress(found, 1))
        return link

    @cache  # noqa: B019
    def run(self, name: str, pair: str, recipe: str, *flags: str | Path) -> Path:
        """A run folder. What `flags` do not name comes from the reference data."""
        data = DATA / "discomt2015" if pair == "en-fr-2015" else DATA
        out = self.work / f"{name}.{pair}"
        self.pronomix(
            "run", "--pair", pair, "--data", data, "--recipe", recipe, *flags, "--out", out
        )
        return out

    def alone(self, kind: str, settings: str) -> str:
        """A recipe of one system."""
        recipe = self.work / f"{kind}.toml"
        recipe.write_text(f'[[system]]\nkind = "{kind}"\nsettings = {{ {settings} }}\n')
        return str(recipe)

    @cache  # noqa: B019
    def head_on_dev(self, name: str, pair: str) -> Path:
        """The dev table of one of HEADS, which never sees the test set."""
        model, table = self.work / f"head-{name}.{pair}", self.work / f"head-{name}.{pair}.csv"
        files = (DATA / f"{corpus}.{pair}.data.gz" for corpus in ["ted", "news", "europarl"])
        train = [f"--train={file}" for file in files if file.exists()]
        self.pronomix("train", "encoder", *train, "--precision=int8", *HEADS[name], "--out", model)
        self.pronomix("predict", "--model", model, task_file(pair, "dev"), "--posteriors", table)
        return table

    def in_bf16_on_dev(self, run: Path) -> Path:
        """The dev table of a run's encoder, with its products in bf16."""
        pair = run.suffix.removeprefix(".")
        model, table = self.work / f"bf16-{run.name}", self.work / f"bf16-{run.name}.csv"
        if not table.exists():
            # A model keeps its precision, so it is continued by one step too small to matter.
            step = ["--gaps=2", "--epochs=1", "--learning-rate=1e-15"]
            if pair != "de-en":  # There the encoder is frozen.
                step.append("--head-learning-rate=1e-15")
            flags = [f"--init={run}/models/encoder", f"--train={DATA}/news.{pair}.data.gz", *step]
            self.pronomix("train", "encoder", *flags, "--precision=bf16", "--out", model)
            self.pronomix(
                "predict", "--model", model, task_file(pair, "dev"), "--posteriors", table
            )
        return table

    def scores(self, run: Path, part: str, system: str = "combined") -> Json:
        """The scores of one of a run's systems on dev or test. On dev a mix is held out."""
        table = "held-out" if (part, system) == ("dev", "combined") else f"{part}.{system}"
        return self.table_scores(run.suffix.removeprefix("."), part, run / f"{table}.csv")

    def mixed(self, pair: str, tables: list[Path]) -> Json:
        """The held-out scores of some dev tables, mixed as the recipes mix them."""
        held_out = self.work / "held-out.csv"
        flags = [f"--pair={pair}", f"--gold={task_file(pair, 'dev')}", f"--held-out={held_out}"]
        self.pronomix("tune", "--method=auto", *flags, *tables)
        return self.table_scores(pair, "dev", held_out)

    def table_scores(self, pair: str, part: str, table: Path) -> Json:
        without = ["--without=these"] if pair.endswith("-en") else []
        flags = [f"--pair={pair}", f"--gold={task_file(pair, part)}", "--resamples=1000", *without]
        found = self.json("compare", *flags, table)["systems"][0]
        recall = found["supported_macro_recall"] if without else found["scores"]["macro_recall"]
        return {**found["scores"], "supported_macro_recall": recall}

    def gender_accuracy(self, model: Path) -> float:
        gold, predictions = self.parsed("gender/dev.en-fr.data.gz"), self.work / "gender.txt"
        self.pronomix("predict", "--model", model, gold, "--out", predictions)
        return float(self.json("score", gold, predictions)["accuracy"])

    def resolution(self, model: Path) -> Json:
        dev, table = self.parsed("dev.en-fr.data.gz"), self.work / "antecedents.csv"
        self.pronomix("predict", "--model", model, dev, "--antecedents", table)
        gold = DATA / "coreference/dev.en-fr.coreference.csv.gz"
        return self.json("score", dev, table, "--coreference", gold)
