"""The catalogue's verdicts against the papers, and the page that lists them."""

from functools import cache, partial

import pytest

import lengthgen
from lengthgen.crasp import parse
from lengthgen.crasp.analysis import measure
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import resolve
from lengthgen.verdicts import crasp_agreement
from lengthgen.verdicts.agreement import Agreement, Mismatch, compare

predict = cache(lengthgen.predict)

# Huang et al. (2025): whether a task is in C-RASP without positions, and with them.
NEITHER = [
    "copy_repeat",
    "dyck",
    "parity",
    "binary_addition",
    "tomita_3",
    "tomita_5",
    "tomita_6",
    "012_star_0_2_star",
]


ONLY_WITH_POSITIONS = ["copy_unique", "tomita_4", "aa_star", "aaaa_star", "abab_star"]


BOTH = ["binary_majority", "majority", "sort", "mode", "boolean_and"]
INDUCTION = [name for name in TASKS.built_in if name.startswith("induction")]
LANGUAGES = [name for name, formats in TASKS.built_in.items() if "recognition" in formats]
PUBLISHED = {
    **dict.fromkeys([*BOTH, *LANGUAGES], ("generalizes", "generalizes")),
    **dict.fromkeys([*ONLY_WITH_POSITIONS, *INDUCTION], ("fails", "generalizes")),
    **dict.fromkeys(NEITHER, ("fails", "fails")),
    "binary_majority_interleave": ("fails", "generalizes"),  # the no is our own
}
WITHOUT_SCRATCHPAD = ("plain", "recognition", "state", "next")


def compared(program, task, train_length):
    return compare(partial(crasp_agreement.wrong_rows, program, task), task, train_length)


@pytest.mark.parametrize(
    ("name", "format"),
    [(name, each) for name in PUBLISHED for each in TASKS.get(name) if each in WITHOUT_SCRATCHPAD],
)
def test_verdicts_are_as_published(name, format):
    verdicts = [predict(f"{name}:{format}", pe=pe) for pe in ("none", "learned")]
    assert tuple(each.prediction for each in verdicts) == PUBLISHED[name]
    for verdict in verdicts:
        assert (verdict.program is not None) == (verdict.prediction == "generalizes")
        assert (verdict.witness is not None) == (verdict.prediction == "fails")
    if verdicts[0].program:
        assert measure(parse(verdicts[0].program)).needs == ()
    task = resolve(name, format=format)
    # With a token for each length, the verdict's own check has reached the longest input.
    if verdicts[1].program and task.longest is None:
        assert isinstance(compared(parse(verdicts[1].program), task, 30), Agreement)


@pytest.mark.parametrize(
    ("name", "prediction", "basis"),
    [
        ("count", "generalizes", "raspl"),
        ("parity:scratchpad", "generalizes", "raspl"),
        ("addition:hints_reverse", "generalizes", "raspl"),
        ("mode", "generalizes", "program"),
        ("mode:scratchpad_sorted", "fails", "outside-crasp"),
        ("parity:scratchpad_hard", "fails", "outside-crasp"),
        ("addition", "fails", "theorem"),
    ],
)
def test_verdicts_on_the_tasks_of_zhou_et_al(name, prediction, basis):
    task = resolve(name)
    name = f"{task.spec.name}:{task.spec.format}"
    verdict = predict(name, pe=task.usual_pe)
    assert (verdict.pe, verdict.prediction, verdict.basis) == ("learned", prediction, basis)
    assert ("conjecture" in " ".join(verdict.assumptions)) == (basis == "raspl")
    assert (predict(name, pe="none").basis == "none") == (basis == "raspl")


def test_verdicts_on_distinct_tokens_say_that_they_concern_the_extension():
    assert "unbounded" in predict("sort:plain", pe="none").assumptions[0]


def test_theory_is_silent_on_other_position_schemes():
    assert lengthgen.predict("binary_majority", pe="rope").prediction == "unknown"


def test_under_another_scheme_a_raspl_program_is_still_shown_with_its_assumptions(monkeypatch):
    monkeypatch.setattr(type(resolve("count")), "assumptions", ("Numbers are tokens.",))
    verdict = lengthgen.predict("count", pe="hard_alibi", train_length=5)
    assert (verdict.prediction, verdict.basis) == ("unknown", "none")
    assert verdict.assumptions == ("Numbers are tokens.",)
    assert "A RASP-L program" in verdict.reason
    assert "def count" in verdict.program


def test_packing_changes_what_a_verdict_rests_on():
    packed = {"training": {"packed": True}, "train_length": 5, "steps": 3, "examples": 8}
    assert lengthgen.train("binary_majority", **packed).scores[0].prediction == "unknown"
    assert lengthgen.train("mode", **packed).scores[0].prediction == "generalizes"


@pytest.mark.parametrize("damage", [("= Most", "> 0"), ('NEXT "0"', "Unused")])
def test_the_check_against_the_task_catches_a_wrong_program(damage):
    program = parse(lengthgen.predict("binary_majority").program.replace(*damage))
    assert isinstance(compared(program, resolve("binary_majority"), 30), Mismatch)
