"""What a trained model has learned: a fitted program, and the certificate by count vectors."""

from itertools import islice, product

import numpy as np
import pytest

import lengthgen
from lengthgen.evaluation.load import Request, load
from lengthgen.evaluation.predictor import Questions
from lengthgen.falsification.certificate import certificate_for
from lengthgen.task.layout import Examples, padded

pytestmark = pytest.mark.long

ONE_LAYER = {"layers": 1, "heads": 2, "width": 16}


@pytest.mark.parametrize(
    "posed",
    [
        {"task": "binary_majority"},
        {"task": "parity"},
        {"task": "dyck_1"},
        {"task": "flip_flop"},
        {"regex": "(ab|c)*", "read_at": "last"},
        {"task": "cycle_navigation:answer"},
    ],
    ids=str,
)
def test_the_certificate_has_the_least_margin_of_all_words(posed):
    lengthgen.train(**posed, model=ONE_LAYER, train_length=7, steps=40, examples=5, out="m")
    predictor = load(Request("m", None, None, {}))
    task, certificate = predictor.task, certificate_for(predictor)
    least = np.inf
    for layer in islice(certificate.layers(), 5):
        words = np.array(list(product(range(len(task.alphabet)), repeat=layer.length)))
        if not (cases := list(filter(None, task.domain(5).cases(words)))):
            assert layer.least_margin == np.inf
            continue
        examples = Examples(np.array([c.prompt for c in cases]), padded([c.answer for c in cases]))
        margins = predictor.margins(Questions(task, layer.length, examples))
        # Where each prefix has a label, a word is as bad as its worst prefix.
        is_prefixed = getattr(task.layout, "every_prefix", False)
        least = min(least, layer.least_margin) if is_prefixed else layer.least_margin
        assert least == pytest.approx(margins.min(), abs=1e-4)


def test_a_model_of_majority_is_certified_and_yields_its_program():
    lengthgen.train("binary_majority", train_length=12, steps=500, examples=20, out="m")
    search = lengthgen.falsify("m", max_length=400, queries=200_000)
    assert list(search.searched) == ["counts"]
    assert search.right_up_to == (search.counterexample.length - 1 if search.shortest else 400)
    assert search.right_up_to > 12

    learned = lengthgen.learn("m", timeout=4)
    assert (learned.kind, learned.against_task) == ("language", "equivalent")
    assert learned.faithfulness > 0.95


def test_a_difference_from_the_task_is_replayed_on_the_model():
    lengthgen.train("cycle_navigation", train_length=6, steps=30, examples=20, out="m")
    learned = lengthgen.learn("m", timeout=3)
    assert (learned.kind, learned.against_task) == ("machine", "different")
    (said,) = lengthgen.run("m", [learned.witness])
    right = (learned.witness.count(">") - learned.witness.count("<")) % 5
    assert learned.model_is_wrong == (said.output != (str(right),))


def test_deeper_models_and_those_with_positions_get_no_certificate():
    brief = {"train_length": 4, "steps": 1, "examples": 2}
    lengthgen.train("parity", model={"layers": 2}, out="deep", **brief)
    lengthgen.train("parity", model={"layers": 1}, pe="alibi", out="placed", **brief)
    assert not any(certificate_for(load(Request(m, None, None, {}))) for m in ("deep", "placed"))
