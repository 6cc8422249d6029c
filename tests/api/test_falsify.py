"""What `falsify` reports is an error, and it claims no more than it has tried."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.samples import DYCK, TINY, all_words, words_up_to, written

import lengthgen
from lengthgen import CustomTask, LengthgenError
from lengthgen.core.errors import LengthgenWarning
from lengthgen.crasp import parse
from lengthgen.evaluation.predictor import Predictor, Questions
from lengthgen.evaluation.stored import open_trained
from lengthgen.evaluation.trained import NeuralPredictor
from lengthgen.experiments import error_search as in_studies
from lengthgen.falsification import examiner, pace
from lengthgen.falsification import summary as outcome
from lengthgen.falsification.examiner import Budget
from lengthgen.falsification.summary import search_for_error
from lengthgen.model.generation import generate
from lengthgen.results.views.scores import first_difference
from lengthgen.task.domain import Case
from lengthgen.task.resolve import resolve


class Planted(Predictor):
    """A stand-in for a model, whose margin is a known function of the prompt."""

    mark = answer = None

    def __init__(self, task, margin):
        super().__init__(resolve(task))
        self.margin, self.asked = margin, []

    def margins(self, questions):
        words = ["".join(self.task.vocabulary.decode(each)) for each in questions.examples.prompts]
        self.asked += words
        return np.array([self.margin(word) for word in words], float)

    def mistake(self, question, deadline):
        return ("?",) if self.margins(question)[0] < 0 else None


def search(subject, longest, queries):
    return search_for_error(subject, longest, Budget(queries=queries), seed=0)


@pytest.fixture(scope="module")
def majority(tmp_path_factory):
    sizes = {"train_length": 3, "test_length": 24, "steps": 80, "examples": 20}
    out = tmp_path_factory.mktemp("majority")
    return lengthgen.train("binary_majority", pe="rope", out=out, **sizes).directory


def test_a_shortest_error_is_as_short_as_running_every_input_shows(majority):
    result = lengthgen.falsify(majority, queries=100_000)
    found = result.counterexample
    assert result.shortest
    assert result.queries == sum(result.searched.values()) < 100_000
    assert lengthgen.run(majority, [found.prompt])[0].output == found.predicted != found.answer

    model, task, _ = open_trained(Path(majority), None)

    def has_an_error(length):
        words = all_words(2, length)
        words = words[2 * words.sum(axis=1) != length]
        said = generate(model, task.layout.opening(words, task.vocabulary), 2)
        right = [[int(2 * sum(word) > length), task.vocabulary["<eos>"]] for word in words]
        return [each.tolist() for each in said] != right

    assert next(filter(has_an_error, range(1, 25))) == found.length == result.right_up_to + 1 > 3


def test_a_count_of_queries_is_kept_to_and_gives_the_same_result_again(majority):
    first, second = (lengthgen.falsify(majority, queries=60, seed=3) for _ in range(2))
    assert first.queries == 60
    assert not first.shortest
    assert first.model_dump(exclude={"seconds"}) == second.model_dump(exclude={"seconds"})


@pytest.fixture
def tick(monkeypatch):
    """A clock that moves on by so many seconds with each call of this, and else stands still."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    for module in (examiner, pace):
        monkeypatch.setattr(module, "time", clock)
    return lambda seconds=1: setattr(clock, "now", clock.now + seconds)


@pytest.mark.parametrize("longest", [100, 10_000])
@pytest.mark.parametrize("power", [0, 1, 2])
def test_batches_fit_the_clock_however_the_cost_grows(tick, longest, power):
    subject = Planted("parity", lambda word: tick(0.02 + 1e-4 * len(word) ** power) or 1)
    result = search_for_error(subject, longest, Budget(seconds=4), seed=0)
    assert 3.5 < result.seconds < 4.3
    assert "No error was found" in result.summary


def test_the_clock_is_read_after_each_call_of_a_function(tick):
    def slow_when_long(word):
        tick(0.5 if len(word) > 6 else 0)
        return word

    result = lengthgen.falsify(slow_when_long, task="copy_repeat", seconds=2)
    assert 1.5 <= result.seconds <= 2.5


def test_the_clock_stops_a_walk_through_words_that_are_nearly_all_invalid(tick):
    def valid(prompt):
        return len(set(prompt)) == 1 or bool(tick())

    letters = list("abcdefgh")
    task = CustomTask(
        tokens=letters, sample=lambda n, rng: [rng.choice(letters)] * n, answer=list, valid=valid
    )
    subject = Planted(task, lambda _: 1)
    result = search_for_error(subject, 6, Budget(seconds=2_000), seed=0)
    assert 1_990 <= result.seconds < 2_010
    assert {letter * result.right_up_to for letter in letters} <= set(subject.asked)


