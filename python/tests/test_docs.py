"""The manual's `sh` and `python` blocks run, page by page, on the demo's sample.

A `text` block right after one is what it prints, with `…` for anything left out. Blocks that
install or benchmark are marked `shell`.
"""

import re
import shutil
import sys
from pathlib import Path

import pytest

from conftest import ROOT, shell, skip

BLOCK = re.compile(
    r"^```(sh|python)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE
)
FIGURE = re.compile(r"-?\d+\.\d+")
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
#: A real encoder runs, but the smaller one, and on few gaps.
SHORTER = {
    "--recipe best": "--recipe best --set encoder=FacebookAI/xlm-roberta-base --set gaps=16",
    "--gaps 12000": "--gaps 16",
    "pronomix audit ": "pronomix audit --encoder FacebookAI/xlm-roberta-base ",
    'pair="en-fr")  # XLM-R large': 'pair="en-fr", encoder="FacebookAI/xlm-roberta-base")',
}

#: Stands for the reader's own system.
MINE = f"""#!{sys.executable}
import pathlib, sys, pronomix
if sys.argv[1] == "fit":
    pathlib.Path(sys.argv[3]).write_text("nothing")
else:
    task = pronomix.read(sys.argv[3], "en-fr")
    print(pronomix.Posteriors(task, ["il"] * len(task)).to_frame().to_csv(), end="")
"""

FILES = r"""
mkdir wmt16 discomt2015
for names in train:IWSLT15:ted.en-fr dev:TEDdev:TEDdev test:WMT2016:DiscoMT2015.test; do
    IFS=: read -r set new old <<< "$names"
    cp "$demo"/sample-$set.en-fr.data $set.en-fr.data
    cp "$demo"/sample-$set.en-fr.doc-ids $set.en-fr.doc-ids
    gzip < $set.en-fr.data > wmt16/$new.en-fr.data.filtered.gz
    cp $set.en-fr.doc-ids wmt16/$new.en-fr.doc-ids
    sed -E 's/\|[^ \t]+//g' $set.en-fr.data > discomt2015/$old.data
    cp $set.en-fr.doc-ids discomt2015/${old%.en-fr}.en-fr.doc-ids
    ./mine predict - $set.en-fr.data > $set.mine.csv
done
cut -f3 train.en-fr.data > text
echo line,gap,type,antecedent_line,antecedent_start,antecedent_end,antecedent_head > coreference.csv
awk -F'\t' '$1 && NR > 1 { print NR ",1,anaphoric," NR - 1 ",0,0,0" }' dev.en-fr.data >> coreference.csv
pronomix run --pair en-fr --data wmt16 --out exp
"""


@pytest.fixture(scope="session")
def files(demo, tmp_path_factory):
    """What the manual takes its reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "examples/translations", folder, dirs_exist_ok=True)
    (folder / "scripts").symlink_to(ROOT / "scripts")
    (folder / "mine").write_text(MINE)
    (folder / "mine").chmod(0o755)
    shell(f"demo={demo}\n{FILES}", folder)
    return folder


def shows(shown, printed, tolerance=0.02):
    """Networks round differently on each processor, so a decimal may be off by a little."""

    def is_alike(one, other):
        figures = zip(*(map(float, FIGURE.findall(word)) for word in (one, other)), strict=False)
        is_near = all(abs(a - b) <= tolerance * max(abs(a), 1) for a, b in figures)
        return FIGURE.sub("0.0", one) == FIGURE.sub("0.0", other) and is_near

    words, at = f"START {printed} END".split(), 0
    for run in map(str.split, f"START {shown} END".split("…")):
        starts = range(at, len(words) - len(run) + 1)
        found = [at for at in starts if all(map(is_alike, run, words[at : at + len(run)]))]
        if not found:
            return False
        at = found[0] + len(run)
    return True


def test_outputs_are_compared_word_by_word():
    printed = "system score\nlm  39.50\nNN  41.90\n"
    assert shows("… lm 39.6\n…", printed)
    for wrong in ["lm 39.50 …", "… lm 39.50", "… lm 45.00 …", "… NN … lm …"]:
        assert not shows(wrong, printed)


@pytest.mark.usefixtures("pipelines")
@pytest.mark.parametrize(
    "page", [page for page in MANUAL if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_page_runs(page: Path, files: Path, tmp_path: Path) -> None:
    shutil.copytree(files, tmp_path, symlinks=True, dirs_exist_ok=True)
    blocks = BLOCK.findall(page.read_text())
    assert sum(bool(shown) for *_, shown in blocks) == page.read_text().count("```text")
    for language, written, shown in blocks:
        block = written
        for long, short in SHORTER.items():
            block = block.replace(long, short)
        script = block if language == "sh" else f"python - <<'EXAMPLE'\n{block}EXAMPLE"
        try:
            printed = shell(f"export PRONOMIX_CACHE=cache\n{script}", tmp_path).stdout
        except AssertionError as failure:
            if no_hub := re.search("cannot get the encoder FacebookAI/.*", str(failure)):
                skip(no_hub[0])
            raise
        # The smaller encoder gives the same words, but other figures.
        assert not shown or shows(shown, printed, 0.02 if block == written else 1), printed


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles]
