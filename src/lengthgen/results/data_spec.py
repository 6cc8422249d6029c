"""What a run stores about how its examples were read."""

import os
from collections.abc import Mapping
from typing import Any, cast, get_args

from lengthgen.core.data_options import DataOptions, ReaderName, Tokens
from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.wording import shorten
from lengthgen.results.record import Record

_CHOICES = {"reader": ReaderName, "tokens": Tokens, "answer_tokens": Tokens}


class DataSpec(Record):
    """The `DataOptions` that the user gave."""

    test: tuple[str, ...] = ()
    reader: ReaderName | None = None
    prompt_column: str | None = None
    answer_column: str | None = None
    split_column: str | None = None
    length_of: str | None = None
    tokens: Tokens | None = None
    answer_tokens: Tokens | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "DataSpec | None":
        """`None` if none is set, which leaves a run's name as it is. Other keys are ignored."""
        given = {name: options[name] for name in cls.model_fields if options.get(name) is not None}
        tests = given.pop("test", ())
        tests = tests if isinstance(tests, list | tuple) else [tests]
        if not all(isinstance(each, str | os.PathLike) for each in tests):
            raise LengthgenError(f"`test` must name files, not {shorten(repr(tests))}")
        for name, choices in _CHOICES.items():
            if name in given:
                require_choice(f"`{name}`", given[name], get_args(choices))
        if not (given or tests):
            return None
        settings: dict[str, Any] = {name: str(value) for name, value in given.items()}
        return cls(test=tuple(dict.fromkeys(map(os.fspath, tests))), **settings)

    def options(self) -> DataOptions:
        """The options that give this spec again."""
        return cast(DataOptions, self.model_dump(mode="json", exclude_defaults=True))
