"""The answers of the Turing tasks against plain definitions, and the verdicts on them."""

import re
from fractions import Fraction
from math import floor

import numpy as np
import pytest
from support.samples import ROOT, written

import lengthgen
from lengthgen import LengthgenError, turing
from lengthgen.raspl.tracing import trace
from lengthgen.task.catalogue.addition import ColumnAddition
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.ngram_agreement import confirm_without_repeats, largest_edit, survey

REVERSE = f"{ROOT}/examples/steps.py:reverse"
LENGTHS = (1, 2, 3, 12, 100)


def drawn(name, length, inputs=None, count=5):
    for example in lengthgen.sample(name, length=length, count=count, inputs=inputs):
        yield "".join(example.prompt), "".join(example.answer).split("|")


def left_of(number, done):
    """What remains after so many columns, with its last digit as a letter."""
    rest = number[: max(0, len(number) - done)]
    return rest[:-1] + "abcdefghij"[int(rest[-1])] if rest else "^"


def plain_lines(prompt):
    """Each line from whole numbers alone, with no carry handed from one to the next."""
    x, sign, y = re.split("([+*])", prompt)
    result = int(x) + int(y) if sign == "+" else int(x) * int(y)
    lines, pairs = [], ""
    for done in range(len(str(result))):
        base = 10 ** (done + 1)
        partial = int(x) % base + int(y) % base if sign == "+" else int(x) % base * int(y)
        carry, so_far = str(partial // base), str(partial % base).zfill(done + 1)
        if sign == "+":
            lines.append(f"{left_of(x, done)}+{left_of(y, done)}({carry},{so_far})")
        else:
            carry, product = carry.zfill(len(y)), str(int(x) // 10**done % 10 * int(y))
            lines.append(f"{left_of(x, done)}*{y}({product.zfill(len(y) + 1)}~{carry},{so_far})")
        pairs += f"({carry},{so_far[0]})"
    return {"turing": lines, "scratchpad": [pairs], "direct": [], "plain": []}, str(result)


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        *(("addition", each) for each in (None, *ColumnAddition.inputs)),
        *((f"multiplication_{k}", each) for k in (1, 3) for each in (None, "nines", "repeats")),
    ],
)
def test_traces_equal_plain_arithmetic(name, inputs):
    for format in ("turing", "scratchpad", "direct" if name == "addition" else "plain"):
        task = resolve(f"{name}:{format}")
        for length in LENGTHS:
            for prompt, lines in drawn(f"{name}:{format}", length, inputs):
                working, result = plain_lines(prompt)
                assert lines == [*working[format], result]
                assert len("|".join(lines)) <= task.longest_answer(length)
                assert max(map(len, [prompt, *lines])) <= task.longest_line(length)


@pytest.mark.parametrize("length", LENGTHS)
def test_operands_have_the_digits_that_were_asked_for(length):
    def digits(name, inputs=None):
        prompts = (prompt for prompt, _ in drawn(name, length, inputs, count=30))
        return {tuple(len(str(int(n))) for n in re.split("[+*]", each)) for each in prompts}

    assert digits("addition:direct") == digits("addition:direct", "repeats") == {(length, length)}
    assert digits("multiplication_3") == {(length, 3)}
    assert {max(pair) for pair in digits("addition:direct", "unequal")} == {length}
    assert length == 1 or len(digits("addition:direct", "unequal")) > 2
    assert next(drawn("addition:direct", length, "nines")) == (
        "9" * length + "+1",
        [str(10**length)],
    )
    for _, (pairs, _) in drawn("addition:scratchpad", length, "hard_carry"):
        assert pairs.count("(1,") == length


def test_planted_repeats_are_in_both_addends_and_in_the_sum():
    def repeating(inputs):
        sums = drawn("addition:direct", 12, inputs, count=300)
        numbers = [(*prompt.split("+"), total) for prompt, (total,) in sums]
        return np.mean([[bool(turing.first_repeat([n], 4)) for n in row] for row in numbers], 0)

    assert repeating("repeats").min() > 2 * repeating(None).max()


def test_sgd_follows_exact_fractions_rounded_to_hundredths():
    def value(token):
        return Fraction(int(token[1:]) - 100, 100)

    def token(number):
        return f"a{min(199, max(0, floor(number * 100 + Fraction(1, 2)) + 100))}"

    both = (lengthgen.sample(name, length=20) for name in ("sgd:turing", "sgd"))
    for example, direct in zip(*both, strict=True):
        left, weights, lines = list(example.prompt), ["a100", "a100"], []
        while left:
            *x, y = map(value, left[-3:])
            guess = token(sum(value(w) * each for w, each in zip(weights, x, strict=True)))
            step = [token((value(guess) - y) * each) for each in x]
            weights = [token(value(w) - value(g)) for w, g in zip(weights, step, strict=True)]
            lines += [*left, "yp", guess, "g", *step, "cur", *weights, "|"]
            del left[-4:]
        assert (list(example.answer), list(direct.answer)) == (lines + weights, weights)


@pytest.mark.parametrize(
    ("written_out", "passes"),
    [
        ("d | a7 a199", True),
        ("a9 a197", True),
        ("a10 a199", False),
        ("a7 d", False),
        ("a7", False),
        ("a7 a199 |", False),
        ("", False),
    ],
)
def test_sgd_weights_pass_within_two_hundredths(written_out, passes):
    task = resolve("sgd:turing")
    found, right = (task.vocabulary.encode(each.split()) for each in (written_out, "a7 a199"))
    assert task.is_right_answer(task.final_answer(found), right) == passes


