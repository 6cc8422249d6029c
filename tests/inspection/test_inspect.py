import json
from pathlib import Path

import numpy as np
import pytest
import torch
from support.samples import DYCK, TINY

import lengthgen
from lengthgen import LengthgenError, crasp
from lengthgen.model.store import load_model

SHAPE = {"layers": 2, "heads": 2, "width": 8}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    lengthgen.train("binary_majority", pe="learned", out=out, **TINY | {"model": SHAPE})
    return out


@pytest.fixture(scope="module")
def weights(trained):
    stored = load_model(trained, torch.device("cpu")).state_dict()
    plain = {name: each.double().numpy() for name, each in stored.items()}
    plain["readout"] = plain["embedding.weight"]
    norms = {"readout": "final_norm"}
    for block in ("blocks.0", "blocks.1"):
        norms[f"{block}.mlp_in.weight"] = f"{block}.mlp_norm"
        for each in ("query", "key", "value"):
            norms[f"{block}.attention.{each}.weight"] = f"{block}.attention_norm"
    centring = np.eye(8) - 1 / 8
    folded = {
        name: plain[name] @ np.diag(plain[f"{norm}.weight"]) @ centring
        for name, norm in norms.items()
    }
    return plain | folded | {"stored": torch.cat([each.flatten() for each in stored.values()])}


def matrices(weights, layer, head):
    """KᵀQ and V as the paper has them, each as wide as the model."""
    rows = slice(4 * head, 4 * head + 4)
    query, key, value, output = (
        weights[f"blocks.{layer}.attention.{each}.weight"]
        for each in ("query", "key", "value", "output")
    )
    return key[rows].T @ query[rows] / 2, output[:, rows] @ value[rows]


def test_directions_have_the_programs_names():
    lengthgen.compile(crasp.parse(DYCK), out="m")
    seen = lengthgen.inspect("m", "lrrl")
    assert seen.tokens == ("<start>", "l", "r", "r", "l")
    assert seen.activation("blocks.2.stream", "Dip").tolist() == [0, 0, 0, 1, 0]
    pattern = seen.activation("blocks.0.attention.pattern")[0]
    np.testing.assert_allclose(pattern, np.tri(5) / np.arange(1, 6)[:, None])
    with pytest.raises(LengthgenError, match=r"did you mean `blocks\.0\.stream`"):
        seen.activation("blocks.0.steam")


def test_an_edit_changes_what_follows():
    lengthgen.compile(crasp.parse(DYCK), out="m")

    def without_dips(stream):
        stream[:, lengthgen.inspect("m").directions.index("Dip")] = 0
        return stream

    for edits, accepted in (({}, 0), ({"blocks.0.stream": without_dips}, 1)):
        assert (
            lengthgen.inspect("m", "rl", edits=edits).activation("logits")[-1].argmax() == accepted
        )
    with pytest.raises(LengthgenError, match="unknown activation"):
        lengthgen.inspect("m", "rl", edits={"blocks.7.stream": without_dips})
    with pytest.raises(LengthgenError, match="must return an array"):
        lengthgen.inspect("m", "rl", edits={"embedding": lambda stream: None})


def test_a_trained_model_is_shown_with_its_own_answer(trained):
    seen = lengthgen.inspect(trained, "011")
    answer = lengthgen.run(trained, ["011"])[0].output
    assert seen.tokens[: 5 + len(answer)] == ("<bos>", "0", "1", "1", "<sep>", *answer)
    assert lengthgen.inspect(trained, "<bos> 1 <sep>").tokens == ("<bos>", "1", "<sep>")
    mixed = seen.activation("blocks.1.attention.pattern") @ seen.activation(
        "blocks.1.attention.value"
    )
    np.testing.assert_allclose(mixed, seen.activation("blocks.1.attention.mixed"), atol=1e-6)


