"""The model and the training that a task gets unless the user says otherwise."""

from collections.abc import Callable
from typing import NamedTuple

from lengthgen.results.settings import ModelSettings, TrainingSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.recipes import Recipe


class _Fast(NamedTuple):
    layers: int = 2
    heads: int = 2
    width: int = 32
    steps: int = 4_000
    muon_rate: float = 0.005
    curriculum: float = 0.4
    learning_rate: float = 3e-3
    log_scaling: bool = True


_INDUCTION = _Fast(2, 1, 64, 8_000)
_HINTED = _Fast(2, 2, 64, 6_000, muon_rate=0.01, curriculum=0.3, learning_rate=6e-3)
_LOOK_UP = _HINTED._replace(heads=4, steps=4_000)
_SHALLOW = _Fast(1, 4, 64, 2_000)
_GENTLE = _SHALLOW._replace(muon_rate=0, curriculum=0, learning_rate=1e-3, log_scaling=False)
_FAST = {
    "binary_majority": _Fast(1, 1, 16, 2_000),
    "majority": _Fast(1, 2, 64),
    "sort": _Fast(1, 2, 64, 6_000, muon_rate=0.01, curriculum=0),
    "copy_unique": _INDUCTION,
    "parity": _Fast(3, 4, 32, 4_000, learning_rate=1e-3),
    **{f"induction_stride{k}_max{size}": _INDUCTION for k in (1, 2, 3) for size in (150, 384)},
    **{f"{name}:next": _GENTLE for name in ("d_2", "d_3", "d_4", "d_12", "tomita_4")},
    "abab_star:next": _SHALLOW,
    "anbncn:recognition": _Fast(log_scaling=False),
    "count": _Fast(2, 2, 64, 3_000, muon_rate=0.01, curriculum=0, learning_rate=0.01),
    "mode": _Fast(1, 2, 64, curriculum=0, learning_rate=1e-3),
    "boolean_and": _Fast(1, 4, 64, 1_000, learning_rate=3e-4),
    "parity:scratchpad": _HINTED,
    "addition:hints_carry": _LOOK_UP._replace(steps=3_000),
    **dict.fromkeys(
        ("addition", "addition:hints_forward", "addition:hints_reverse"), _HINTED._replace(layers=3)
    ),
}
_FAST_BY_FORMAT = dict.fromkeys(("scratchpad", "hints", "hints_carry"), _LOOK_UP)
"""For a task without a recipe of its own, such as the state scratchpad of a user's language."""


def _key(task: TaskSpec) -> str:
    if task.kind != "catalogue":
        return ""
    return task.name if task.format == "plain" else f"{task.name}:{task.format}"


def _enough_heads(heads: int, pe: str) -> int:
    """Hard-ALiBi gives half its heads a window, and only the second sees past its own token."""
    return max(heads, 4) if pe == "hard_alibi" else heads


def fast(task: TaskSpec, pe: str) -> Recipe:
    """Muon, a length curriculum and log-length scaling. It never stops early, because accuracy on
    long inputs goes on rising as the rate decays, well after short ones are perfect."""
    tuned = _FAST.get(_key(task)) or _FAST_BY_FORMAT.get(str(task.format), _Fast())
    model = ModelSettings(
        layers=tuned.layers,
        heads=_enough_heads(tuned.heads, pe),
        width=tuned.width,
        log_scaling=tuned.log_scaling,
    )
    training = TrainingSettings(
        steps=tuned.steps,
        batch_size=32,
        lengths_per_batch=4,
        learning_rate=tuned.learning_rate,
        muon_rate=tuned.muon_rate,
        weight_decay=0.1,
        warmup_steps=50,
        curriculum=tuned.curriculum,
        check_fit_every=0,
    )
    return Recipe(model, training, examples=1_000)


class _Published(NamedTuple):
    layers: int
    heads: int
    width: int
    rate: float
    steps: int = 30_000
    warmup_steps: int = 0
    dropout: float = 0.0
    examples: int = 2_000


def _large(rate: float) -> _Published:
    return _Published(12, 12, 768, rate, steps=60_000, warmup_steps=3_000)


def _induction(
    layers: int, heads: int, width: int, rate: float, dropout: float = 0.1
) -> _Published:
    return _Published(
        layers, heads, width, rate, warmup_steps=1_500, dropout=dropout, examples=5_000
    )


