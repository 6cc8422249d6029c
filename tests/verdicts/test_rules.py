import re
from dataclasses import dataclass

import pytest

from lengthgen.crasp import parse
from lengthgen.task import claims
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run
from lengthgen.verdicts import judge
from lengthgen.verdicts.ideal_learner import IdealLearner, ideal_learner
from lengthgen.verdicts.judge import Evidence, Question
from lengthgen.verdicts.model_class import model_class
from lengthgen.verdicts.verdict import verdict_for, verdict_on_run

RECURRENT = model_class("none")._replace(arch="gru", family=None)
MAJORITY = """ALPHABET: 0 1 "<sep>"
Most = max(#0, #1)
NEXT 0 = "<sep>" & #0 = Most
NEXT 1 = "<sep>" & #1 = Most
NEXT "<eos>" = #"<sep>" > 0 & !"<sep>"
"""


def _claiming(name, program, monkeypatch):
    task = resolve(name)
    monkeypatch.setattr(task, "claim", lambda positions: claims.Solved(parse(program)))
    return task


@pytest.mark.parametrize("name", ["binary_majority", "parity", "count", "copy_repeat", "tomita_3"])
@pytest.mark.parametrize("positions", [False, True])
def test_no_rule_for_transformers_speaks_of_another_architecture(name, positions):
    task = resolve(name)
    evidence = judge.judge(task.claim(positions=positions), Question(task, RECURRENT, 10, 20))
    assert (evidence.prediction, evidence.basis, evidence.program) == ("unknown", "none", None)
    assert "`gru`" in evidence.reason


def test_a_new_rule_needs_no_change_to_the_others(monkeypatch):
    @dataclass
    class Simulated:
        by: str

    task = resolve("parity")
    assert verdict_for(task, "none").prediction == "fails"  # and the package's rules are loaded
    monkeypatch.setattr(judge, "_RULES", list(judge._RULES))
    judge.rule(Simulated, lambda model: not model.is_transformer)(
        lambda claim, question: Evidence("generalizes", "program", claim.by)
    )
    assert judge.judge(Simulated("a cell"), Question(task, RECURRENT, 10, 20)).reason == "a cell"
    monkeypatch.setattr(task, "claim", lambda positions: Simulated("a cell"))
    assert verdict_for(task, "none").prediction == "unknown"


def test_a_program_that_disagrees_with_its_task_gives_a_witness(monkeypatch):
    wrong = MAJORITY.replace("Most = max(#0, #1)", "Most = max(#0, #1, 2)")
    verdict = verdict_for(_claiming("binary_majority", wrong, monkeypatch), "none")
    assert (verdict.prediction, verdict.program) == ("unknown", None)
    assert re.search(r"is `([01])`: the task answers `\1`", verdict.witness)


def test_a_program_that_takes_positions_is_no_evidence_for_models_without(monkeypatch):
    program = MAJORITY.replace("> 0", "> 0 & (%2=0 | %2=1)")
    task = _claiming("binary_majority", program, monkeypatch)
    assert "%2" not in verdict_for(task, "none").program
    assert "%2" in verdict_for(task, "learned").program


@pytest.mark.parametrize("task", ["binary_majority", "parity", "count", "copy_letters"])
def test_a_plug_in_gets_no_verdict_of_the_transformer(task):
    def transformer(vocab_size):
        """Not even under its name."""

    chosen = resolve(task)
    verdict = verdict_for(chosen, None, arch=transformer)
    assert (verdict.prediction, verdict.program, verdict.assumptions) == ("unknown", None, ())
    assert verdict.arch != "transformer"


def test_the_verdict_on_a_stored_run_needs_none_of_its_code():
    task = resolve("binary_majority")
    usual = plan_run(task, "none", 0, {})
    assert ideal_learner(task, usual, verdict_on_run(task, usual)).length is not None
    for change in ({"arch": "gone.py:Gru"}, {"pe": "gone.py:Fire"}):
        run = usual.model_copy(update=change)
        verdict = verdict_on_run(task, run)
        assert (verdict.prediction, verdict.arch, verdict.pe) == ("unknown", run.arch, run.pe)
        assert ideal_learner(task, run, verdict) == IdealLearner()
