"""Writes the fixtures in models/tests/encoder: what `transformers` makes of a few inputs.

One encoder is a tiny XLM-R with random weights, which is saved there too. The other is a small
public BERT, which the tests download.
"""

import json
import shutil
import string
import tempfile
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    AutoModel,
    AutoTokenizer,
    PreTrainedTokenizerFast,
    XLMRobertaConfig,
    XLMRobertaForMaskedLM,
)

FOLDER = Path(__file__).resolve().parent.parent / "models" / "tests" / "encoder"
PUBLIC = "sentence-transformers/all-MiniLM-L6-v2"
# The first pair is what pronomix must make of the two lines in networks/encoder/tests.rs.
PAIRS = [
    ("the boats sank. It's old, they say", "le bateau couler. _ être vieux, _ dire"),
    ("It", "_ pleuvoir"),
]
WORDS = "the boats sank It it they old say le bateau couler vieux dire un une il elle ils elles on"


def save_tiny(folder: Path) -> None:
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = [*special, *"▁.,'ê", *string.ascii_letters, *(f"▁{word}" for word in WORDS.split())]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.add_special_tokens(special)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    torch.manual_seed(1)
    config = XLMRobertaConfig(
        vocab_size=len(pieces),
        hidden_size=12,
        intermediate_size=20,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=82,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
    )
    model = XLMRobertaForMaskedLM(config)
    for parameter in model.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(tokenizer.to_str())


def record(name: str | Path, tokenizer: PreTrainedTokenizerFast, out: Path) -> None:
    model = AutoModel.from_pretrained(name, attn_implementation="eager").eval()
    cases = []
    for first, second in PAIRS:
        encoded = tokenizer(first, second.replace("_", tokenizer.mask_token), return_tensors="pt")
        tokens = encoded["input_ids"][0].tolist()
        first_part = (
            len(tokens) - len(tokenizer.tokenize(second.replace("_", tokenizer.mask_token))) - 1
        )
        marks = [tokens.index(tokenizer.mask_token_id), first_part - 3]
        with torch.no_grad():
            output = model(**encoded, output_hidden_states=True, output_attentions=True)
        marked = torch.stack(output.hidden_states[1:])[:, 0, marks]
        attention = torch.stack(output.attentions)[:, 0, :, marks]
        # The last layer depends on all before it, and keeps the file small.
        rounded = [
            [round(x, 5) for x in part[-1].flatten().tolist()] for part in (marked, attention)
        ]
        input_ = {"tokens": tokens, "first_part": first_part, "marks": marks}
        cases.append({"input": input_, "marked": rounded[0], "attention": rounded[1]})
    out.write_text(json.dumps(cases) + "\n")


def record_words(folder: Path, tokenizer: PreTrainedTokenizerFast, out: Path) -> None:
    """The shares of `un` and `une`, with or without a capital, in the frame of en-fr."""
    model = XLMRobertaForMaskedLM.from_pretrained(folder).eval()
    encoded = tokenizer("avec <mask> bateau qui", return_tensors="pt")
    with torch.no_grad():
        logits = model(**encoded).logits[encoded["input_ids"] == tokenizer.mask_token_id][0]
    forms = [
        tokenizer.encode(form, add_special_tokens=False)[0] for form in ("un", "Un", "une", "Une")
    ]
    out.write_text(json.dumps(logits[forms].softmax(0).view(2, 2).sum(1).tolist()) + "\n")


def record_variant(folder: Path, tokenizer: PreTrainedTokenizerFast, out: Path) -> None:
    """The same weights under a config with the tanh GELU, and with two keys left out."""
    config = json.loads((folder / "config.json").read_text()) | {"hidden_act": "gelu_new"}
    del config["layer_norm_eps"], config["pad_token_id"]
    with tempfile.TemporaryDirectory() as variant:
        shutil.copy(folder / "model.safetensors", variant)
        Path(variant, "config.json").write_text(json.dumps(config))
        record(variant, tokenizer, out)
    out.write_text(json.dumps([config, json.loads(out.read_text())[0]]) + "\n")


def main() -> None:
    tiny = FOLDER / "tiny"
    save_tiny(tiny)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(tiny / "tokenizer.json"), mask_token="<mask>"
    )
    record(tiny, tokenizer, FOLDER / "tiny.json")
    record_words(tiny, tokenizer, FOLDER / "tiny-gender.json")
    record_variant(tiny, tokenizer, FOLDER / "tiny-gelu-new.json")
    record(PUBLIC, AutoTokenizer.from_pretrained(PUBLIC), FOLDER / "public.json")


if __name__ == "__main__":
    main()
