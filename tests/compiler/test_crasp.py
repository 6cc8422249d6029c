import re
import runpy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.samples import DYCK, ROOT, all_words
from support.slow_crasp import programs
from torch.utils._python_dispatch import TorchDispatchMode

from lengthgen import LengthgenError, crasp
from lengthgen.compiler.compiling import compile_crasp
from lengthgen.compiler.relu import with_relus_only
from lengthgen.crasp.interpreter import outputs
from lengthgen.inspection.products import Products
from lengthgen.inspection.regularizer import regularizer
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.packing import Group, pack
from lengthgen.task.catalogue import TASKS
from lengthgen.task.catalogue.copying import induction_program
from lengthgen.task.catalogue.majority import majority_program
from lengthgen.task.catalogue.sorting import sort_program
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.verdict import verdict_for

SIXTEEN = [str(number) for number in range(16)]
PER_TOKEN = {
    "majority": majority_program(SIXTEEN),
    "sort": sort_program(SIXTEEN),
    **{f"stride{k}": induction_program(SIXTEEN, SIXTEEN, k) for k in (1, 2, 3)},
}
PHASED = "ALPHABET: a b\nOut = #(a & %3=1) + #<(1,2) b > #(b & %2=0)"


def words_for(program, length, count=8, seed=0):
    """Each row has its own mix of letters, so that some are lopsided and some often tie."""
    rng, letters = np.random.default_rng(seed), len(program.alphabet)
    mixes = rng.dirichlet(np.full(letters, 0.7), count)
    mixes[0] = 1 / letters
    return np.array([rng.choice(letters, length, p=mix) for mix in mixes])


def assert_exact(compiled, program, words):
    np.testing.assert_array_equal(compiled.answers(words), outputs(program, words))


def spelt_out(compiled):
    return replace(compiled, model=compiled.model.tapped(lambda _, values: values))


def compiled_if_possible(program, length, **options):
    try:
        return compile_crasp(program, length, **options)
    except LengthgenError as error:
        refusal = error.message
    assert "exact only up to" in refusal
    return None


@settings(max_examples=300)
@given(programs())
def test_random_programs_equal_the_interpreter_at_every_position(program):
    words = np.vstack([words_for(program, 40), np.resize(all_words(3, 3), (27, 40))])
    for each in (program, program.answering_with("Last")):
        if compiled := compiled_if_possible(each, 40):
            assert_exact(compiled, each, words)


@settings(max_examples=60)
@given(programs(), st.sampled_from(["standard", "invariant"]), st.sampled_from(["Out", "Last"]))
def test_translations_equal_the_interpreter(program, architecture, output):
    program = program.answering_with(output)
    if compiled := compiled_if_possible(program, 20, architecture=architecture):
        assert_exact(compiled, program, words_for(program, 20))
        relus = with_relus_only(compiled.model)
        assert not any(block.heaviside for block in relus.config.blocks)
        assert_exact(replace(compiled, model=relus), program, words_for(program, 20))


@pytest.mark.parametrize(
    "rule",
    [
        "#a + #b = #true - #c",
        "#a - 3 * #b",
        "(a ? #b - #true : 0 - #a) < 0 - 2",
        "min(#a - #b, #c - 2, 1)",
        "#<(2,2) a = 1",
        "#<(3,3) !a",
        "#<(0,9) a - #<(4,20) true",
        "#<(1,1) (#<(2,2) b = 0) + #(%4=3)",
        "false",
        "7",
    ],
)
def test_ties_negative_counts_and_look_back_at_the_start(rule):
    program = crasp.parse(f"ALPHABET: a b c\nOut = {rule}")
    compiled = compile_crasp(program, 10_000)
    for words in (all_words(3, 0), all_words(3, 5), words_for(program, 150)):
        assert_exact(compiled, program, words)
        assert_exact(spelt_out(compiled), program, words)


def assert_exact_by_default(program):
    compiled = compile_crasp(program, 10_000)
    assert compiled.config.dtype == "float32"
    assert_exact(compiled, program, words_for(program, 10_000, count=2))
    assert_exact(compiled, program, words_for(program, 8, count=100))
    return compiled


@pytest.mark.parametrize("name", PER_TOKEN)
def test_programs_with_a_rule_per_token_are_exact_at_length_10000_in_float32(name):
    program = PER_TOKEN[name]
    prompts = np.random.default_rng(0).permuted(np.tile(np.arange(16), (20, 1)), axis=1)[:, :9]
    words = np.hstack([prompts, np.full((20, 1), 16), prompts])
    assert_exact(assert_exact_by_default(program), program, words)


