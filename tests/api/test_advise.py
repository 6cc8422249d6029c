import json
import shlex
from pathlib import Path

import pytest
from support.samples import ROOT, written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.cli.terminal import as_text
from lengthgen.core.options import RunOptions
from lengthgen.crasp import parse
from lengthgen.experiments.advice import trials
from lengthgen.experiments.advice.rewrites import Variant, control_for, rewrites
from lengthgen.results.run_directory import RESULT
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run

pytestmark = pytest.mark.long


def posed(suggestion):
    return suggestion.verdict.task, suggestion.verdict.pe


@pytest.mark.parametrize(
    ("arguments", "best"),
    [
        ({"task": "addition"}, "addition:hints_carry"),
        ({"task": "copy_repeat"}, "copy_repeat:hints"),
    ],
    ids=str,
)
def test_a_failing_task_gets_a_format_with_a_checked_program(arguments, best):
    advice = lengthgen.advise(**arguments)
    first = advice.suggestions[0]
    assert (advice.given.verdict.prediction, advice.recommended) == ("fails", True)
    assert posed(first) == (best, "learned")
    assert (first.verdict.prediction, first.verdict.basis) == ("generalizes", "raspl")
    assert "It matched the task" in first.verdict.reason
    assert first.tokens > advice.given.tokens
    assert f"Use `{best}`" in advice.answer
    order = ["generalizes", "unknown", "fails"]
    ranks = [order.index(each.verdict.prediction) for each in advice.suggestions]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize("arguments", [{"task": "parity"}, {"regex": "[012]*02*"}], ids=str)
def test_a_finite_state_task_gets_transitions_then_a_scratchpad_then_a_recurrent_model(arguments):
    verdicts = [each.verdict for each in lengthgen.advise(**arguments).suggestions[:3]]
    assert [(each.basis, each.arch) for each in verdicts] == [
        ("program", "transformer"),
        ("raspl", "transformer"),
        ("expressivity", "lstm"),
    ]
    assert [each.format for each in verdicts[:2]] == ["transitions", "scratchpad"]


def test_a_method_with_a_published_result_is_listed_with_it():
    found = {each.verdict.pe: each.published for each in lengthgen.advise("reverse").suggestions}
    assert "Cho et al." in found["coupled"]
    assert "nape" not in found


def test_a_proof_comes_before_a_conjecture_and_then_the_cheaper_first():
    advice = lengthgen.advise(regex="[ab]*b")
    found = [(*posed(each), each.verdict.read_at, each.tokens) for each in advice.suggestions]
    assert found[:4] == [
        ("[ab]*b", "none", "last", 1 + 20),
        ("[ab]*b", "learned", "end", 1 + 20 + 1),
        ("[ab]*b:transitions", "none", "last", 1 + 40),
        ("[ab]*b:scratchpad", "learned", "end", 1 + 40 + 1 + 42),
    ]


def test_a_turing_program_beats_a_format_on_which_theory_is_merely_silent():
    advice = lengthgen.advise("multiplication_1")
    assert posed(advice.suggestions[0]) == ("multiplication_1:turing", "hard_alibi")
    assert advice.recommended
    assert "n-gram" in advice.answer


def test_formats_that_ask_another_question_are_not_suggested():
    for task in ("tomita_3", "tomita_3:recognition"):
        formats = {each.verdict.format for each in lengthgen.advise(task).suggestions}
        assert formats == {resolve(task).spec.format, "scratchpad", "transitions"}
    groups = rewrites(Variant.of("random_machine", None, None, "transformer", {}))
    assert {each.format for group in groups for each in group} == {"plain", "turing"}


def test_nothing_is_recommended_or_trained_without_need_or_without_a_better_way():
    fine = lengthgen.advise("binary_majority", train=True)
    assert "generalize as it is. So nothing was trained." in fine.answer
    stuck = lengthgen.advise("duplicate", train=True)
    assert "knows no rewrite" in stuck.answer
    assert [(each.recommended, each.confirmation) for each in (fine, stuck)] == [(False, None)] * 2
    assert not list(Path().iterdir())


def test_a_program_in_memory_gets_the_positions_that_it_needs():
    advice = lengthgen.advise(parse("ALPHABET: a b\nOut = %2=1 & #a > 2\n"))
    assert advice.suggestions[0].verdict.pe == "learned"
    assert advice.recommended