# The letters are those of the paper's tables of models for the regular languages.
_A = _Published(1, 1, 16, 1e-3)
_B = _Published(1, 4, 128, 1e-4)
_C = _Published(4, 2, 128, 1e-3)
_D = _Published(4, 2, 64, 1e-3)
_E = _Published(4, 4, 64, 1e-4)
_F = _Published(6, 4, 64, 1e-4)
_G = _Published(4, 4, 128, 1e-4, steps=40_000)
_H = _Published(6, 4, 128, 1e-3)
_I = _Published(6, 4, 256, 1e-4, steps=60_000)

_WITH_AND_WITHOUT_POSITIONS = {
    "binary_majority": (_A, _A),
    "binary_majority_interleave": (_Published(2, 4, 256, 1e-4), _large(1e-4)),
    "majority": (_Published(1, 2, 256, 1e-3), _Published(1, 1, 64, 1e-3)),
    "sort": (_Published(1, 2, 256, 1e-4), _Published(1, 1, 256, 1e-3)),
    "copy_unique": (_Published(2, 1, 64, 1e-3), _Published(4, 4, 256, 1e-3)),
    "copy_repeat": (_Published(4, 4, 256, 1e-3), _Published(4, 4, 256, 1e-3)),
    "parity": (_Published(4, 2, 256, 1e-4), _large(3e-5)),
    "binary_addition": (_large(1e-4), _large(1e-4)),
    **dict.fromkeys(("tomita_1", "tomita_2"), (_A, _A)),
    **dict.fromkeys(("tomita_3", "tomita_5", "tomita_6", "012_star_0_2_star"), (_H, _I)),
    **dict.fromkeys(("tomita_4", "tomita_7"), (_C, _D)),
    **dict.fromkeys(("d_2", "d_3", "d_4", "d_12"), (_B, _B)),
    **dict.fromkeys(("aa_star", "aaaa_star", "abab_star"), (_G, _I)),
    **dict.fromkeys(("abcde_plus", "ab_star_d_bc_star"), (_E, _F)),
    "induction_stride1_max150": (_induction(2, 1, 64, 1e-3), _induction(5, 2, 512, 1e-3)),
    "induction_stride2_max150": (_induction(2, 1, 256, 1e-4), _induction(5, 4, 256, 1e-3)),
    "induction_stride3_max150": (_induction(2, 1, 256, 1e-3), _induction(5, 4, 256, 1e-3, 0.0)),
    "induction_stride1_max384": (_induction(2, 1, 64, 1e-3), _induction(5, 1, 512, 1e-3)),
    "induction_stride2_max384": (_induction(2, 1, 256, 1e-3), _induction(5, 2, 512, 1e-3)),
    "induction_stride3_max384": (_induction(2, 1, 256, 1e-3), _induction(5, 2, 512, 1e-3)),
}
_UNPUBLISHED = _Published(2, 2, 64, 1e-3)
"""The middle of the paper's grid, for the tasks that it does not have."""


_ZHOU = {
    "count": _Published(6, 8, 64, 1e-3, steps=10_000),
    "mode": _Published(6, 8, 512, 1e-3, steps=10_000),
    "parity": _Published(6, 8, 512, 1e-3, steps=10_000),
    "addition": _Published(6, 8, 512, 1e-4, steps=30_000),
    "boolean_and": _Published(2, 4, 64, 1e-3, steps=10_000),
}
"""Approximately the models of Zhou et al. (2024). Not checked against the paper's text."""


def paper(task: TaskSpec, pe: str) -> Recipe:
    """The protocol of Huang et al. (2025), with the model that their search chose. The tasks of
    Zhou et al. train on packed contexts instead, and never stop early."""
    from_zhou = task.kind == "catalogue" and task.name in _ZHOU and _key(task) != "parity"
    chosen = _UNPUBLISHED
    if from_zhou:
        chosen = _ZHOU[task.name]
    elif task.kind == "catalogue" and task.name in _WITH_AND_WITHOUT_POSITIONS:
        with_positions, without = _WITH_AND_WITHOUT_POSITIONS[task.name]
        chosen = without if pe == "none" else with_positions
    model = ModelSettings(
        layers=chosen.layers,
        heads=_enough_heads(chosen.heads, pe),
        width=chosen.width,
        log_scaling=False,
        dropout=chosen.dropout,
    )
    training = TrainingSettings(
        steps=chosen.steps,
        batch_size=64,
        lengths_per_batch=64,
        learning_rate=chosen.rate,
        muon_rate=0,
        weight_decay=0.01,
        warmup_steps=chosen.warmup_steps,
        curriculum=0,
        check_fit_every=0 if from_zhou else 3_000,
        packed=from_zhou,
    )
    return Recipe(model, training, chosen.examples)


RECIPES: dict[str, Callable[[TaskSpec, str], Recipe]] = {"fast": fast, "paper": paper}
