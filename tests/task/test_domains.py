"""A domain holds exactly the task's inputs, with the answers that the task draws."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from support.samples import DYCK, all_words

from lengthgen import CustomTask, turing
from lengthgen.crasp import parse
from lengthgen.falsification.mutation import cuts, mutated
from lengthgen.task.catalogue import TASKS
from lengthgen.task.domain import Case
from lengthgen.task.resolve import resolve

EVERY_FORMAT = [f"{name}:{each}" for name, formats in TASKS.built_in.items() for each in formats]
AMONG = range(1, 15)


def lengths_of(task):
    return [n for n in AMONG if n in task.mixture(AMONG) or task.has_length(n)]


def drawn(task, length, count):
    return Case.each(length, task.draw(length, count, np.random.default_rng(length), AMONG))


def every_case(domain, length):
    cases = (case for words in domain.every(length) for case in domain.cases(words))
    return [case for case in cases if case and case.length == length]


def made_up(task, length, count=60):
    """What the search would try."""
    domain, rng = task.domain(AMONG[-1]), np.random.default_rng(0)
    size = domain.sizes(length)[-1]
    words = domain.structured(size, count, rng)
    batches = [words, *(mutated(words, size + step, domain, rng) for step in (-1, 0, 1))]
    batches += [domain.repaired(each, rng) for each in cuts(words[0], rng)]
    return [case for each in batches for case in domain.cases(each) if case]


def require_agreement(task):
    domain, lengths = task.domain(AMONG[-1]), lengths_of(task)
    for length in {*lengths[:2], lengths[-1]}:
        for case in drawn(task, length, 4):
            word = domain.word_of(case.prompt)
            assert domain.cases(word[None]) == [case]
            assert len(word) in domain.sizes(length)
            prefixes = (word[None, :size] for size in range(1, len(word) + 1))
            assert all(domain.viable(each, len(word), length) for each in prefixes)


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_the_answer_to_a_drawn_prompt_is_the_drawn_answer(name):
    task = resolve(name)
    require_agreement(task)
    for inputs in task.inputs if name != "count:plain" else ():
        require_agreement(resolve(name, inputs=inputs))


def test_so_it_is_for_users_own_tasks():
    marked = turing.random_machine(0)
    fixed = turing.parse(str(marked).replace("head: random", "head: last"))
    doubled = CustomTask(
        tokens="abx",
        sample=lambda n, rng: rng.choice(list("ab"), 2 * n).tolist(),
        answer=lambda prompt: prompt[::2],
        valid=lambda prompt: "x" not in prompt and len(prompt) % 2 == 0,
    )
    tasks = [resolve(each) for each in (parse(DYCK), marked, fixed, doubled)]
    tasks.append(resolve(parse("ALPHABET: a b\nNEXT a = #a < #b\nNEXT b = true\n")))
    tasks.append(resolve(None, regex="(ab|c)*", format="state", read_at="last"))
    for task in tasks:
        require_agreement(task)


@pytest.mark.parametrize(
    ("name", "length", "draws"),
    [
        ("binary_majority", 4, 300),
        ("binary_majority_interleave", 6, 300),
        ("majority", 2, 500),
        ("parity", 4, 800),
        ("copy_repeat:hints", 1, 3_000),
        ("parity:scratchpad", 1, 3_000),
        ("sort", 1, 2_500),
        ("count", 9, 2_500),
        *(("binary_addition", length, 1_500) for length in (4, 5, 6, 7, 8)),
        ("addition", 1, 2_000),
        ("addition:turing", 1, 1_500),
        ("multiplication_1", 1, 1_500),
        ("random_machine:step", 1, 2_000),
        ("dyck_1:next", 8, 300),
        ("anbncn:next", 9, 5),
        ("tomita_3:next", 6, 800),
        ("tomita_4:recognition", 5, 1_500),
        ("abab_star:state", 8, 5),
    ],
)
def test_exhaustion_lists_each_input_that_can_be_drawn_once_and_no_other(name, length, draws):
    task = resolve(name)
    listed = every_case(task.domain(length), length)
    assert sorted(listed) == sorted(set(drawn(task, length, draws)))


@pytest.mark.parametrize(
    ("name", "length", "count"),
    [
        ("sort", 2, 150 * 149),
        ("induction_stride2_max150", 3, 150 * 149),
        ("dyck_1:next", 16, 1_430),
        ("binary_addition:hints_carry", 4, 4 * 64 * 63 // 2),
        ("addition:hints_reverse", 1, 100 * 63),
    ],
)
def test_larger_domains_have_the_size_that_counting_gives(name, length, count):
    domain = resolve(name).domain(length)
    assert sum(map(len, domain.every(length))) == count
    assert count / 3 < domain.estimated_count(length, np.random.default_rng(0)) < 3 * count


@pytest.mark.parametrize("name", ["binary_addition", "dyck_1:next", "tomita_3:state"])
def test_pruning_loses_no_input(name):
    domain = resolve(name).domain(8)
    unpruned = (domain.cases(all_words(domain.symbols, size)) for size in domain.sizes(8))
    expected = [case for cases in unpruned for case in cases if case and case.length == 8]
    assert sorted(every_case(domain, 8)) == sorted(expected)


def untied(tokens):
    counts = [*sorted(Counter(tokens).values(), reverse=True), 0]
    return counts[0] > counts[1]


def hints(tokens):
    return [int(token[1:]) for token in tokens if re.fullmatch(r"h\d+", token)]


def steps(numbers):
    return {after - before for before, after in pairwise(numbers)}


def hinted_sum(tokens, good_steps):
    first, second = tokens[: len(tokens) // 2], tokens[len(tokens) // 2 + 1 :]
    padded = first[1] == second[1] == "0" and (len(first) == 4 or {first[3], second[3]} != {"0"})
    return padded and first[::2] == second[::2] and good_steps(steps(hints(first)))


def balanced(tokens):
    depths = np.cumsum([1 if token == "l" else -1 for token in tokens])
    return depths.min() == depths[-1] == 0


def matches(pattern):
    return lambda tokens: re.fullmatch(pattern, "".join(tokens))


VALID = {
    "majority": untied,
    "binary_majority_interleave": lambda t: (
        len(t) % 3 == 0 and all(untied(t[n::3]) for n in (0, 1, 2))
    ),
    "mode:scratchpad_sorted": lambda tokens: untied(tokens) and len(set(tokens)) <= 5,
    "sort": lambda tokens: len(set(tokens)) == len(tokens),
    "induction_stride3_max150": lambda t: t[:2] == ("_", "_") and len(set(t)) == len(t) - 1,
    "count": lambda tokens: int(tokens[0]) <= int(tokens[1]),
    "binary_addition": matches(r"(0|1[01]*)\+(0|1[01]*)="),
    "multiplication_3:turing": matches(r"(0|[1-9]\d*)\*[1-9]\d\d"),
    "addition:direct": lambda t: (
        matches(r"(0|[1-9]\d*)\+(0|[1-9]\d*)")(t) and t[len(t) // 2] == "+"
    ),
    "addition:hints_reverse": lambda tokens: hinted_sum(tokens, lambda found: found == {1}),
    "addition:hints_carry": lambda tokens: hinted_sum(tokens, lambda found: max(found) < 0),
    "binary_addition:hints_carry": lambda tokens: hinted_sum(tokens, lambda found: max(found) < 0),
    "parity:scratchpad": lambda tokens: min(steps(hints(tokens[::2])), default=1) > 0,
    "tomita_4:scratchpad": lambda tokens: min(steps(hints(tokens[::2])), default=1) > 0,
    "tomita_4:next": lambda tokens: "000" not in "".join(tokens),
    "dyck_1:next": balanced,
    "random_machine": lambda tokens: sum(":" in token for token in tokens) == 1,
}


@pytest.mark.parametrize("name", VALID)
def test_made_up_inputs_are_valid(name):
    task = resolve(name)
    cases = made_up(task, lengths_of(task)[-1])
    assert len(set(cases)) > 20
    prompts = [task.vocabulary.decode(case.prompt) for case in cases]
    assert [prompt for prompt in prompts if not VALID[name](prompt)] == []


def test_a_regression_needs_labels_that_some_weights_give():
    domain = resolve("sgd").domain(2)
    same_input_twice = [[[150, 150]], [[100, 100]]]
    (valid,), (invalid,) = (
        domain.cases(domain.joined(np.array([*same_input_twice, [labels]])))
        for labels in ([120, 120], [120, 90])
    )
    assert valid
    assert invalid is None


def test_a_regression_has_only_inputs_that_a_point_of_the_disc_rounds_to():
    domain = resolve("sgd").domain(1)
    inside, outside = (
        domain.cases(domain.joined(np.array([[[0]], [[100 + y]], [[100]]])))[0] for y in (10, 11)
    )
    assert inside
    assert outside is None


def test_structured_inputs_hold_what_sampling_misses():
    task = resolve("addition:direct")
    sums = {"".join(task.vocabulary.decode(case.answer)) for case in made_up(task, 14)}
    assert "1" + "0" * 14 in sums
    words = {
        "".join("01"[bit] for bit in case.prompt)
        for case in made_up(resolve("binary_majority"), 13, 200)
    }
    assert {"0" * 7 + "1" * 6, "0101010101010", "1" * 13} <= words
    nested = {case.prompt for case in made_up(resolve("dyck_1:next"), 14)}
    assert (0,) * 7 + (1,) * 7 in nested


def test_a_task_without_a_test_of_validity_has_no_domain():
    ragged = CustomTask(
        tokens="a", sample=lambda n, rng: ["a"] * rng.integers(1, n + 1), answer=lambda p: p
    )
    assert resolve(ragged).domain(8) is None
    assert resolve("count", inputs="increment").domain(8) is None
