import copy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support.lens import lens_logits
from support.samples import TINY, words_up_to

import lengthgen
from lengthgen import LengthgenError, RunFailedError, crasp
from lengthgen.interop import export

SHAPE = {"layers": 2, "heads": 2, "width": 8, "log_scaling": False}
INPUT = "<bos> 0 1 1 0 1 <sep> 1"


def train(pe, **changes):
    lengthgen.train("binary_majority", pe=pe, out="m", **TINY | {"model": SHAPE | changes})


@pytest.mark.parametrize("pe", ["none", "learned", "sinusoidal", "randomized", "rope"])
def test_the_real_libraries_give_our_logits(pe):
    train(pe)
    ours = lengthgen.inspect("m", INPUT).activation("logits")
    lengthgen.export("m", to="transformer-lens", out="lens")
    np.testing.assert_allclose(lens_logits("lens", [INPUT.split()])[0][0], ours, atol=1e-5)
    if pe != "rope":
        lengthgen.export("m", to="huggingface", out="hf")
        tokens = transformers.AutoTokenizer.from_pretrained("hf")(INPUT, return_tensors="pt")
        theirs = transformers.AutoModelForCausalLM.from_pretrained("hf")(tokens["input_ids"]).logits
        np.testing.assert_allclose(theirs[0].detach(), ours, atol=1e-5)


@pytest.mark.parametrize(
    "options", [{}, {"dtype": "float64"}, {"architecture": "invariant", "max_length": 7}]
)
def test_a_compiled_model_stays_exact(options):
    program = crasp.parse("ALPHABET: a b\nOut = #(a & %3=1) + #<(1,2) b = max(#b, 2)")
    lengthgen.compile(program, out="m", **options)
    assert lengthgen.export("m", to="transformer-lens", out="lens").largest_difference == 0
    words = words_up_to("ab", 7)[-128:]
    logits, names = lens_logits("lens", [["<start>", *word] for word in words])
    accepted = [names[choice] == "accept" for choice in logits[:, -1].argmax(-1)]
    assert accepted == [each.accepted for each in lengthgen.run(program, words)]


@pytest.mark.parametrize(
    ("pe", "changes", "feature"),
    [
        ("hard_alibi", {}, "bias the attention scores"),
        ("none", {"log_scaling": True}, "the log of the length"),
    ],
)
def test_what_transformer_lens_cannot_express_is_named(pe, changes, feature, cli):
    train(pe, **changes)
    status, _, complaint = cli("export", "m", "--to", "transformer-lens", "--out", "x")
    assert (status, Path("x").exists()) == (2, False)
    assert feature in complaint


def test_only_the_same_export_needs_no_flag_and_the_model_is_never_replaced():
    train("learned")
    first = lengthgen.export("m", to="huggingface", out="hf")
    assert lengthgen.export("m", to="huggingface", out="hf") == first
    with pytest.raises(LengthgenError, match="--overwrite"):
        lengthgen.export("m", to="huggingface", out="hf", max_length=5)
    assert lengthgen.export("m", to="huggingface", out="hf", max_length=5, overwrite=True)
    assert transformers.AutoConfig.from_pretrained("hf").n_positions == 6
    with pytest.raises(LengthgenError, match="is an input"):
        lengthgen.export("m", to="huggingface", out="m", overwrite=True)


def test_other_refusals(monkeypatch):
    lengthgen.compile("dyck_1", out="m")
    for options, message in (
        ({"to": "huggingface", "out": "x"}, "layer norm"),
        ({"to": "transformer-lens", "out": "m"}, "is an input"),
        ({"to": "transformer-lens", "out": "x", "max_length": 16_000}, "exact only up to"),
    ):
        with pytest.raises(LengthgenError, match=message):
            lengthgen.export("m", **options)
    monkeypatch.setitem(sys.modules, "transformer_lens.model_bridge", None)
    with pytest.raises(LengthgenError, match='pip install "transformer-lens'):
        lengthgen.export("m", to="transformer-lens", out="x")
    assert [path.name for path in Path().iterdir()] == ["m"]


def spoil(monkeypatch, change):
    """Changes the embeddings on their way to the library."""
    in_plain_parts = export._in_plain_parts

    def spoilt(*arguments):
        model = copy.deepcopy(in_plain_parts(*arguments))
        change(model.embedding.weight.detach(), model.config.directions)
        return model

    monkeypatch.setattr(export, "_in_plain_parts", spoilt)


def test_an_export_that_does_not_match_is_not_written(monkeypatch):
    lengthgen.compile("dyck_1", out="m")
    spoil(monkeypatch, lambda tokens, _: tokens.neg_())
    with pytest.raises(RunFailedError, match="differ from ours"):
        lengthgen.export("m", to="transformer-lens", out="x")
    assert not Path("x").exists()


def test_nor_is_one_whose_logits_are_close_and_whose_answers_differ(monkeypatch):
    lengthgen.compile(lambda x: x, values="0..1999", out="m")
    spoil(monkeypatch, lambda tokens, names: tokens[:-1, names.index("rank of output")].add_(0.6))
    with pytest.raises(RunFailedError, match="differ from ours"):
        lengthgen.export("m", to="transformer-lens", out="x")


def test_inspect_reads_a_gpt2_of_the_librarys_own_making():
    train("none")
    lengthgen.export("m", to="huggingface", out="hf")  # for its tokenizer
    sizes = {"n_embd": 12, "n_layer": 2, "n_head": 3, "n_positions": 16, "vocab_size": 5}
    torch.manual_seed(0)
    settings = transformers.GPT2Config(
        **sizes, initializer_range=0.5, bos_token_id=0, eos_token_id=0
    )
    theirs = transformers.GPT2LMHeadModel(settings).eval()
    theirs.save_pretrained("hf")
    tokens = torch.tensor([transformers.AutoTokenizer.from_pretrained("hf").encode(INPUT)])
    seen = lengthgen.inspect("hf", INPUT)
    np.testing.assert_allclose(
        seen.activation("logits"), theirs(tokens).logits[0].detach(), atol=2e-5
    )
    assert (seen.tokens, len(seen.invariance)) == (tuple(INPUT.split()), 6)

    settings.scale_attn_by_inverse_layer_idx = True
    settings.save_pretrained("hf")
    with pytest.raises(LengthgenError, match="scale_attn_by_inverse_layer_idx"):
        lengthgen.inspect("hf")
