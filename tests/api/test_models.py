from pathlib import Path

import pytest
import torch
from support.samples import DYCK, TINY, written

import lengthgen
from lengthgen import LengthgenError, RunFailedError
from lengthgen.results.run_directory import locked
from lengthgen.training import loop as trainer


def weights(directory):
    return Path(directory, "model.safetensors").read_bytes()


def interrupt_at(step):
    def on_progress(run):
        if run.step >= step:
            raise KeyboardInterrupt

    return on_progress


def test_a_model_learns_majority_and_generalizes():
    trained = lengthgen.train("binary_majority", train_length=20, steps=400, examples=200, out="m")
    assert [row.exact_match > 0.9 for row in trained.scores] == [True] * 3
    assert [r.output for r in lengthgen.run("m", ["0110111", "0 0 1"])] == [("1",), ("0",)]


def test_the_same_seed_gives_the_same_weights_and_another_does_not():
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        lengthgen.train("dyck_1", pe="learned", seed=seed, out=out, **TINY)
    assert weights("a") == weights("b") != weights("c")


@pytest.mark.parametrize("dropout", [0, 0.1])
def test_an_interrupted_run_resumes_to_the_same_weights(dropout, monkeypatch):
    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(trainer, "_MAX_SHARE_SPENT_SAVING", float("inf"))
    arguments = TINY | {"model": {"width": 8, "dropout": dropout}}
    whole = lengthgen.train("parity", out="whole", **arguments)
    with pytest.raises(KeyboardInterrupt):
        lengthgen.train("parity", out="broken", on_progress=interrupt_at(17), **arguments)
    seen = []
    resumed = lengthgen.train("parity", out="broken", on_progress=seen.append, **arguments)
    assert seen[0].step == 16
    assert weights("broken") == weights("whole")
    assert resumed.run.bins == whole.run.bins


def test_training_leaves_torchs_global_state_alone():
    before = torch.get_rng_state(), torch.get_num_threads()
    lengthgen.train("parity", **TINY)
    assert torch.equal(torch.get_rng_state(), before[0])
    assert torch.get_num_threads() == before[1]


def test_the_paper_recipe_stops_once_it_fits():
    run = lengthgen.train(
        "tomita_1", recipe="paper", train_length=5, examples=20, training={"check_fit_every": 50}
    ).run
    assert run.steps_taken in (50, 100, 150, 200)
    assert run.fitted


def test_eval_repeats_the_scores_of_training_without_the_tasks_file():
    trained = lengthgen.train(written("dyck.crasp", DYCK), out="m", **TINY)
    Path("dyck.crasp").unlink()
    assert tuple(lengthgen.eval("m")) == trained.scores
    rows = lengthgen.eval("m", lengths="2-4, 30", examples=10)
    assert [(r.length_min, r.length_max, r.examples) for r in rows] == [(2, 4, 10), (30, 30, 10)]


@pytest.mark.parametrize(
    ("lengths", "message"),
    [("1-19", "has learned only 21"), ("5-2", "longest length must be"), ("a", "not a range")],
)
def test_eval_refuses_lengths_that_it_cannot_score(lengths, message):
    lengthgen.train("parity", pe="learned", out="m", **TINY)
    with pytest.raises(LengthgenError, match=message):
        lengthgen.eval("m", lengths=lengths)


def test_another_runs_directory_is_never_overwritten():
    lengthgen.train("parity", out="m", **TINY)
    before = weights("m")
    with pytest.raises(LengthgenError, match="its `seed` is 0, not 1"):
        lengthgen.train("parity", out="m", seed=1, **TINY)
    Path("m/run.json").unlink()
    with pytest.raises(LengthgenError, match="is there already"):
        lengthgen.train("parity", out="m", seed=1, **TINY)
    assert weights("m") == before


def test_two_processes_cannot_train_in_one_directory(monkeypatch):
    monkeypatch.setattr("lengthgen.results.run_directory._LOCK_WAIT_SECONDS", 0)
    Path("m").mkdir()
    with locked(Path("m")), pytest.raises(LengthgenError, match="another process"):
        lengthgen.train("parity", out="m", **TINY)


def test_a_loss_that_diverges_is_reported_and_leaves_no_model():
    with pytest.raises(RunFailedError, match="the loss became nan"):
        lengthgen.train("parity", out="m", training={"learning_rate": 1e30}, **TINY)
    assert not Path("m/model.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pe": "hard_alibi", "model": {"heads": 1}}, "at least one without"),
        ({"model": {"windowed_heads": 9, "heads": 4}}, "cannot have a window"),
        ({"pe": "lerned"}, "did you mean `learned`"),
        ({"recipe": "slow"}, "choose from fast, paper"),
        ({"model": {"heads": 3, "width": 32}}, "not a multiple of the 3 heads"),
        ({"model": {"depth": 3}}, "no setting `model.depth`"),
        ({"steps": 0}, "`training.steps` is not valid"),
        ({"seed": -1}, "`seed` is not valid"),
        ({"test_length": 20}, "below the training length"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(arguments, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.train("parity", **arguments)
    assert not list(Path().iterdir())


def test_fewer_examples_than_lengths_still_test_both_labels():
    lengthgen.train(regex="(aa)*", out="m", **TINY)
    rows = lengthgen.eval("m", lengths="1-160,2-161,161-320")
    assert all(0.25 < row.exact_match < 0.75 for row in rows)


def test_a_label_that_never_changes_is_seen_to_be_constant():
    assert [each.commonest_answer for each in lengthgen.train("tomita_1", **TINY).run.bins] == [
        1
    ] * 3
    assert lengthgen.train("tomita_2", **TINY).run.bins[-1].commonest_answer == 0
