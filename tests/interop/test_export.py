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
from lengthgen.interop import transformer_lens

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
    ("pe", "changes", "to", "feature"),
    [
        ("rope", {}, "huggingface", "`rope` positions"),
        ("hard_alibi", {}, "transformer-lens", "`hard_alibi` positions"),
        ("none", {"log_scaling": True}, "huggingface", "the log of the length"),
    ],
)
def test_what_cannot_be_expressed_is_named(pe, changes, to, feature, cli):
    train(pe, **changes)
    status, _, complaint = cli("export", "m", "--to", to, "--out", "x")
    assert (status, Path("x").exists()) == (2, False)
    assert feature in complaint


def test_other_refusals(monkeypatch):
    lengthgen.compile("dyck_1", out="m")
    for options, message in (
        ({"to": "huggingface", "out": "x"}, "layer norm"),
        ({"to": "transformer-lens", "out": "m"}, "there already"),
        ({"to": "transformer-lens", "out": "x", "max_length": 16_000}, "exact only up to"),
    ):
        with pytest.raises(LengthgenError, match=message):
            lengthgen.export("m", **options)
    monkeypatch.setitem(sys.modules, "transformer_lens.model_bridge", None)
    with pytest.raises(LengthgenError, match='pip install "transformer-lens'):
        lengthgen.export("m", to="transformer-lens", out="x")
    assert [path.name for path in Path().iterdir()] == ["m"]


def test_an_export_that_does_not_match_is_not_written(monkeypatch):
    lengthgen.compile("dyck_1", out="m")
    monkeypatch.setattr(transformer_lens, "embeddings", lambda model, n: (
        -model.embedding.weight, torch.zeros(n, model.config.width)
    ))  # fmt: skip
    with pytest.raises(RunFailedError, match="differ from ours"):
        lengthgen.export("m", to="transformer-lens", out="x")
    assert not Path("x").exists()


def test_nor_is_one_whose_logits_are_close_and_whose_answers_differ(monkeypatch):
    lengthgen.compile(lambda x: x, values="0..1999", out="m")
    embeddings = transformer_lens.embeddings

    def one_rank_off(model, context):
        tokens, positions = embeddings(model, context)
        tokens[:-1, model.config.directions.index("rank of output")] += 0.6
        return tokens, positions

    monkeypatch.setattr(transformer_lens, "embeddings", one_rank_off)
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
