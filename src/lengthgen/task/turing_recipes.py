"""Recipes for the tasks that copy by n-grams, and for the other formats of those tasks.

All formats of a task, and all position schemes, get the same model and steps, so that they can be
compared.
"""

from lengthgen.results.settings import ModelSettings, TrainingSettings
from lengthgen.task.base import Task
from lengthgen.task.copy_letters import CopyLetters
from lengthgen.task.formats.trace import LinedTask
from lengthgen.task.recipes import Recipe
from lengthgen.task.regression import Sgd

_PAPER_WINDOW = 500


def turing_recipe(name: str, task: Task) -> Recipe | None:
    """The recipe `fast` or `paper` for such a task, and None for any other."""
    if not isinstance(task, LinedTask | CopyLetters):
        return None
    return _paper(task) if name == "paper" else _fast(task)


def paper_lengths(recipe: str, task: Task) -> tuple[int, int] | None:
    """The training and test length that `paper` brings along, for such a task of the catalogue."""
    if recipe != "paper" or task.spec.kind != "catalogue" or not turing_recipe(recipe, task):
        return None
    return 50, 80 if isinstance(task, Sgd) else 100


def _training_inputs(task: Task, *wanted: str) -> str | None:
    """The first that the task has, unless the user has chosen inputs."""
    return None if task.spec.inputs else next(filter(task.inputs.__contains__, wanted), None)


def _fast(task: Task) -> Recipe:
    """Windows and layers both lengthen the n-grams that a model can look up. On addition, more
    layers did better than more heads."""
    is_copy = isinstance(task, CopyLetters)
    layers, heads, width = (2, 6, 96) if is_copy else (4, 4, 64)
    model = ModelSettings(
        layers=layers, heads=heads, width=width, log_scaling=True, windowed_heads=heads - 1
    )
    training = TrainingSettings(
        steps=2_000 if is_copy else 9_000,
        batch_size=24,
        lengths_per_batch=2,
        learning_rate=3e-3,
        muon_rate=0.01,
        weight_decay=0.1,
        warmup_steps=50,
        curriculum=0.2,
        check_fit_every=0,
        inputs=_training_inputs(task, "mixed", "repeats"),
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
