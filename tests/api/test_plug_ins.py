"""A user's architecture or position scheme, from training to opening the stored model."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support.samples import ROOT, written
from torch import nn

import lengthgen
from lengthgen import LengthgenError
from lengthgen.model.generation import generate
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model

pytestmark = pytest.mark.long

BRIEF = {"train_length": 5, "steps": 5, "examples": 10}
TOKENS = torch.tensor([[4, 0, 1, 1, 2]])


@pytest.fixture(autouse=True)
def _examples_here(monkeypatch):
    for name in ("gru.py", "fire.py", "deltanet.py"):
        shutil.copy(ROOT / "examples" / name, name)
    for registry in (ARCHITECTURES, SCHEMES):
        monkeypatch.setattr(registry, "_registered", {})


class Awkward(nn.Module):
    """Tied, frozen and unstored weights, and randomness from NumPy."""

    def __init__(self, vocab_size):
        super().__init__()
        self.embedding, self.readout = nn.Embedding(vocab_size, 6), nn.Linear(6, vocab_size)
        self.readout.weight = self.embedding.weight
        self.frozen = nn.Parameter(torch.ones(6, 6), requires_grad=False)
        drawn = torch.tensor(np.random.rand(6), dtype=torch.float32)
        self.register_buffer("drawn", drawn, persistent=False)

    def forward(self, tokens):
        return self.readout(self.embedding(tokens).cumsum(1) @ self.frozen * self.drawn)


def test_a_gru_gets_through_a_study_and_is_right_at_ten_times_its_length():
    options = {"train_length": 10, "test_length": 100, "steps": 500, "examples": 40, "seeds": 1}
    (finding,) = lengthgen.study("parity", arch="gru.py:GRU", **options).findings
    assert (finding.verdict.arch, finding.verdict.prediction) == ("gru.py:GRU", "unknown")
    assert finding.runs[0].bins[-1].exact_match == 1


@pytest.mark.parametrize(
    "choice", [{"arch": "gru.py:GRU"}, {"arch": "deltanet.py:DeltaNet"}, {"pe": "fire.py:Fire"}]
)
def test_a_stored_model_opens_only_with_its_own_code_named_again(choice):
    ((flag, reference),) = choice.items()
    file = Path(reference.partition(":")[0])
    trained = lengthgen.train("parity", **choice, **BRIEF)
    assert trained.run.backend == "autograd"
    assert tuple(lengthgen.eval(trained.directory, **choice)) == trained.scores
    assert lengthgen.run(trained.directory, ["011"], **choice)
    assert lengthgen.falsify(trained.directory, queries=20, **choice)

    original = file.read_text()
    file.write_text(original + "\nopen('ran', 'w').close()\n")
    for command in (lengthgen.eval, lengthgen.load, lengthgen.falsify):
        with pytest.raises(LengthgenError, match=f"add `--{flag} {reference}`"):
            command(trained.directory)
    assert not Path("ran").exists()
    with pytest.raises(LengthgenError, match="that this model was trained with"):
        lengthgen.load(trained.directory, **choice)
    assert lengthgen.train("parity", **choice, **BRIEF).directory != trained.directory

    moved = written("moved.py", original)
    assert lengthgen.load(trained.directory, **{flag: reference.replace(file.name, str(moved))})


def test_an_object_is_seeded_and_stored_whole():
    scores = [
        lengthgen.train("parity", arch=Awkward, seed=seed, out=out, **BRIEF).scores
        for out, seed in [("a", 0), ("b", 0), ("c", 1)]
    ]
    a, b, c = (lengthgen.load(out, arch=Awkward) for out in "abc")
    assert torch.equal(a(TOKENS), b(TOKENS))
    assert not torch.equal(a.module.drawn, c.module.drawn)
    assert tuple(lengthgen.eval("a", arch=Awkward)) == scores[0]
    assert a.module.frozen.eq(1).all()
    with pytest.raises(LengthgenError, match="pass the same object again"):
        lengthgen.load("a")


def test_a_registered_name_works_like_a_built_in_one():
    class Recent(lengthgen.PositionScheme):
        def bias(self, distances):
            return -distances[None].float()

    lengthgen.register("recent", Recent)
    lengthgen.register("awkward", Awkward)
    study = lengthgen.study("parity", arch="transformer,awkward", seeds=1, workers=1, **BRIEF)
    assert {score.arch for score in study.scores} == {"transformer", "awkward"}
    lengthgen.train("parity", pe="recent", out="m", **BRIEF)
    assert isinstance(lengthgen.load("m").positions, Recent)
    with pytest.raises(LengthgenError, match="exists already"):
        lengthgen.register("rope", Recent)


def test_an_object_cannot_borrow_the_transformers_name():
    def transformer(vocab_size):
        return Awkward(vocab_size)

    trained = lengthgen.train("parity", arch=transformer, **BRIEF)
    assert {score.prediction for score in trained.scores} == {"unknown"}


def test_an_entry_point_is_found_and_its_model_opens_by_name(tmp_path, monkeypatch):
    Path("site/mine-1.dist-info").mkdir(parents=True)
    shutil.copy("gru.py", "site/my_models.py")
    written("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    written(
        "site/mine-1.dist-info/entry_points.txt", "[lengthgen.architectures]\nmine = my_models:GRU"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(
        ARCHITECTURES, "installed", type(ARCHITECTURES).installed.func(ARCHITECTURES)
    )
    trained = lengthgen.train("parity", arch="mine", out="m", **BRIEF)
    assert trained.run.settings.is_portable
    assert tuple(lengthgen.eval("m")) == trained.scores


@pytest.mark.parametrize(
    ("arch", "options", "cause"),
    [
        ("gru.py:GRU", {"pe": "rope"}, "`--pe` would have no effect"),
        ("gru.py:GRU", {"model": {"width": 8}}, "`--model.width` would have no effect"),
        ("gru.py:GRU", {"training": {"muon_rate": 0.1}}, "muon-rate` would have no effect"),
        ("gru.py:GRU", {"backend": "fused"}, "`fused` cannot train this run: .* own"),
        ("deltanet.py:DeltaNet", {"model": {"dropout": 0.1}}, "dropout` would have no effect"),
        ("deltanet.py:DeltaNet", {"model": {"options": {"beta": 1}}}, "did you mean `max_beta`"),
        ("deltanet.py:DeltaNet", {"model": {"options": {"max_beta": "x"}}}, "valid number"),
        (None, {"model": {"options": {"loops": 2}}}, "loops` would have no effect"),
        (None, {"pe": "gru.py:GRU"}, "is not a position scheme"),
        (nn.Embedding(5, 5), {}, "name its class"),
        (str, {}, "returns a str"),
    ],
)
def test_what_cannot_reach_the_model_is_refused(arch, options, cause):
    with pytest.raises(LengthgenError, match=cause):
        lengthgen.train("parity", arch=arch, out="m", **BRIEF, **options)
    assert not Path("m").exists()


def test_a_scheme_can_take_its_positions_from_the_task(monkeypatch):
    class Coupled(SCHEMES.get("learned")):
        traits = lengthgen.SchemeTraits(numbered_by_task=True)

    task = resolve("parity")
    with pytest.raises(LengthgenError, match="position numbers from the task"):
        plan_run(task, Coupled, 0, BRIEF)
    monkeypatch.setattr(task, "position_numbers", lambda tokens: (tokens == 1).cumsum(1))
    model = new_model(task, plan_run(task, Coupled, 0, BRIEF)).eval()
    seen = []
    generate(model.tapped(lambda name, x: seen.append((name, x)) or x), TOKENS.numpy(), 2,
             choose=lambda _: np.array([1]))  # fmt: skip
    embedded = torch.cat([value for name, value in seen if name == "embedding"])
    tokens, positions = model.embedding.weight, model.positions.table.weight
    assert torch.equal(embedded, tokens[[4, 0, 1, 1, 2, 1]] + positions[[0, 0, 1, 2, 2, 3]])


def test_one_new_file_in_the_package_adds_a_scheme_whose_traits_need_no_torch():
    shutil.copytree(Path(lengthgen.__file__).parent, "lengthgen")
    text = Path("lengthgen/model/schemes/t5.py").read_text()
    traits = "    traits = SchemeTraits(least_heads=8)\n\n    def __init__"
    written("lengthgen/model/schemes/steep.py", text.replace("    def __init__", traits))
    script = (
        "import sys; from lengthgen.training.settings import plan_run\n"
        "from lengthgen.task.resolve import resolve\n"
        "print(plan_run(resolve('parity'), 'steep', 0, {}).model.heads, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "8 False\n"


@pytest.mark.parametrize("registry", [SCHEMES, ARCHITECTURES])
def test_the_traits_that_are_read_from_a_file_are_its_classes(registry):
    for name in registry.built_in:
        assert registry.resolve(name).traits == registry.get(name).traits


def test_an_exception_at_a_length_that_no_check_reached_is_shown_at_its_line():
    text = Path("gru.py").read_text()
    written(
        "gru.py",
        text.replace("        states,", "        assert len(tokens[0]) < 30\n        states,"),
    )
    lengthgen.train("parity", arch="gru.py:GRU", out="m", **BRIEF)
    with pytest.raises(LengthgenError, match=r"gru.py:14:\d+: AssertionError \(scoring\)"):
        lengthgen.eval("m", arch="gru.py:GRU", lengths="40")