def test_the_clock_stops_the_settling_of_ties(tick):
    subject = Planted("copy_letters", lambda _: 0)
    subject.mistake = lambda *_: tick()
    result = search_for_error(subject, 6, Budget(seconds=5), seed=0)
    assert (result.seconds, result.queries, result.right_up_to) == (5, 5, 0)


def test_no_length_is_looked_at_before_the_search_gets_there():
    subject, looked_at = Planted("abab_star:state", lambda _: 1), []
    has_length = subject.task.has_length
    subject.task.has_length = lambda length: looked_at.append(length) or has_length(length)
    assert search(subject, 5_000, 10).right_up_to >= 4
    assert max(looked_at) < 50


def test_a_sampler_that_gives_out_ends_the_search_there_and_proves_nothing():
    letters = list("abcdef")
    task = CustomTask(
        tokens=letters,
        sample=lambda n, rng: rng.choice(letters, n, replace=False),
        answer=list,
        train_length=2,
    )
    result = lengthgen.falsify(list, task=task, max_length=1_000, queries=300)
    assert "up to length 6" in result.summary
    assert "no longer inputs to give: ValueError" in result.summary


def test_a_search_that_is_cut_short_names_only_the_lengths_that_it_reached():
    subject = Planted("parity", lambda _: 1)
    summary = search(subject, 200, 50).summary
    assert f"50 queries up to length {max(map(len, subject.asked))}." in summary
    assert "200" not in summary
    late = search_for_error(subject, 200, Budget(seconds=0), seed=0)
    assert late.summary == "The time ran out before any input was tried."


def test_only_exhaustion_proves_anything():
    def has_a_long_run(word):
        return -1 if "1" * 9 in word else 1

    proved, unproved = (search(Planted("parity", has_a_long_run), 40, n) for n in (5_000, 500))
    assert proved.counterexample.prompt == ("1",) * 9
    assert (proved.shortest, proved.right_up_to) == (True, 8)
    assert unproved.counterexample
    assert not unproved.shortest
    assert "shortest" not in unproved.summary

    subject = Planted("parity", has_a_long_run)
    summary = search(subject, 8, 5_000).summary
    assert summary == "There is no error: the model is right on every input of lengths 1 to 8."
    assert set(subject.asked) == set(words_up_to("01", 8)) - {""}


def test_lengths_without_inputs_prove_nothing_and_hide_nothing():
    assert search(Planted("binary_addition", lambda _: 1), 30, 2).right_up_to == 0
    assert search(Planted("dyck_1:next", lambda _: 1), 9, 100).right_up_to == 9
    result = search(Planted("dyck_1:next", lambda word: -1 if "lll" in word else 1), 30, 500)
    assert (result.counterexample.length, result.shortest, result.right_up_to) == (6, True, 4)


def test_an_input_that_the_model_cannot_read_ends_the_proof():
    result = search(Planted("parity", lambda word: np.nan if word == "010" else 1), 5, 1_000)
    assert result.right_up_to == 2


def test_an_error_that_does_not_recur_alone_is_not_reported():
    subject = Planted("parity", lambda word: -1 if len(word) == 3 else 1)
    subject.mistake = lambda *_: None
    result = search(subject, 5, 1_000)
    assert (result.counterexample, result.shortest, result.right_up_to) == (None, False, 2)
    assert "right when asked again alone" in result.summary


def test_the_margin_leads_to_an_error_that_has_no_pattern():
    secret = "110100100011101011000101111001"

    def distance(word):
        return sum(a != b for a, b in zip(word, secret, strict=False)) + 30 - len(word) - 0.5

    found = search(Planted("parity", distance), 30, 20_000).counterexample
    assert ("".join(found.prompt), found.found_by) == (secret, "guided")
    blind = Planted("parity", lambda word: np.sign(distance(word)))
    assert search(blind, 30, 20_000).counterexample is None


def test_an_error_is_shrunk():
    def has_many(word):
        return -1 if len(set(word)) >= 20 else 1

    found = search(Planted("copy_letters", has_many), 90, 1_000).counterexample
    assert found.found_at > found.length == 20


def test_without_a_test_of_validity_only_drawn_examples_are_tried():
    task = CustomTask(
        tokens="ab",
        sample=lambda n, rng: ["a"] * rng.integers(1, n + 1) + ["b"],
        answer=lambda prompt: prompt[:1],
    )
    subject = Planted(task, lambda word: -1 if len(word) > 5 else 1)
    result = search(subject, 12, 1_000)
    assert set(result.searched) == {"random"}
    assert {word.lstrip("a") for word in subject.asked} == {"b"}
    assert (result.counterexample.length, result.shortest, result.right_up_to) == (5, False, 0)
    assert "Only examples that the task draws" in result.summary


