"""The manual's `sh` and `python` blocks run, page by page, on the demo's sample.

Blocks that install or benchmark are marked `shell`.
"""

import re
import shutil
import sys
from pathlib import Path

import pytest

from conftest import ROOT, shell, skip

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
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
pronomix run --pair en-fr --data wmt16 --set epochs=2 --out exp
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


@pytest.mark.usefixtures("pipelines")
@pytest.mark.parametrize(
    "page", [page for page in MANUAL if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_page_runs(page: Path, files: Path, tmp_path: Path) -> None:
    shutil.copytree(files, tmp_path, symlinks=True, dirs_exist_ok=True)
    for language, block in BLOCK.findall(page.read_text()):
        for long, short in SHORTER.items():
            block = block.replace(long, short)
        script = block if language == "sh" else f"python - <<'EXAMPLE'\n{block}EXAMPLE"
        try:
            shell(f"export PRONOMIX_CACHE=cache\n{script}", tmp_path)
        except AssertionError as failure:
            if no_hub := re.search("cannot get the encoder FacebookAI/.*", str(failure)):
                skip(no_hub[0])
            raise


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles]
