"""Recipes for the tasks that copy by n-grams, and for the other formats of those tasks.

All formats of a task, and all position schemes, get the same model and steps, so that they can be
compared.
"""

from lengthgen.core.settings import ModelSettings, TrainingSettings
from lengthgen.task.base import Task
from lengthgen.task.copy_letters import CopyLetters
from lengthgen.task.traces import LinedTask
from lengthgen.training.recipes import Recipe

_PAPER_WINDOW = 500


def turing_recipe(name: str, task: Task) -> Recipe | None:
    """The recipe `fast` or `paper` for such a task, and None for any other."""
    if not isinstance(task, LinedTask | CopyLetters):
        return None
    return _paper(task) if name == "paper" else _fast(task)


def _training_inputs(task: Task, name: str) -> str | None:
    return name if name in task.inputs and task.spec.inputs is None else None


def _fast(task: Task) -> Recipe:
    """A single head without a window. With two, models learn to count places, and so fit better
    and generalize worse."""
    is_copy = isinstance(task, CopyLetters)
    model = ModelSettings(
        layers=2 if is_copy else 3, heads=4, width=96, log_scaling=True, windowed_heads=3
    )
    training = TrainingSettings(
        steps=3_000 if is_copy else 8_000,
        batch_size=32 if is_copy else 24,
        lengths_per_batch=3,
        learning_rate=3e-3,
        muon_rate=0.01,
        weight_decay=0.1,
        warmup_steps=50,
        curriculum=0.2,
        check_fit_every=0,
        inputs=_training_inputs(task, "repeats"),
    )
    return Recipe(model, training, examples=1_000 if is_copy else 300)


def _paper(task: Task) -> Recipe:
    """Never run: it needs a GPU. For copying, the model and optimizer of Jelassi et al. (2024).
    Otherwise about those of Hou et al. (2025), not checked against the paper's text."""
    is_copy = isinstance(task, CopyLetters)
    model = ModelSettings(layers=12, heads=16, width=1_024, log_scaling=False, windowed_heads=6)
    batch_size = 64 if is_copy else 16
    training = TrainingSettings(
        steps=30_000 if is_copy else 200_000,
        batch_size=batch_size,
        lengths_per_batch=batch_size,
        learning_rate=5e-5 if is_copy else 7e-5,
        muon_rate=0,
        weight_decay=0.1,
        warmup_steps=300 if is_copy else 100,
        curriculum=0,
        check_fit_every=0,
        packed=is_copy,
        window=0 if task.newline is None else _PAPER_WINDOW,
        inputs=_training_inputs(task, "unequal"),
    )
    return Recipe(model, training, examples=1_280 if is_copy else 288)