def test_a_file_of_examples_is_gone_through_by_length_with_its_held_out_rows():
    words = [word for word in words_up_to("ab", 7)[1:] if "aaa" not in word]
    task = written("words.txt", "".join(f"{'+-'[word[0] == 'a']},{word}\n" for word in words))
    subject = Planted(task, lambda word: -1 if word.count("b") > 5 else 1)
    result = search(subject, 7, 1_000)
    assert (result.counterexample.prompt, result.shortest) == (("b",) * 6, True)
    assert {word for word in words if len(word) < 6} <= set(subject.asked) <= set(words)
    assert "examples in the file" in result.summary


def test_a_task_in_python_decides_what_is_valid():
    task = CustomTask(
        tokens="abz",
        sample=lambda n, rng: ["a", *rng.choice(list("ab"), n)],
        answer=list,
        valid=lambda prompt: prompt[0] == "a" and "z" not in prompt,
    )
    subject = Planted(task, lambda word: -1 if word.count("b") > 2 else 1)
    result = search(subject, 12, 1_000)
    assert ("".join(result.counterexample.prompt), result.counterexample.length) == ("abbb", 3)
    assert result.shortest
    assert all(word[0] == "a" and "z" not in word for word in subject.asked)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tomita_4", {}),
        ("dyck_1", {"pe": "learned"}),
        ("copy_repeat", {"pe": "learned"}),
        ("addition:turing", {"pe": "learned"}),
        ("addition:turing", {"training": {"window": 32}}),
    ],
)
def test_the_margin_is_negative_exactly_where_the_model_alone_is_wrong(name, options):
    sizes = {"train_length": 1, "test_length": 2, "steps": 60, "examples": 4}
    if ":" not in name:
        sizes |= {"train_length": 3, "test_length": 8}
    trained = lengthgen.train(name, model={"layers": 1, "width": 16}, **sizes, **options)
    model, task, settings = open_trained(Path(trained.directory), None)
    subject, among = NeuralPredictor(model, task, settings), range(1, settings.test_length + 1)
    for length in task.mixture(among):
        questions = Questions(task, length, task.draw(length, 4, np.random.default_rng(0), among))
        alone = [
            Questions(task, length, Case.of(length, *row).as_examples())
            for row in zip(*questions.examples, strict=True)
        ]
        margins, wrong = subject.margins(questions), subject.mark(questions).wrong.any(axis=1)
        assert list(margins < 0) == list(wrong) == [bool(subject.mistake(each)) for each in alone]
        np.testing.assert_allclose(margins, [subject.margins(each)[0] for each in alone], atol=1e-4)
        # Without time to write, it still shows the answer up to its first error.
        for each, hurried in ((each, subject.mistake(each, deadline=0) or ()) for each in alone):
            assert hurried == (subject.mistake(each) or ())[: len(hurried) or None]

    found = lengthgen.falsify(trained.directory, queries=300).counterexample
    assert found.predicted != found.answer
    assert (found.final_answer_right is None) == (":" not in name or found.cut_off)


@pytest.mark.parametrize("name", ["dyck_1", "tomita_4", "binary_majority", "count"])
def test_a_compiled_model_has_no_error(name):
    lengthgen.compile(name, out="exact", max_length=30)
    result = lengthgen.falsify("exact", queries=300, max_length=10)
    assert result.counterexample is None
    assert result.queries > 250


def test_a_compiled_model_is_searched_within_its_exact_range():
    reach = lengthgen.compile("count", out="exact", max_length=30).exact_up_to
    assert 20 < lengthgen.falsify("exact", queries=20).max_length < reach
    with pytest.raises(LengthgenError, match="exact only up to"):
        lengthgen.falsify("exact", max_length=150)


def test_a_rounded_rasp_l_model_shows_what_it_writes():
    lengthgen.compile("count", out="exact", max_length=30)
    found = lengthgen.falsify("exact", queries=300, precision=4).counterexample
    assert found.predicted != found.answer
    assert found.predicted[:-1] == found.answer[: first_difference(found)]


def test_a_program_that_is_wrong_on_one_word_in_billions_is_found_out():
    shallow = DYCK.replace("Dip = #l < #r", "Dip = #l < #r | #l > #r + 15")
    lengthgen.compile(parse(shallow), out="shallow")
    found = lengthgen.falsify("shallow", task="dyck_1", queries=2_000).counterexample
    assert "".join(found.prompt) == "l" * 16 + "r" * 16
    assert (found.answer, found.predicted) == (("accept",), ("reject",))