@pytest.mark.parametrize("inputs", [None, "repeats", "mixed"])
def test_copy_letters(inputs):
    pairs = list(drawn("copy_letters", 30, inputs, count=100))
    assert all([prompt] == lines for prompt, lines in pairs)
    assert len({letter for prompt, _ in pairs for letter in prompt}) == 26
    repeating = sum(turing.first_repeat([prompt], 3) is not None for prompt, _ in pairs)
    assert (repeating > 15) == bool(inputs)
    assert (max(len(set(prompt)) for prompt, _ in pairs) <= 16) == (inputs == "mixed")


@pytest.mark.parametrize("task", ["addition:direct", "multiplication_1", "multiplication_3"])
@pytest.mark.parametrize("inputs", [None, "few_digits"])
def test_few_digits_crowd_both_prompts_and_results(task, inputs):
    pairs = list(drawn(task, 60, inputs, count=200))
    prompts, results = ([prompt for prompt, _ in pairs], [lines[-1] for _, lines in pairs])
    assert [str(eval(prompt)) for prompt in prompts] == results
    for texts in (prompts, results):
        crowded = sum(len(set(text[1:50])) <= 7 for text in texts)
        assert (crowded > 20) == bool(inputs)


def test_a_step_function_gives_a_task():
    for prompt, lines in drawn(REVERSE, 7):
        word = prompt[:-1]
        assert lines == [*(f"{word[n:]}>{word[:n][::-1]}" for n in range(1, 8)), word[::-1]]
    assert all(lines == [prompt[-2::-1]] for prompt, lines in drawn(f"{REVERSE}:plain", 7))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("line[::-1]", "step function never halts .* leads back"),
        ("line * 2", "has not halted"),
        ("[7]", "`step` returned 7, which is not among the tokens"),
        ("5", "returned 5, not a list"),
        ("line[99]", "s.py:2:.*IndexError"),
        ("None", "the answer would be empty"),
    ],
)
def test_a_bad_step_function_gets_a_clear_error(step, message):
    written(
        "s.py",
        f"from lengthgen.turing import TuringProgram\ndef step(line): return {step}\n"
        "task = TuringProgram(tokens=[0, 1], sample=lambda n, rng: [0] * n + [1], step=step)",
    )
    with pytest.raises(LengthgenError, match=f"(?s){message}"):
        lengthgen.sample("s.py:task")


@pytest.mark.parametrize(("length", "count"), [(5_000, 1), (500, 1_000)])
def test_traces_that_would_fill_the_memory_are_refused(length, count):
    with pytest.raises(LengthgenError, match=r"pass(es)? the limit"):
        lengthgen.sample("addition:turing", length=length, count=count)


def verdict(given, pe):
    return lengthgen.predict(given, pe=pe)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("addition:turing", "generalizes"),
        ("copy_letters", "generalizes"),
        ("random_machine:step", "generalizes"),
        ("random_machine:turing", "generalizes"),
        ("multiplication_1:turing", "unknown"),
        ("sgd:turing", "unknown"),
    ],
)
def test_every_verdict_states_the_assumption(name, expected):
    verdicts = [verdict(name, pe) for pe in ("hard_alibi", "none", "rope")]
    assert [each.prediction for each in verdicts] == [expected, "fails", "unknown"]
    assert all("n-gram" in each.assumptions[0] for each in verdicts)


def test_a_machine_whose_tapes_repeat_is_told_at_which_step():
    wipe = "input: a b c d\nright: _\nstart: s\nhalt: h\ns _ -> h _ S\n"
    wipe += "".join(f"s {letter} -> s x R\n" for letter in "abcd")
    found = verdict(turing.parse(wipe), "hard_alibi")
    assert (found.prediction, found.basis) == ("unknown", "none")
    assert "at step 9, the 8-gram `x x x x x x x x`" in found.witness


@pytest.mark.parametrize("inputs", [None, "unequal", "hard_carry"])
def test_the_program_for_addition_is_raspl_and_writes_every_trace_without_repeats(inputs):
    task = resolve("addition:turing", inputs=inputs)
    assert lengthgen.check(lambda x: task.ngram_program(6)(x)).ok
    for length in (5, 20):
        assert confirm_without_repeats(trace(task.ngram_program(6)), task, survey(task, length, 6))


def test_the_check_catches_a_program_whose_ngrams_are_too_short():
    task = resolve("addition:turing")
    with pytest.raises(AssertionError, match="fails at length"):
        confirm_without_repeats(trace(task.ngram_program(1)), task, survey(task, 9, 6))


def test_an_edit_that_grows_with_the_line_is_warned_of():
    halve = turing.TuringProgram(
        tokens=range(10),
        sample=lambda length, rng: rng.integers(10, size=length + 1),
        step=lambda line: line[1::2] or None,
    )
    assert "edit is bounded" in verdict(halve, "hard_alibi").warnings[0]
    assert largest_edit(resolve(REVERSE), 30) == 2
    assert np.ptp([largest_edit(resolve("addition:turing"), n) for n in (10, 40)]) <= 1
