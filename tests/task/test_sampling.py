import re
from collections import Counter

import numpy as np
import pytest
from support.samples import DYCK

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import parse
from lengthgen.task.edits import edited, pumped, resized
from lengthgen.task.resolve import resolve


def labelled(*task, **arguments):
    examples = lengthgen.sample(*task, **arguments)
    return [("".join(each.prompt), each.answer == ("accept",)) for each in examples]


def is_subsequence(short, long):
    remaining = iter(long)
    return all(letter in remaining for letter in short)


def test_recognition_is_balanced_even_for_a_sparse_language():
    examples = labelled(regex="(abc)*", length=300, count=200)
    assert sum(accepted for _, accepted in examples) == 100
    assert all(accepted == (word == "abc" * 100) for word, accepted in examples)


def test_most_negatives_are_near_misses():
    negatives = [
        word for word, accepted in labelled(regex="a*b*c*", length=60, count=400) if not accepted
    ]
    near = [word for word in negatives if len(re.findall("ba|ca|cb", word)) <= 2]
    assert 0.6 < len(near) / len(negatives) < 0.9


@pytest.mark.parametrize("pattern", ["(aa)*", "(ab)*", "a*|(ab)*", "[ab]{7}|a*"])
def test_a_range_of_lengths_is_balanced_as_a_whole(pattern):
    task, among, rng = resolve(None, regex=pattern), range(1, 21), np.random.default_rng(0)
    accept = task.vocabulary["accept"]
    share = sum(
        weight * (task.draw(length, 200, rng, among).answers == accept).mean()
        for length, weight in task.mixture(among).items()
    )
    assert share == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "read_at", "tokens", "targets"),
    [
        ("tomita_2:state", "end", "<bos> <sep> 1 <sep> 0 <sep>", ". q0 . q2 . q0"),
        ("tomita_2:state", "last", "<bos> 1 0", ". q2 q0"),
        ("tomita_2", None, "<bos> 1 0", ". {0} {1,<eos>}"),
        ("aa_star:recognition", None, "<bos> a a <sep>", ". . . accept"),
        ("aa_star:recognition", "last", "<bos> a a", ". . accept"),
        ("copy_repeat", None, "<bos> b b <sep> b b", ". . . b b <eos>"),
    ],
)
def test_what_the_model_sees_and_is_scored_on(name, read_at, tokens, targets):
    task = resolve(name, read_at=read_at)
    batch = task.batch(2, 1, np.random.default_rng(0), range(2, 3))
    names = [*task.vocabulary.tokens, "."]
    assert [" ".join(names[n] for n in array[0]) for array in batch] == [tokens, targets]


def test_dyck_members_are_uniform():
    counts = Counter(word for word, yes in labelled("dyck_1", length=8, count=14_000) if yes)
    assert len(counts) == 14
    assert 420 < min(counts.values()) <= max(counts.values()) < 580


def test_neighbouring_seeds_share_no_data():
    first, second = (
        set(lengthgen.sample("copy_repeat", length=40, count=50, seed=n)) for n in (0, 1)
    )
    assert first == set(lengthgen.sample("copy_repeat", length=40, count=50, seed=0))
    assert not first & second


def test_edits_are_single_and_of_every_kind():
    rng, words = np.random.default_rng(0), np.tile(np.arange(9), (400, 1))
    kinds = set()
    for word in edited(words, 9, rng).tolist():
        changed = sum(letter != place for place, letter in enumerate(word))
        if sorted(word) != list(range(9)):
            assert changed == 1
        elif changed > 2:
            assert any(
                word[:n] + word[n + 1 :] == sorted(word[:n] + word[n + 1 :]) for n in range(9)
            )
        kinds.add(min(changed, 3))
    assert {1, 2, 3} <= kinds
    for length in (10, 11, 21):
        for grow in (resized, pumped):
            grown = grow(words[:20], length, 9, rng)
            assert grown.shape == (20, length)
            assert all(is_subsequence(range(9), word) for word in grown)
    assert all(is_subsequence(word, range(9)) for word in resized(words, 7, 9, rng))


@pytest.mark.parametrize(
    ("program", "length", "least_distinct"),
    [
        (DYCK, 60, 25),
        (DYCK, 2_000, 25),
        (lengthgen.predict("anbncn").program, 90, 1),
        (lengthgen.predict(regex="(ab|c)*").program, 61, 25),
        ("ALPHABET: a b\nOut = #a = 2 * #b", 60, 25),
        ("ALPHABET: a b c\nOut = #a > 0", 60, 25),
    ],
    ids=["dyck", "long dyck", "anbncn", "(ab|c)*", "ratio", "nearly all words"],
)
def test_the_search_finds_both_classes_of_a_program(program, length, least_distinct):
    examples = labelled(parse(program), length=length, count=60)
    results = lengthgen.run(parse(program), [word for word, _ in examples])
    assert [accepted for _, accepted in examples] == [each.accepted for each in results]
    assert sum(accepted for _, accepted in examples) == 30
    assert len({word for word, accepted in examples if accepted}) >= least_distinct


def test_the_search_admits_that_it_found_nothing():
    with pytest.raises(
        LengthgenError, match=r"search found no words of length 21 .* some may exist"
    ):
        lengthgen.sample(parse(DYCK), length=21)


def test_what_the_search_finds_does_not_depend_on_earlier_questions():
    fresh, used = resolve(parse(DYCK)), resolve(parse(DYCK))
    used.has_length(40)
    drawn = [t.draw(30, 9, np.random.default_rng(0), range(30, 31)).prompts for t in (fresh, used)]
    assert (drawn[0] == drawn[1]).all()


def test_a_next_token_program_is_a_task():
    program = parse("ALPHABET: a b\nNEXT a = #a < #b\nNEXT b = a")
    (example,) = lengthgen.sample(program, length=20, count=1)
    sets = lengthgen.run(program, [example.prompt])[0].output
    assert example.answer == tuple("{" + ",".join(each) + "}" for each in sets)


@pytest.mark.parametrize(
    ("rule", "pe", "read_at", "prediction"),
    [
        ("b", "none", None, "generalizes"),
        ("b", "none", "end", "fails"),
        ("b", "learned", "end", "generalizes"),
        ("#a > #b", "none", "end", "generalizes"),
        ("%2=0", "none", None, "fails"),
        ("%2=0", "learned", None, "generalizes"),
    ],
)
def test_a_program_is_evidence_only_for_what_it_can_be_compiled_to(rule, pe, read_at, prediction):
    program = parse(f"ALPHABET: a b\nOut = {rule}")
    assert lengthgen.predict(program, pe=pe, read_at=read_at).prediction == prediction