@pytest.mark.parametrize(
    ("program", "task", "expected"),
    [
        ("tomita_4", "tomita_7", ("00", ("{0,1,<eos>}",) * 2, ("{0,1,<eos>}", "{1,<eos>}"))),
        ("boolean_and", "binary_majority", None),
    ],
)
def test_a_compiled_model_of_another_task_is_wrong(program, task, expected):
    lengthgen.compile(program, out="other", max_length=30)
    result = lengthgen.falsify("other", task=task, queries=500, max_length=8)
    found = result.counterexample
    assert result.shortest
    if expected:
        assert ("".join(found.prompt), found.answer, found.predicted) == expected
    else:
        place = first_difference(found)
        assert found.predicted[place] in found.prompt
        assert found.predicted[place] != found.answer[place]


def test_the_command_shows_the_input_both_answers_and_the_search(majority, cli):
    status, printed, _ = cli("falsify", majority, "--queries", 2_000, "--json")
    result = lengthgen.Falsification.model_validate(json.loads(printed))
    found = result.counterexample
    _, printed, _ = cli("falsify", majority, "--queries", 2_000)
    assert status == 0
    for label, tokens in {
        "input": found.prompt,
        "right": found.answer,
        "model": found.predicted,
    }.items():
        assert f"{label}  {' '.join(tokens) or 'ε'}\n" in printed
    assert all(method in printed for method in result.searched)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (("--seconds", "0"), "seconds must be above 0"),
        (("--seconds", "nan"), "seconds must be above 0"),
        (("--queries", "0"), "number of queries"),
        (("--max-length", "0"), "greatest length"),
        (("--task", "parity"), "tokens that the model does not know: e o"),
    ],
)
def test_bad_options_name_the_cause(majority, cli, option, cause):
    status, _, complaint = cli("falsify", majority, *option)
    assert status == 2
    assert cause in complaint


def test_lengths_past_a_table_of_positions_are_refused():
    trained = lengthgen.train("parity", pe="learned", **TINY)
    with pytest.raises(LengthgenError, match=r"length 19.*has learned only"):
        lengthgen.falsify(trained.directory, max_length=19)


@pytest.fixture
def studied(monkeypatch):
    """Studies in this process, and lists the searches that were made."""
    made = []

    def counted(*arguments, **options):
        made.append(search_for_error(*arguments, **options))
        return made[-1]

    monkeypatch.setattr(outcome, "search_for_error", counted)
    task = CustomTask(
        tokens=["<b>", "a"],
        sample=lambda n, rng: ["<b>", *rng.choice(["<b>", "a"], n - 1).tolist()],
        answer=lambda prompt: prompt[::-1] if prompt[0] == "<b>" else None,
    )
    return lambda **options: lengthgen.study(task, seeds=1, out="out", **TINY, **options), made


def test_a_study_searches_once_and_shows_the_result(studied):
    study, made = studied
    first = study()
    assert first.findings[0].searches == {0: made[0]}
    assert study().findings[0].searches == {0: made[0]}
    assert lengthgen.report("out").findings[0].searches == {0: made[0]}
    assert len(made) == 1
    page = Path(first.report).read_text("utf-8")
    section = page[page.index("<h3>Where it breaks") : page.index("Recipe <code>")]
    assert "&lt;b&gt;" in section
    assert "<b>" not in section
    assert "shortest error found" in page


@pytest.mark.parametrize("name", ["copy_repeat", "dyck_1:next"])
def test_a_study_shows_no_longer_error_than_its_test_met(name, monkeypatch):
    monkeypatch.setattr(in_studies, "_QUERIES", 1)
    (finding,) = lengthgen.study(name, seeds=1, out="out", **TINY).findings
    met = min((m for each in finding.runs[0].bins for m in each.mistakes), key=lambda m: m.length)
    found = finding.searches[0].counterexample
    assert (found.prompt, found.found_by) == (met.prompt, "random")
    assert found.answer == tuple(token for token in met.answer if token != "<eos>")


@pytest.mark.parametrize("edit", [str.upper, lambda text: text.replace('_to": ', '_to": 1')])
def test_a_file_that_is_not_the_studys_own_search_is_neither_shown_nor_replaced(studied, edit):
    study, _ = studied
    study()
    (path,) = Path("out").glob("runs/*/falsify.json")
    written(path, theirs := edit(path.read_text()))
    assert lengthgen.report("out").findings[0].searches == {}
    with pytest.warns(LengthgenWarning, match="move that file away"):
        assert study().findings[0].searches == {}
    assert path.read_text() == theirs


def test_a_study_whose_weights_are_gone_still_reports(studied):
    study, _ = studied
    scores = study().scores
    for name in ("falsify.json", "model.safetensors"):
        next(Path("out").glob(f"runs/*/{name}")).unlink()
    with pytest.warns(LengthgenWarning, match="was not searched"):
        assert study().scores == scores
