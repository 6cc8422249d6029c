"""Training is visible, on either backend, and an interruption changes nothing of what is seen."""

import shutil
from pathlib import Path
from statistics import fmean

import pytest
from support.samples import ROOT, TINY, TINY_FLAGS

import lengthgen
from lengthgen import LengthgenError
from lengthgen.model.fused.library import unavailable
from lengthgen.training import loop
from lengthgen.training.backends.autograd import AutogradBackend

OPTIONS = TINY | {"steps": 50}
FASTEST = "autograd" if unavailable() else "fused"


def train(out, **options):
    return lengthgen.train("binary_majority", out=out, **OPTIONS | options)


def interrupt(out, monkeypatch, **options):
    """Leaves a checkpoint of step 39, and a curve that has gone on to step 40."""
    save = loop.save_checkpoint

    def save_until_40(directory, tensors, progress):
        if progress.steps == 40:
            raise KeyboardInterrupt
        if progress.steps == 39:
            save(directory, tensors, progress)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(loop, "_MAX_SHARE_SPENT_SAVING", float("inf"))
        patch.setattr(loop, "save_checkpoint", save_until_40)
        with pytest.raises(KeyboardInterrupt):
            train(out, **options)


def test_the_curve_holds_the_mean_losses_and_is_what_progress_reports(monkeypatch):
    losses, seen, step = [], [], AutogradBackend.step
    monkeypatch.setattr(
        AutogradBackend, "step", lambda *all: losses.append(step(*all)) or losses[-1]
    )
    train("m", backend="autograd", on_progress=seen.append)
    curve = lengthgen.read_curve("m")
    assert [point.step for point in curve] == [20, 40, 50]
    means = [fmean(map(float, losses[start : start + 20])) for start in (0, 20, 40)]
    assert [point.loss for point in curve] == pytest.approx(means)
    reported = [(each.step, each.loss, each.accuracy) for each in seen if not each.finished]
    assert reported == [(0, None, None), *((p.step, p.loss, p.accuracy) for p in curve)]


def test_accuracy_rises_to_that_of_the_tests():
    trained = train("m", steps=300)
    first, *_, last = lengthgen.read_curve("m")
    assert first.accuracy < last.accuracy == trained.scores[0].exact_match == 1


@pytest.mark.parametrize("backend", [None, "autograd"])
def test_a_resumed_run_has_the_same_curve(backend, monkeypatch):
    interrupt("resumed", monkeypatch, backend=backend)
    results = [train(out, backend=backend).run for out in ("resumed", "whole")]
    assert {result.backend for result in results} == {backend or FASTEST}
    assert lengthgen.read_curve("resumed") == lengthgen.read_curve("whole")


def test_a_run_goes_on_with_the_backend_that_began_it(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(loop, "choose_backend", lambda *_: "autograd")
        interrupt("m", monkeypatch)
    assert train("m").run.backend == "autograd"


def test_what_the_kernel_cannot_train_falls_to_autograd_unless_it_was_asked_for():
    assert train("m", model={"dropout": 0.1}, steps=1).run.backend == "autograd"
    with pytest.raises(LengthgenError, match=r"`fused` cannot train this run: .* no dropout"):
        train("other", model={"dropout": 0.1}, backend="fused")


def test_a_stored_curve_opens_but_not_as_another_runs():
    stored = ROOT / "tests/stored/plug-in-v3"
    assert [point.step for point in lengthgen.read_curve(stored)] == [20, 30]
    shutil.copytree(ROOT / "tests/stored/model-v1", "m")
    assert lengthgen.read_curve("m") == ()
    shutil.copy(stored / "curve.json", "m")
    with pytest.raises(LengthgenError, match=r"curve.json is not from the run"):
        lengthgen.read_curve("m")


@pytest.mark.filterwarnings("ignore")
def test_the_terminal_and_tensorboard_show_the_curve(cli):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    status, _, shown = cli("train", "parity", *TINY_FLAGS, "--out", "m", "--tensorboard", "logs")
    curve = lengthgen.read_curve("m")
    assert status == 0
    assert f"step 20 of 30, loss {curve[0].loss:#.3g}, accuracy" in shown
    (folder,) = Path("logs").iterdir()
    logged = events.EventAccumulator(str(folder)).Reload().Tensors("loss")
    assert [each.step for each in logged] == [20, 30]
    found = [each.tensor_proto.float_val[0] for each in logged]
    assert found == pytest.approx([point.loss for point in curve])
