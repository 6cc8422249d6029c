"""What every catalogue task promises, and each task's answers against a plain definition."""

import re
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from support.samples import words_up_to

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import parse
from lengthgen.evaluation.agreement import confirm_on_samples
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import build, resolve
from lengthgen.theory.confirmation import confirm

EVERY_FORMAT = [f"{name}:{each}" for name, formats in TASKS.built_in.items() for each in formats]
IN_TEST_ZHOU = ("count", "mode", "addition", "boolean_and")
IN_TESTS_TURING = ("copy_letters", "multiplication_1", "multiplication_3", "sgd", "random_machine")
HUANG_FORMATS = [
    name
    for name in EVERY_FORMAT
    if not name.startswith((*IN_TEST_ZHOU, *IN_TESTS_TURING))
    and not re.search(":(scratchpad|hints)", name)
]


def commonest(tokens):
    (winner, most), *others = Counter(tokens).most_common()
    assert all(count < most for _, count in others)
    return winner


def binary_sum(prompt):
    x, y = re.fullmatch(r"(0|1[01]*)\+(0|1[01]*)=", "".join(prompt)).groups()
    return list(f"{int(x, 2) + int(y, 2):b}")


def every(stride):
    def answer(prompt):
        assert prompt[: stride - 1] == ["_"] * (stride - 1)
        assert len(set(prompt[stride - 1 :])) == len(prompt) - stride + 1
        return prompt[stride - 1 :: stride]

    return answer


ANSWERS = {
    "binary_majority": lambda prompt: [commonest(prompt)],
    "binary_majority_interleave": lambda prompt: [commonest(prompt[n::3]) for n in range(3)],
    "majority": lambda prompt: [commonest(prompt)],
    "sort": lambda prompt: sorted(set(prompt), key=int),
    "copy_unique": every(1),
    "copy_repeat": list,
    "parity": lambda prompt: ["eo"[prompt.count("1") % 2]],
    "binary_addition": binary_sum,
    **{f"induction_stride{k}_max{n}": every(k) for n in (150, 384) for k in (1, 2, 3)},
}


def nested_within(depth, opening="a"):
    def member(word):
        levels = np.cumsum([0, *(1 if letter == opening else -1 for letter in word)])
        return levels.min() == 0 == levels[-1] and levels.max() <= depth

    return member


def tomita_3(word):
    runs = re.findall("(1+)(0+)", word)
    return not any(len(ones) % 2 and len(zeros) % 2 for ones, zeros in runs)


def alternating(blocks):
    return lambda word: word.startswith("a") and len(list(groupby(word))) == blocks