def test_the_regularizer_equals_its_definition(trained, weights):
    heads = [matrices(weights, layer, head) for layer in range(2) for head in range(2)]
    p, tokens = weights["positions.table.weight"], weights["embedding.weight"]

    def largest(part):
        return max(np.linalg.norm(weights[f"blocks.{layer}.{part}"]) for layer in range(2))

    everything = weights["stored"].tolist()
    expected = {
        "layers_and_heads": 4,
        "parameter_precision": max(w.as_integer_ratio()[1] for w in everything).bit_length() - 1,
        "rounding_precision": 24,
        "value_rank": 4,
        "query_key_norm": max(np.linalg.norm(product, 2) for product, _ in heads),
        "value_norm": max(np.linalg.norm(value, 2) for _, value in heads),
        "unembedding_norm": np.linalg.norm(weights["readout"], 2),
        "mlp_in_norm": largest("mlp_in.weight"),
        "mlp_out_norm": largest("mlp_out.weight"),
        "position_norm": np.linalg.norm(p, axis=1).max(),
        "token_norm": np.linalg.norm(tokens, axis=1).max(),
        "bias_norm": largest("mlp_in.bias"),
        "positional": sum((p[0] @ product @ at) ** 2 for product, _ in heads for at in p),
    }
    found = lengthgen.inspect(trained).regularizer.model_dump()
    assert found == pytest.approx(expected | {"total": sum(expected.values())})


def test_products_and_their_invariance_equal_their_definitions(trained, weights):
    seen = lengthgen.inspect(trained)
    p, tokens = weights["positions.table.weight"], weights["embedding.weight"]
    (product, _), (_, value) = matrices(weights, 1, 1), matrices(weights, 0, 0)
    np.testing.assert_allclose(
        seen.attention_products(1, 1, "blocks.0.mlp", "token", key_path=[(0, 0)]),
        (tokens @ value.T @ product @ weights["blocks.0.mlp_out.weight"]).T,
    )
    np.testing.assert_allclose(
        seen.output_products("blocks.0.mlp", "position", path=[(0, 0)]),
        weights["blocks.0.mlp_in.weight"] @ value @ p.T,
    )
    with pytest.raises(LengthgenError, match="must come in order"):
        seen.attention_products(0, 0, key_path=[(0, 1)])

    diagonals = [np.diagonal(p @ product @ p.T, back) for back in range(len(p))]
    left_over = sum(each.var() * len(each) for each in diagonals)
    causal = np.concatenate(diagonals)
    mixed = np.vstack([tokens @ product @ p.T, tokens @ product.T @ p.T])
    found = seen.invariance[3]
    assert (found.layer, found.head) == (1, 1)
    assert found.by_distance == pytest.approx(1 - left_over / (causal.var() * len(causal)))
    assert found.by_token == pytest.approx(1 - mixed.var(axis=1).mean() / (mixed**2).mean())


def test_a_band_counts_the_same_before_and_after_translation():
    program = crasp.parse("ALPHABET: a b\nOut = #<(2,2) a + #<(0,6) b > 2")
    seen = []
    for architecture in ("limit", "standard"):
        lengthgen.compile(
            program, architecture=architecture, max_length=20, out="m", overwrite=True
        )
        seen.append(lengthgen.inspect("m"))
    assert seen[0].regularizer.positional == seen[1].regularizer.positional == 8 * 32**2
    for head in seen[0].invariance:
        limit, standard = (each.attention_products(head.layer, head.head) for each in seen)
        np.testing.assert_array_equal(limit[:21, :21], standard)


def test_relative_positions_have_no_regularizer(cli):
    lengthgen.train("parity", pe="alibi", out="m", **TINY)
    assert "R(T) is not defined for `alibi`" in cli("inspect", "m", "01")[1]


def test_options_that_would_do_nothing_are_refused():
    lengthgen.compile(crasp.parse(DYCK), out="m")
    with pytest.raises(LengthgenError, match="is for trained models"):
        lengthgen.inspect("m", "lr", task="parity")
    with pytest.raises(LengthgenError, match="give a word"):
        lengthgen.inspect("m", out="p")
    assert not Path("p").exists()


def test_pictures_take_tokens_as_text(cli):
    lengthgen.compile(crasp.parse('ALPHABET: "$\\\\x{$" "猫"\nOut = #<(1,1) "猫" = 1'), out="m")
    status, printed, _ = cli("inspect", "m", "$\\x{$ 猫", "--out", "p", "--json")
    pictures = json.loads(printed)["pictures"]
    names = ["blocks.0.attention.pattern.png", "blocks.1.stream.png", "blocks.0.products.png"]
    assert (status, [Path(each).name for each in pictures]) == (0, names)
    assert {Path(each).read_bytes()[:4] for each in pictures} == {b"\x89PNG"}
    chosen = lengthgen.inspect("m", "猫", out="q", show=["logits", "*.0.attention.value"])
    assert len(chosen.pictures) == 2
    with pytest.raises(LengthgenError, match="no activation matches"):
        lengthgen.inspect("m", "猫", out="q", show="pattern")
