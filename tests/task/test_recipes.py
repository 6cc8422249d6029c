import numpy as np
import pytest

import lengthgen
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run


@pytest.mark.parametrize(("pe", "decays"), [("learned", True), ("t5", False), ("none", False)])
def test_a_recipe_decays_only_a_vector_for_each_position(pe, decays):
    assert bool(plan_run(resolve("d_2"), pe, 0, {}).training.position_decay) == decays


def test_hard_words_stay_a_while_in_every_state_of_a_long_chain():
    examples = lengthgen.sample("d_12", inputs="hard", length=50, count=1_000)
    depths = np.cumsum([[1 if t == "a" else -1 for t in each.prompt] for each in examples], axis=1)
    assert np.bincount(depths.ravel(), minlength=13).min() > 0.01 * depths.size


@pytest.mark.parametrize(("inputs", "share"), [(None, 0), ("mixed", 0.5)])
def test_mixed_sums_have_gaps_between_their_hints_half_the_time(inputs, share):
    examples = lengthgen.sample("addition:hints_forward", inputs=inputs, length=8, count=400)
    steps = np.diff([[int(hint[1:]) for hint in each.answer[::2]] for each in examples])
    assert steps.min() == 1
    assert (steps > 1).any(axis=1).mean() == pytest.approx(share, abs=0.1)
