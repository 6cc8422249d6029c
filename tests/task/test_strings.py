"""Majority, mode, sorting and copying against plain definitions."""

from collections import Counter

import pytest

import lengthgen
from lengthgen.task.resolve import resolve


def commonest(tokens):
    (winner, most), *others = Counter(tokens).most_common()
    assert all(count < most for _, count in others)
    return winner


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
    **{f"induction_stride{k}_max{n}": every(k) for n in (150, 384) for k in (1, 2, 3)},
}


@pytest.mark.parametrize("name", ANSWERS)
def test_algorithmic_answers(name):
    lengths = list(resolve(name).mixture(range(1, 151)))
    for length in [*lengths[:4], lengths[-1]]:
        for example in lengthgen.sample(name, length=length, count=20):
            assert len(example.prompt) == length
            assert list(example.answer) == ANSWERS[name](list(example.prompt))


def test_mode_and_its_scratchpads():
    for length in (1, 2, 6, 70):
        for example in lengthgen.sample("mode", length=length, count=50):
            counts = sorted(map(example.prompt.count, set(example.prompt)))
            assert len(counts) <= 5
            assert counts.count(example.prompt.count(example.answer[0])) == 1
            assert example.prompt.count(example.answer[0]) == counts[-1]
    for format, expected in (("sorted", "1t2f3q12zz"), ("appearance", "q3f2t1z12z")):
        task = resolve(f"mode:scratchpad_{format}")
        (answer,) = task.answers(task.alphabet.encode("qfqtfq" + "z" * 12)[None])
        assert "".join(task.vocabulary.decode(answer)) == expected
