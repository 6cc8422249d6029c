"""The options that several commands share, each with its help."""

from pathlib import Path
from typing import Annotated, TypeAlias

from cyclopts import Group, Parameter

from lengthgen.core import options

_TASK = Group("Task", sort_key=1)
_TRAINING = Group("Training", sort_key=2)
_TUNING = Group("Changes to the recipe", sort_key=3)
_TASK_HELP = (
    "A name from `lengthgen tasks`, a `.crasp`, DFA or `.tm` file, a file of examples, or "
    "`file.py:name`; optionally with `:format`."
)
_SCHEMES = ", ".join(options.POSITION_SCHEMES)
_USUAL_SCHEME = "By default `none`; `learned` for RASP-L tasks, `hard_alibi` for Turing Programs."
_REGEX_HELP = "A regular language in Python's syntax, matched against the whole word."

Task: TypeAlias = Annotated[str | None, Parameter(help=_TASK_HELP)]
Tasks: TypeAlias = Annotated[str, Parameter(help=_TASK_HELP)]
Regex: TypeAlias = Annotated[str | None, Parameter(group=_TASK, help=_REGEX_HELP)]
Regexes: TypeAlias = Annotated[
    list[str] | None,
    Parameter(group=_TASK, json_list=False, help=f"{_REGEX_HELP} May be repeated."),
]
RegexFile: TypeAlias = Annotated[
    Path | None, Parameter(group=_TASK, help="A file with one regex a line.")
]
Alphabet: TypeAlias = Annotated[
    str | None, Parameter(group=_TASK, help="The letters, as in `abc`, if not just those used.")
]
Format: TypeAlias = Annotated[
    str | None, Parameter(group=_TASK, help="For a language: `recognition`, `state` or `next`.")
]
ReadAt: TypeAlias = Annotated[
    options.ReadAt | None,
    Parameter(group=_TASK, help="Read a language's answer at an end marker or at the last letter."),
]
Inputs: TypeAlias = Annotated[
    str | None,
    Parameter(group=_TASK, help="Another distribution of prompts, from `lengthgen tasks`."),
]
ModelTask: TypeAlias = Annotated[
    str | None, Parameter(help="For a model of a task in Python, that task's `file.py:name`.")
]
Bits: TypeAlias = Annotated[
    int | None,
    Parameter(help="Round a model to this many bits each side of the point, in attention too."),
]
Scheme: TypeAlias = Annotated[str | None, Parameter(help=f"One of {_SCHEMES}. {_USUAL_SCHEME}")]
Schemes: TypeAlias = Annotated[
    str | None, Parameter(help=f"Any of {_SCHEMES}, as in `none,learned`. {_USUAL_SCHEME}")
]
Program: TypeAlias = Annotated[
    Path, Parameter(help="A `.crasp` or `.cr` file, or `file.py:function`.")
]
Output: TypeAlias = Annotated[str | None, Parameter(help="The rule to answer with, if not `Out`.")]
Json: TypeAlias = Annotated[
    bool, Parameter(show_default=False, help="Print one JSON object a line.")
]

Recipe: TypeAlias = Annotated[
    str,
    Parameter(
        group=_TRAINING,
        help="`fast` or `paper`. For Turing Programs, `paper` needs a GPU and has not been run.",
    ),
]
TrainLength: TypeAlias = Annotated[
    int | None, Parameter(group=_TRAINING, help="The longest training input, if not the usual.")
]
TestLength: TypeAlias = Annotated[
    int | None,
    Parameter(group=_TRAINING, help="The longest test input; by default 3 times the above."),
]
Steps: TypeAlias = Annotated[
    int | None, Parameter(group=_TRAINING, help="Training steps, if not the recipe's.")
]
Examples: TypeAlias = Annotated[int | None, Parameter(help="Test examples in each bin of lengths.")]
Threads: TypeAlias = Annotated[int, Parameter(group=_TRAINING, help="CPU threads for each run.")]
Workers: TypeAlias = Annotated[
    int | None,
    Parameter(group=_TRAINING, help="Runs at a time; by default enough to fill the cores."),
]
Model: TypeAlias = Annotated[options.ModelOptions | None, Parameter(group=_TUNING)]
Training: TypeAlias = Annotated[options.TrainingOptions | None, Parameter(group=_TUNING)]
