"""The languages L_k of Yang, Cadilhac and Chiang (2025)."""

from collections.abc import Callable

from lengthgen.task.language import Language

LANGUAGES: dict[str, Callable[[], Language]] = {}