def test_the_other_catalogue_programs_are_too():
    names = (
        "binary_majority",
        "binary_majority_interleave",
        "boolean_and",
        "mode",
        *(name for name, formats in TASKS.built_in.items() if "recognition" in formats),
    )
    formats = {"plain", "recognition", "state", "next"}
    tasks = [resolve(f"{n}:{f}") for n in names for f in formats & {*TASKS.get(n)}]
    verdicts = [(task, verdict_for(task, pe)) for task in tasks for pe in ("none", "learned")]
    by_program = {each.program: task for task, each in verdicts if each.basis == "program"}
    assert len(by_program) > 50
    for text, task in by_program.items():
        program = crasp.parse(text)
        length = max(filter(task.has_length, range(61)))
        prompts = task.draw(length, 8, np.random.default_rng(0), range(1, 61)).prompts
        words = program.alphabet.encode(task.alphabet.tokens)[prompts]
        assert_exact(assert_exact_by_default(program), program, words)


@pytest.mark.parametrize(
    "rule",
    [
        "1000 * #a = 999 * #b + #c",
        "max(300 * #a, 301 * #b) - 299 * #true",
        "(c ? 500 * #a : 499 * #b) >= 250 * #true - #c",
        "77 * #a - 76 * #b + 1000 * #<(0,1) a",
    ],
)
def test_the_whole_stated_range_is_exact_and_no_more_is_allowed(rule):
    program = crasp.parse(f"ALPHABET: a b c\nOut = {rule}")
    compiled = compile_crasp(program, 1, dtype="float32")
    reach = compiled.exact_up_to
    assert 100 < reach < 50_000
    near_ties = np.resize([[0, 1] * 999 + [1, 2]], (1, reach))
    assert_exact(compiled, program, np.vstack([words_for(program, reach), near_ties]))
    portable = min(400, compiled.interface.portable_up_to)
    assert_exact(spelt_out(compiled), program, words_for(program, portable))
    with pytest.raises(LengthgenError, match=f"exact only up to {reach:,}"):
        compiled.answers(np.zeros((1, reach + 1), int))
    with pytest.raises(LengthgenError, match="--dtype float64"):
        compile_crasp(program, 2 * reach, dtype="float32")
    assert compile_crasp(program, 2 * reach).config.dtype == "float64"


def test_a_million_tokens_in_float64():
    program = crasp.parse(DYCK)
    compiled = compile_crasp(program, 1_000_000, dtype="float64")
    word = np.repeat([0, 1], 500_000)[None]
    accepted = compiled.answers(word)
    assert np.flatnonzero(accepted).tolist() == [0, 1_000_000]


class CountingElements(TorchDispatchMode):
    total = 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **options or {})
        self.total += result.numel() if isinstance(result, torch.Tensor) else 0
        return result


@pytest.mark.parametrize("text", [DYCK, PHASED, "ALPHABET: a b\nOut = max(#a, b ? #b : 2)"])
def test_the_work_is_linear_in_the_length(text):
    program = crasp.parse(text)

    def growth(compiled):
        totals = []
        for length in (300, 600):
            with CountingElements() as counter:
                compiled.answers(words_for(program, length, count=1))
            totals.append(counter.total)
        return totals[1] / totals[0]

    compiled = compile_crasp(program, 600, dtype="float64")
    assert growth(compiled) <= 2 < 3 < growth(spelt_out(compiled))


def test_independent_operations_share_a_layer():
    many = " & ".join(f"#{x} > #{y}" for x, y in ("ab", "bc", "cd", "de", "ea"))
    layers = [
        len(compile_crasp(crasp.parse(f"ALPHABET: a b c d e\nOut = {rule}"), 10).config.blocks)
        for rule in ("#a > #b & #b > #c", many)
    ]
    assert layers == [2, 2]


def test_a_far_look_back_stays_exact_with_relus_alone():
    program = crasp.parse(f"ALPHABET: a b\nOut = #(#<({2**25}) a = 1)")
    compiled = compile_crasp(program, 20, architecture="standard")
    relus = replace(compiled, model=with_relus_only(compiled.model))
    assert_exact(relus, program, words_for(program, 20))


def test_constants_that_no_float_holds_are_refused():
    rules = "".join(f"X{k + 1} = {10**17} * X{k}\n" for k in range(20))
    with pytest.raises(LengthgenError, match="use smaller constants"):
        compile_crasp(crasp.parse(f"ALPHABET: a b\nX0 = #a\n{rules}Out = X20 > #b"), 10)


