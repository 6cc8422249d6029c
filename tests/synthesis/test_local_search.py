"""The fast scoring of the local search, against plain evaluation."""

from itertools import product

import numpy as np
import pytest

import lengthgen
from lengthgen import crasp
from lengthgen.core.budget import Budget
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp import operators as op
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.linear import Linear, with_sums_gathered
from lengthgen.synthesis.local_search import LocalSearch
from lengthgen.synthesis.moves import best_bounds, small_changes
from lengthgen.synthesis.plausibility import Plausibility
from lengthgen.synthesis.pool import Evaluator, small_formulas
from lengthgen.synthesis.sample import Sample
from lengthgen.synthesis.special_cases import with_exceptions
from lengthgen.synthesis.trees import FALSE, count, negation, tree_of
from lengthgen.synthesis.writing import program_of, written_size

AB = Vocabulary("ab")
GRAMMAR = Grammar(AB.tokens, True)
D_2 = "#(#a < #b | #a > #b + 2) = 0 & #a = #b"


def tree(text):
    return tree_of(crasp.parse(f"ALPHABET: a b\nOut = {text}"))


def random_words(lengths):
    rng = np.random.default_rng(0)
    return {tuple(rng.integers(2, size=n).tolist()): bool(rng.integers(2)) for n in lengths}


def labelled_by(text, words):
    sample = Sample(AB, dict.fromkeys(words, False))
    labels = sample.evaluate(tree(text))[sample.ends].tolist()
    return Sample(AB, dict(zip(sample.words, labels, strict=True)))


def test_counting_by_bits_agrees_with_plain_evaluation():
    sample = Sample(AB, random_words([0, 1, 2, 63, 64, 65, 128, 129, 300]))
    evaluator = Evaluator(sample)
    for formula in list(small_formulas(GRAMMAR))[::11]:
        for each in (formula, count(formula)):
            assert np.array_equal(evaluator.at_ends(each), sample.evaluate(each)[sample.ends])


def test_the_histogram_finds_the_best_relation_and_bound():
    rng = np.random.default_rng(0)
    sums, gains = rng.integers(-12, 12, size=(40, 30)), 1e6 * rng.normal(size=40)
    relations = [op.RELATIONS[each] for each in (">=", "<", "=", "!=")]
    for column, won, relation, bound in zip(sums.T, *best_bounds(sums, gains, 7), strict=True):
        best = max(gains @ test(column, k) for test, k in product(relations, range(-7, 8)))
        assert gains @ relations[relation](column, bound) == pytest.approx(best)
        assert won == pytest.approx(best, abs=5)


def test_rewriting_keeps_the_meaning():
    sample = Sample(AB, random_words([*range(12)] * 20))
    trees = [tree(D_2), tree("2 * (#a - 3) - #b >= -#a + 1 | #(#b - #a <= -4) != #a - #b & !%3=1")]
    for each in [changed for start in trees for changed in small_changes(start)]:
        values = sample.evaluate(each)
        assert np.array_equal(sample.evaluate(with_sums_gathered(each)), values)
        assert np.array_equal(sample.evaluate(negation(each)), ~values)
        for _, part in each.parts():
            if isinstance(part.operator, op.Compare):
                assert np.array_equal(
                    sample.evaluate(Linear.of(part).tree()), sample.evaluate(part)
                )


def test_a_shared_sum_is_named():
    assert (tree(D_2).size, written_size(with_sums_gathered(tree(D_2)), AB)) == (23, 20)


@pytest.mark.parametrize("text", [D_2, "#(#a > #b + 1) > #b + 2 | a"])
def test_it_fits_programs_too_large_to_enumerate(text):
    words = [*product((0, 1), repeat=8), *random_words([*range(40)] * 8), (0,) * 40 + (1,) * 40]
    sample = labelled_by(text, words)
    fits = LocalSearch(GRAMMAR, sample, np.random.default_rng(0)).fits(Budget())
    assert not sample.mistakes(next(each for each in fits if each.size <= tree(text).size))


@pytest.mark.parametrize(
    ("right", "lucky"),
    [
        ("#(b & %2=0) = 0 & #a = #b & #(#a > #b + 1) = 0", "2 * #(#a > #b) = #true"),
        (D_2, "#(#a < #b) = #(#a > #b + 2) & #a = #b"),
    ],
)
def test_a_lucky_fit_is_charged_more(right, lucky):
    sample = labelled_by(
        right, [*((0, 1) * n for n in range(20)), *random_words([*range(20)] * 20)]
    )
    plausibility = Plausibility(Evaluator(sample), np.random.default_rng(0))
    assert plausibility.surcharge(tree(lucky)) > plausibility.surcharge(tree(right)) + 2


def test_exceptions_make_any_labels_fit():
    labelled = random_words([*range(9)] * 12)
    start = tree("#a > #b")
    for guess in (start, FALSE):
        patched = with_exceptions(guess, Sample(AB, labelled).mistakes(guess), labelled, AB)
        results = lengthgen.run(crasp.parse(str(program_of(patched, AB))), map(AB.decode, labelled))
        assert [each.accepted for each in results] == list(labelled.values())
