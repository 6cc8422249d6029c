"""A verdict says truly what it is about."""

import pytest

import lengthgen


@pytest.mark.parametrize(
    "task", ["copy_unique", "induction_stride2_max150", "induction_stride3_max384"]
)
def test_a_finite_task_is_not_said_to_have_no_program(task):
    verdict = lengthgen.predict(task, pe="none")
    assert verdict.prediction == "fails"
    assert "computes it" not in verdict.reason
    assert "general induction head" in verdict.reason
    assert "not about this finite task" in verdict.witness