def test_a_modulus_past_64_bits_is_refused():
    builder = crasp.Builder("ab")
    builder.rule("Out", builder.letter("a") & crasp.position_mod(2**63, 1))
    with pytest.raises(LengthgenError, match="modulus"):
        compile_crasp(builder.build(), 10)


def test_nested_choices_of_bounded_counts_do_not_double_the_width():
    rules = "".join(f"X{k} = max(0, X{k - 1} + #<({k}) a - #<({k}) b)\n" for k in range(1, 11))
    program = crasp.parse(f"ALPHABET: a b\nX0 = 0\n{rules}Out = X10")
    compiled = compile_crasp(program, 30)
    assert compiled.config.width < 200
    assert_exact(compiled, program, words_for(program, 30))


def test_the_callers_reduced_precision_is_not_used():
    program = crasp.parse("ALPHABET: a b\nOut = #a - #b")
    with torch.autocast("cpu"):
        assert_exact(compile_crasp(program, 3_000), program, words_for(program, 3_000))


def logits_at(model, tokens, offset):
    group = Group(tokens, np.arange(tokens.shape[1]), np.full(len(tokens), offset))
    return model.packed_logits(pack([group], model.device))


def test_only_the_full_translation_is_the_same_at_every_offset():
    program = crasp.parse(PHASED)
    for architecture, invariant in (("invariant", True), ("standard", False)):
        compiled = compile_crasp(program, 40, architecture=architecture)
        tokens = compiled.started(words_for(program, 24))
        shifted = [logits_at(compiled.model, tokens, offset) for offset in range(17)]
        assert all(torch.equal(each, shifted[0]) for each in shifted) == invariant


def test_the_regularizer_of_the_full_translation_does_not_grow():
    measured = []
    for context in (32, 128):
        model = compile_crasp(crasp.parse(PHASED), context - 1, architecture="invariant").model
        measured.append(regularizer(model, Products(model)))
        assert Products(model).invariance(2, 1).by_distance == 1
    assert measured[0].model_dump() == pytest.approx(measured[1].model_dump())


@pytest.mark.parametrize(
    "rule", ["#(b & #a >= 2) >= 2", "#a + 2 * #b = 3 | c", "!(#(a & #b = 0) > 1) & #c <= 1"]
)
def test_a_temporal_formula_stays_right_with_four_bits(rule):
    program = crasp.parse(f"ALPHABET: a b c\nOut = {rule}")
    compiled = compile_crasp(program, 10_000, temporal=True)
    rounded = replace(compiled, model=in_fixed_precision(compiled.model, 4))
    late = np.hstack([np.full((27, 150), 2), all_words(3, 3), words_for(program, 5, count=27)])
    for words in (all_words(3, 5), late):
        assert_exact(compiled, program, words)
        assert_exact(rounded, program, words)


@pytest.mark.parametrize(("joint", "test"), [(" & ", "> 0"), (" | ", "= 0")])
def test_four_bits_are_enough_for_a_wide_conjunction(joint, test):
    letters = "abcdefghijklmnopqrst"
    rule = joint.join(f"#{letter} {test}" for letter in letters)
    program = crasp.parse(f"ALPHABET: {' '.join(letters)}\nOut = {rule}")
    compiled = compile_crasp(program, 100, temporal=True)
    rounded = replace(compiled, model=in_fixed_precision(compiled.model, 4))
    assert_exact(rounded, program, np.array([np.roll(np.arange(20), k) for k in range(20)]))


@pytest.mark.parametrize("bits", [4, 6])
def test_rounding_inside_attention_ends_counting(bits):
    program = crasp.parse("ALPHABET: a b\nOut = #a > #b")
    compiled = compile_crasp(program, 10_000)
    rounded = replace(compiled, model=in_fixed_precision(compiled.model, bits))
    accepted = rounded.answers(np.zeros((1, 300), int)).ravel()
    # From 2^(bits + 1) tokens on, each one's share of a uniform head rounds to 0.
    assert np.flatnonzero(accepted)[-1] + 2 == 2 ** (bits + 1)


@pytest.mark.parametrize(
    ("example", "shown"),
    [
        ("fixed_precision", r"6 +wrong at 43 +wrong at 42 +right to 400"),
        ("random_initialization", r"( *\d+ +0\.[45]\d +\S+\n){4} 512 +0\.[45]\d +8\."),
        ("not_invariant", r" 16 +(\S+) +100% +0%\n 32 +\1 +100% +0%\n 64 +\1 +100% +0%"),
    ],
)
def test_the_examples_show_what_they_say(example, shown, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"))
    assert re.search(shown, capsys.readouterr().out)
