"""The languages of the catalogue against plain definitions, and named inputs of a DFA file."""

import re
from itertools import groupby

import numpy as np
import pytest
from support.samples import words_up_to, written

import lengthgen
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import resolve
from lengthgen.theory.confirmation import confirm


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


def well_nested(word):
    shorter = word.replace("()", "").replace("[]", "")
    return not word or (shorter != word and well_nested(shorter))


MEMBERS = {
    "dyck": well_nested,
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


@pytest.mark.parametrize("name", [n for n, each in TASKS.built_in.items() if "recognition" in each])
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


@pytest.mark.parametrize("format", ["recognition", "next", "scratchpad"])
def test_the_weights_in_a_dfa_file_are_named_inputs_and_stress_tests(format):
    moves = '"transitions": {"s": {"a": "s", "b": "s", "c": "t"}, "t": {}}'
    inputs = '"inputs": {"sparse": {"a": 99, "b": 1, "c": 1}}'
    path = written("d.json", f'{{"start": "s", "accept": ["s"], {moves}, {inputs}}}')
    task = resolve(path, format=format)
    assert task.stress_tests == ("hard", "sparse")

    def share_of_b(chosen):
        drawn = (chosen.typical_example(range(50, 51), np.random.default_rng(n)) for n in range(9))
        return sum((each.prompts == task.alphabet["b"]).sum() for each in drawn) / 450

    assert share_of_b(task.with_inputs("sparse")) < 0.05 < 0.4 < share_of_b(task)