MEMBERS = {
    "tomita_1": lambda word: "0" not in word,
    "tomita_2": lambda word: word == "10" * (len(word) // 2),
    "tomita_3": tomita_3,
    "tomita_4": lambda word: "000" not in word,
    "tomita_5": lambda word: word.count("0") % 2 == word.count("1") % 2 == 0,
    "tomita_6": lambda word: (word.count("0") - word.count("1")) % 3 == 0,
    "tomita_7": lambda word: not re.search("1.*0.*1.*0", word),
    **{f"d_{depth}": nested_within(depth) for depth in (2, 3, 4, 12)},
    "aa_star": lambda word: len(word) % 2 == 0,
    "aaaa_star": lambda word: len(word) % 4 == 0,
    "abab_star": lambda word: word == "abab" * (len(word) // 4),
    "abcde_plus": lambda word: list(word) == sorted(word) and len(set(word)) == 5,
    "ab_star_d_bc_star": lambda word: word.count("d") == 1 and not re.search("c.*d|d.*a", word),
    "012_star_0_2_star": lambda word: word.rstrip("2").endswith("0"),
    "dyck_1": nested_within(10**9, "l"),
    "anbncn": lambda word: word == "".join(letter * (len(word) // 3) for letter in "abc"),
    **{f"l_{blocks}": alternating(blocks) for blocks in range(1, 13)},
}

# Huang et al. (2025): in C-RASP without positions, and with them.
NEITHER = [
    "copy_repeat",
    "parity",
    "binary_addition",
    "tomita_3",
    "tomita_5",
    "tomita_6",
    "012_star_0_2_star",
]
ONLY_WITH_POSITIONS = ["copy_unique", "tomita_4", "aa_star", "aaaa_star", "abab_star"]


def test_every_task_has_a_definition_here():
    names = [task.name for task in lengthgen.tasks()]
    assert names == [*ANSWERS, *IN_TEST_ZHOU, *IN_TESTS_TURING, *MEMBERS]


@pytest.mark.parametrize("name", ANSWERS)
def test_algorithmic_answers(name):
    lengths = list(resolve(name).mixture(range(1, 151)))
    for length in [*lengths[:4], lengths[-1]]:
        for example in lengthgen.sample(name, length=length, count=20):
            assert len(example.prompt) == length
            assert list(example.answer) == ANSWERS[name](list(example.prompt))


@pytest.mark.parametrize("name", MEMBERS)
def test_languages(name):
    task = resolve(f"{name}:recognition")
    for word in words_up_to(task.alphabet.tokens, 8 if len(task.alphabet) < 3 else 5):
        assert task.language.accepts(task.alphabet.encode(word)[None])[0] == MEMBERS[name](word)
    for example in lengthgen.sample(f"{name}:recognition", length=36, count=40):
        assert (example.answer == ("accept",)) == MEMBERS[name]("".join(example.prompt))


@pytest.mark.parametrize(
    "name", ["tomita_4", "d_2", "ab_star_d_bc_star", "dyck_1", "anbncn", "l_4"]
)
def test_next_symbol_sets_are_those_that_lead_on_to_a_member(name):
    letters = resolve(name).alphabet.tokens
    endings = words_up_to(letters, 6 if len(letters) < 4 else 2)
    for example in lengthgen.sample(f"{name}:next", length=6, count=5):
        for size, label in enumerate(example.answer, start=1):
            prefix = "".join(example.prompt[:size])
            allowed = [
                a for a in letters if any(MEMBERS[name](prefix + a + end) for end in endings)
            ]
            assert label == "{" + ",".join(allowed + ["<eos>"] * int(MEMBERS[name](prefix))) + "}"


@pytest.mark.parametrize("name", HUANG_FORMATS)
def test_verdicts_are_as_published(name):
    base = name.partition(":")[0]
    expected = ["generalizes", "generalizes"]
    if base in NEITHER:
        expected = ["fails", "fails"]
    elif base in ONLY_WITH_POSITIONS or base.startswith("induction"):
        expected = ["fails", "generalizes"]
    elif base == "binary_majority_interleave":
        expected = ["unknown", "generalizes"]
    verdicts = [lengthgen.predict(name, pe=pe) for pe in ("none", "learned")]
    assert [each.prediction for each in verdicts] == expected
    for verdict in verdicts:
        assert (verdict.program is not None) == (verdict.prediction == "generalizes")
        assert (verdict.witness is not None) == (verdict.prediction == "fails")
    if verdicts[0].program:
        assert lengthgen.check(parse(verdicts[0].program)).needs == ()
    if verdicts[1].program and "384" not in name:
        assert confirm_on_samples(parse(verdicts[1].program), resolve(name))


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_batches_are_seeded_and_fit_the_position_table(name):
    task = resolve(name)
    among = range(1, 31)
    mixture = task.mixture(among)
    assert sum(mixture.values()) == pytest.approx(1)
    for length in (min(mixture), max(mixture)):
        first, again = (
            each.batch(length, 8, np.random.default_rng(1), among)
            for each in (task, build(task.spec))
        )
        assert all((mine == theirs).all() for mine, theirs in zip(first, again, strict=True))
        assert first.tokens.shape == first.targets.shape
        assert first.tokens.shape[1] <= task.input_size(length)
        assert (first.targets >= 0).any(axis=1).all()


def test_verdicts_on_distinct_tokens_say_that_they_concern_the_extension():
    assert "unbounded" in lengthgen.predict("sort").assumptions[0]


def test_theory_is_silent_on_other_position_schemes():
    assert lengthgen.predict("binary_majority", pe="rope").prediction == "unknown"


def test_under_another_scheme_a_raspl_program_is_still_shown_with_its_assumptions(monkeypatch):
    monkeypatch.setattr(type(resolve("count")), "assumptions", ("Numbers are tokens.",))
    verdict = lengthgen.predict("count", pe="hard_alibi")
    assert (verdict.prediction, verdict.basis) == ("unknown", "none")
    assert verdict.assumptions == ("Numbers are tokens.",)
    assert "A RASP-L program" in verdict.reason
    assert "def count" in verdict.program


@pytest.mark.parametrize("blocks", range(1, 13))
def test_the_depth_hierarchy_has_exact_programs_of_the_right_depth(blocks):
    cases = [("recognition", "end", blocks), ("next", "last", max(0, blocks - 2))]
    for format, read_at, depth in [*cases, ("next", "end", max(1, blocks - 1))]:
        task = resolve(f"l_{blocks}", format=format, read_at=read_at)
        program = task.claim(positions=False).program
        assert lengthgen.check(program).depth == depth
        assert lengthgen.predict(task.name, read_at=read_at).prediction == "generalizes"
        if format == "recognition" or read_at == "end":
            assert confirm(program, task.language.labelling(format), at_marker=True)


@pytest.mark.parametrize("damage", [("= Most", "> 0"), ('NEXT "0"', "Unused")])
def test_the_check_against_the_task_catches_a_wrong_program(damage):
    program = parse(lengthgen.predict("binary_majority").program.replace(*damage))
    with pytest.raises(AssertionError, match="fails on"):
        confirm_on_samples(program, resolve("binary_majority"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "majorty"}, "did you mean `majority`"),
        ({"task": "tomita"}, "did you mean `tomita_"),
        ({"task": "(ab)*"}, "use `--regex`"),
        ({"task": "missing.crasp"}, "cannot read missing.crasp"),
        ({"task": "dyck_1:state"}, "its formats are: recognition, next"),
        ({"task": "d_2:state", "format": "next"}, "different formats"),
        ({"task": "parity", "read_at": "last"}, "not a language"),
        ({"task": "parity", "alphabet": "ab"}, "its own alphabet"),
        ({"task": "parity", "regex": "a"}, "give one task"),
        ({"task": "sort", "length": 151}, "nearest lengths that have some: 150"),
        ({"regex": ["(aa)*"]}, "must be one string"),
        ({"task": ["parity"]}, "is not a task"),
        ({"regex": "a", "alphabet": "a,b"}, "not separated by commas"),
        ({"task": "addition", "inputs": "hard"}, "it has: balanced_carry, hard_carry"),
        ({"task": "parity", "length": -1}, "the length must be"),
        ({"regex": "(ab)*", "length": 5}, "no words of length 5\nhelp: .* 4 and 6"),
    ],
)
def test_bad_tasks_get_a_clear_error(arguments, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.sample(**arguments)
