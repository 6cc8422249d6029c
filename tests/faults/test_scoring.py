"""A score counts what it says, and says whose it is."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from support.samples import DYCK, ROOT, TINY, words_up_to, written

import lengthgen
from lengthgen import CustomTask, LengthgenError
from lengthgen.core.errors import LengthgenWarning
from lengthgen.results.records import RunResult

STORED = ROOT / "tests" / "stored"
TASKS = """
from lengthgen import CustomTask

def over(letters, answer=lambda word: word[::-1], tokens="abc"):
    return CustomTask(
        tokens=tokens, sample=lambda n, rng: rng.choice(list(letters), n).tolist(), answer=answer
    )

reverse = over("abc")
shifted = over("ab")
reordered = over("abc", tokens="cba")
strange = over("az", tokens="az")
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A directory with the tasks, a model of `reverse`, and one of parity."""
    folder = tmp_path_factory.mktemp("trained")
    written(folder / "tasks.py", TASKS)
    sizes = {"train_length": 3, "test_length": 6, "steps": 60, "examples": 60}
    lengthgen.train(f"{folder}/tasks.py:reverse", out=folder / "reverse", **sizes)
    lengthgen.train("parity", out=folder / "parity", **TINY | {"steps": 400})
    return folder


def test_with_answers_of_one_token_token_accuracy_is_exact_match(trained):
    lengthgen.compile("boolean_and", out="compiled", max_length=30)
    for model, options in [
        (trained / "parity", {}),
        ("compiled", {"task": "binary_majority"}),
        (lambda word: "e", {"task": "parity"}),
    ]:
        (score,) = lengthgen.eval(model, lengths="5-6", examples=50, **options)
        assert 0 < score.exact_match == pytest.approx(score.token_accuracy)


def test_where_every_answer_is_empty_only_ending_at_once_is_right():
    task = CustomTask(tokens="a", sample=lambda n, rng: ["a"] * n, answer=lambda word: [])
    (score,) = lengthgen.eval(lambda word: word[3:], task=task, lengths="3-4", examples=10)
    assert (score.exact_match, score.token_accuracy) == (0.5, 0.5)


def test_stored_token_accuracy_says_that_it_counts_eos_and_is_not_pooled_with_new(cli):
    study = lengthgen.study("parity", seeds=2, workers=1, out="out", **TINY)
    (finding,) = study.findings
    as_stored = finding.runs[0].model_dump(mode="json")
    for each in as_stored["bins"]:
        del each["token_accuracy_counts_eos"]
    old = RunResult.model_validate(as_stored)
    assert (old.token_accuracy_counts_eos, finding.runs[1].token_accuracy_counts_eos) == (1, 0)
    mixed = finding.model_copy(update={"runs": (old, finding.runs[1])})
    assert (len(finding.medians("token_accuracy")), mixed.medians("token_accuracy")) == (3, ())
    assert mixed.medians("exact_match") == finding.exact_match
    row = lengthgen.Score.of_run(old.bins[0], old.settings, task="parity", prediction="fails")
    assert json.loads(row.model_dump_json())["token_accuracy_counts_eos"] is True
    assert "counting &lt;eos&gt;" in row._repr_html_()
    with Path("out/results.csv").open() as file:
        assert {each["token_accuracy_counts_eos"] for each in csv.DictReader(file)} == {"False"}


def test_a_function_that_gives_both_labels_has_no_token_right():
    (score,) = lengthgen.eval(lambda _: [True, False], regex="(ab)*", lengths="2-9", examples=20)
    assert (score.exact_match, score.token_accuracy) == (0, 0)


def test_a_model_that_runs_out_of_positions_shows_what_it_wrote(cli):
    never_ends = CustomTask(tokens="ab", sample=lambda n, _: ["a"] * n, answer=lambda _: ["b"] * 9)
    sizes = {"train_length": 1, "test_length": 3, "steps": 15, "examples": 2}
    lengthgen.train(never_ends, pe="learned", out="m", model=TINY["model"], **sizes)
    (result,) = lengthgen.run("m", ["a" * 8], task=never_ends)
    assert (len(result.output), result.cut_off) == (5, True)
    assert "cut off" in result._repr_html_()


def test_a_compiled_model_that_generates_past_its_range_is_cut_off(cli):
    written("always.crasp", "ALPHABET: a b\nNEXT a = #a >= 0\n")
    reach = lengthgen.compile("always.crasp", out="m", architecture="standard", max_length=8)
    status, printed, _ = cli("run", "m", "bb", "--generate", 500, "--json")
    result = json.loads(printed)
    assert (status, result["cut_off"]) == (0, True)
    assert result["generated"] == ["a"] * (reach.exact_up_to - 1)
    assert "cut off" in cli("run", "m", "bb", "--generate", 500)[1]
    assert "cut off" not in cli("run", "m", "bb", "--generate", 3)[1]


def test_falsify_takes_a_function_from_a_file(cli):
    written("mine.py", "def copy(word):\n    print(word)\n    return word[:3]\n")
    _, printed, _ = cli("falsify", "mine.py:copy", "--task=copy_repeat", "--queries=99", "--json")
    result = json.loads(printed)
    assert (result["counterexample"]["length"], result["shortest"]) == (4, True)
    assert result["counterexample"]["predicted"] == result["counterexample"]["prompt"][:3]


def test_a_search_of_great_lengths_begins_with_short_ones():
    task = lengthgen.crasp.parse(DYCK)
    result = lengthgen.falsify(task, task=task, max_length=10_000, queries=50)
    assert (result.queries, result.counterexample) == (50, None)


def test_another_tasks_inputs_are_scored_and_never_pass_for_the_models_own(trained, cli):
    model, own, other = (
        trained / "reverse",
        *(f"{trained}/tasks.py:{n}" for n in ("reverse", "shifted")),
    )
    assert {each.trained_on for each in lengthgen.eval(model, task=own)} == {None}
    scores = lengthgen.eval(model, task=other, out="r")
    assert {(each.task, each.trained_on, each.prediction) for each in scores} == {
        (other, own, "unknown")
    }
    for shown in (
        cli("eval", model, "--task", other)[1],
        cli("falsify", model, "--task", other, "--queries", 20)[1],
        Path("r/report.html").read_text(),
    ):
        assert "rained on another task" in " ".join(shown.split())
    with pytest.raises(LengthgenError, match="does not know: z"):
        lengthgen.eval(model, task=f"{trained}/tasks.py:strange")


def test_tokens_are_matched_by_name_and_a_file_is_tested_on_all_its_rows(trained):
    model, own = trained / "reverse", f"{trained}/tasks.py:reverse"
    words = sorted(words_up_to("cb", 5)[1:], reverse=True)
    written("rows.csv", "prompt,answer\n" + "".join(f"{word},{word[::-1]}\n" for word in words))
    right = [each.output == each.word[::-1] for each in lengthgen.run(model, words, task=own)]
    scores = lengthgen.eval(model, task="rows.csv")
    assert [(each.length_max, each.examples) for each in scores] == [(3, 14), (5, 48)]
    assert 0 < sum(each.exact_match * each.examples for each in scores) == pytest.approx(sum(right))
    found = lengthgen.falsify(
        model, task=f"{trained}/tasks.py:reordered", queries=99
    ).counterexample
    assert lengthgen.run(model, [found.prompt], task=own)[0].output[:1] == found.predicted[:1]


def test_another_language_is_read_where_the_model_was_trained_to_answer():
    model = STORED / "model-v1"
    (score,) = lengthgen.eval(model, regex="a(a|b)*", lengths="3-6", examples=30)

    def ask(word):
        return lengthgen.run(model, [word])[0].accepted

    (twin,) = lengthgen.eval(ask, regex="a(a|b)*", lengths="3-6", examples=30)
    assert (score.exact_match, score.trained_on) == (twin.exact_match, "majority.crasp")
    with pytest.raises(LengthgenError, match="at an end marker, and the model was trained on one"):
        lengthgen.eval(model, regex="a(a|b)*", read_at="end")


def test_scores_on_other_inputs_or_with_fewer_bits_say_so(trained):
    (score,) = lengthgen.eval(trained / "parity", lengths="3", precision=6)
    assert score.settings == {"precision": 6}
    (score,) = lengthgen.eval(list, task="copy_letters", inputs="repeats", lengths="3")
    assert score.settings == {"model": "list", "inputs": "repeats"}


def test_a_report_is_replaced_only_by_the_same_request_of_the_same_model_and_task(trained, cli):
    def status(*arguments):
        return cli("eval", *arguments, "--lengths", "2", "--examples", 3, "--out", "r")[0]

    written("mine.py", "def copy(word):\n    return word\n")
    written("tasks.py", TASKS)
    request = ("mine.py:copy", "--task", "tasks.py:reverse")
    assert [status(*request), status(*request), status(*request, "--seed", 1)] == [0, 0, 2]
    written("tasks.py", TASKS.replace("[::-1]", "[:]"))
    assert [status(*request), status(*request, "--overwrite")] == [2, 0]
    written("mine.py", "def copy(word):\n    return word[1:]\n")
    assert status(*request) == 2

    shutil.copytree(trained / "parity", "m")
    assert status("m", "--overwrite") == 0
    shutil.rmtree("m")
    lengthgen.train("parity", out="m", **TINY | {"steps": 2})
    assert status("m") == 2


def test_a_study_leaves_a_strangers_falsify_json_alone():
    options = {"seeds": 1, "workers": 1, "out": "out", **TINY}
    lengthgen.study("parity", **options)
    (path,) = Path("out").glob("runs/*/falsify.json")
    written(path, '{"mine": 1}')
    with pytest.warns(LengthgenWarning, match="move that file away"):
        lengthgen.study("parity", **options)
    assert path.read_text() == '{"mine": 1}'
