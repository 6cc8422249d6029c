"""A pass over a short sequence has little fixed cost. benchmarks/raspl_speed.py has the times."""

import sys

import numpy as np

from lengthgen import raspl


def test_a_short_pass_makes_fewer_calls_than_the_definition_calls_its_predicate():
    x, events = np.arange(12), []
    raspl.shift_right(x, 1)
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        shifted = raspl.shift_right(x, 1)
    finally:
        sys.setprofile(None)
    assert shifted.tolist() == [0, *range(11)]
    assert events.count("call") < 12 * 13 // 2