def test_a_format_stops_where_its_hints_do():
    assert "--test-length 64" in lengthgen.advise("parity", train_length=30).suggestions[1].command
    advice = lengthgen.advise("tomita_5", train_length=70)
    assert "scratchpad" not in {each.verdict.format for each in advice.suggestions}
    assert "64 index hints" in advice.skipped[0]
    with pytest.raises(LengthgenError, match="no test at twice the training length 40"):
        lengthgen.advise("copy_repeat", train_length=40, train=True)


@pytest.mark.parametrize(
    "arguments",
    [["--regex", "(ab|bba)*", "--alphabet", "abc"], ["my door.json"], ["tomita_6"]],
    ids=str,
)
def test_each_command_studies_exactly_its_suggestion(arguments, cli):
    written("my door.json", (ROOT / "examples" / "door.json").read_text())
    status, printed, _ = cli("advise", *arguments, "--json")
    assert status == 0
    for suggestion in json.loads(printed)["suggestions"]:
        words = shlex.split(suggestion["command"])
        assert words[:2] + words[-2:] == ["lengthgen", "study", "--seeds", "3"]
        assert json.loads(cli("predict", *words[2:-2], "--json")[1]) == suggestion["verdict"]


def test_the_control_differs_from_the_suggestion_in_one_thing():
    given = Variant.of("tomita_4", None, None, "transformer", {})
    assert control_for(given.in_format("next", "learned"), given) == given
    control = control_for(given.in_format("scratchpad", "learned"), given)
    assert (control.task.name, control.pe) == ("tomita_4:recognition", "learned")


def test_a_gain_of_thirty_points_between_medians_confirms(monkeypatch):
    def compared(ours, theirs):
        names = dict.fromkeys(["task", "pe", "read_at", "command", "report"], "")
        found = (
            trials.Trial(on_training_lengths=(1, 1, 1), at_twice_the_length=each, **names)
            for each in (ours, theirs)
        )
        monkeypatch.setattr(trials, "_scored", lambda *_: next(found))
        pair = (
            Variant.of(name, None, "learned", "transformer", {})
            for name in ("parity:scratchpad", "parity")
        )
        return trials.compare(*pair, RunOptions(), lambda *_, **__: None, None)

    enough = compared((0.0, 0.7, 1.0), (0.4, 0.4, 0.9))
    assert (enough.confirmed, enough.train_length, enough.length_max) == (True, 16, 32)
    assert not compared((0.69, 0.69, 1.0), (0.0, 0.4, 0.4)).confirmed


def test_the_long_test_has_both_answers():
    assert trials._twice([resolve("parity")], 10) == range(20, 21)
    assert trials._twice([resolve("aa_star:recognition")], 10) == range(19, 21)


def test_training_compares_final_answers_that_the_models_generate():
    settings = {"train_length": 5, "steps": 80, "seeds": 1, "examples": 60, "workers": 1}
    settings["training"] = {"warmup_steps": 0, "learning_rate": 0.01, "muon_rate": 0.02}
    advice = lengthgen.advise("binary_addition", train=True, out="tried", **settings)
    result = advice.confirmation
    assert (result.length_min, result.length_max) == (10, 10)
    assert (result.control.task, result.control.pe) == ("binary_addition", "learned")
    ours, theirs = result.suggested.at_twice_the_length, result.control.at_twice_the_length
    assert result.gain == pytest.approx(ours[0] - theirs[0])
    assert not result.confirmed
    assert "The suggestion did not fit" in result.summary

    (model,) = Path("tried", "suggested", "runs").iterdir()
    trained = RESULT.read(model).bins[0]
    assert result.suggested.on_training_lengths[0] == trained.final_answer > trained.exact_match
    assert "Not confirmed" in as_text(advice)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "parity", "pe": "none,learned"}, "position scheme"),
        ({"task": "parity", "out": "x"}, "without `--train`"),
        ({"task": "parity", "seeds": 0}, "number of seeds"),
        ({"task": "parity", "recipe": "slow"}, "recipe"),
        ({"task": "parity", "steps": 0}, "steps"),
        ({"regex": "c{300}(aa)*"}, "no words of lengths 1 to 20"),
        ({}, "give one task"),
    ],
    ids=str,
)
def test_bad_input_gets_a_clear_error(arguments, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.advise(**arguments)


def test_a_users_scratchpad_gets_the_recipe_of_the_catalogues():
    users = resolve(None, regex="(ab|bba)*", format="scratchpad")
    tasks = users, resolve("tomita_5:scratchpad"), resolve(None, regex="(ab|bba)*")
    ours, theirs, plain = (plan_run(task, "learned", 0, RunOptions()).model for task in tasks)
    assert ours == theirs != plain
