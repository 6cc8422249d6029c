"""The tasks that have a name.

Each module here is one subject, and lists its tasks as `ENTRIES`. A new module needs no other edit:
the commands, the catalogue page and the contract tests all derive from `TASKS`.
"""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeAlias

from lengthgen.core.registry import Registry
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task

Entry: TypeAlias = Mapping[str, Callable[[TaskSpec], Task]]
"""What makes the task in each of its formats. The default comes first."""
Entries: TypeAlias = Mapping[str, Entry]

# Listings go by paper, and not by subject. Any other name comes last.
_ORDER = (
    *(
        "*majority*",
        "sort",
        "copy_unique",
        "copy_repeat",
        "parity",
        "binary_addition",
        "induction*",
    ),
    *("count", "mode", "addition", "boolean_and"),
    *("copy_letters", "multiplication_*", "sgd", "random_machine"),
    *("tomita_*", "d_*", "aa*_star", "ab*", "012*", "dyck_1", "anbncn", "l_*"),
)


def _rank(name: str) -> int:
    return next((n for n, each in enumerate(_ORDER) if fnmatchcase(name, each)), len(_ORDER))


def _discover() -> Entries:
    found: dict[str, Entry] = {}
    for module in iter_modules(__path__):
        if not module.ispkg:
            entries = import_module(f"{__name__}.{module.name}").ENTRIES
            assert found.keys().isdisjoint(entries), f"{module.name} repeats a task's name"
            found |= entries
    return {name: found[name] for name in sorted(found, key=_rank)}


TASKS: Registry[Any] = Registry("task", "lengthgen.tasks", _discover)
"""A built-in name gives an `Entry`, and any other a task in Python."""
