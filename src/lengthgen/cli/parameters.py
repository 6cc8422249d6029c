"""The options that several commands share, each with its help."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

from lengthgen.core import options
from lengthgen.core.data_options import DataOptions

_TASK = Group("Task", sort_key=1)
_TRAINING = Group("Training", sort_key=2)
_DATA = Group("Files of examples", sort_key=3)
_TASK_HELP = (
    "A name from `lengthgen tasks`, a `.crasp`, DFA or `.tm` file, a file of examples, or "
    "`file.py:name`; optionally with `:format`."
)
_MODELS = Path(__file__).parents[1] / "model"
# Each is a file of its name. The registry would load pydantic, which `--help` does without.
_SCHEMES, _ARCHITECTURES = (
    [*sorted(path.stem for path in (_MODELS / folder).glob("[a-z]*.py")), "`file.py:name`"]
    for folder in ("schemes", "architectures")
)
_PE_HELP = f"The position scheme: {', '.join(_SCHEMES)}."
_ARCH_HELP = f"The architecture: {', '.join(['transformer (the default)', *_ARCHITECTURES])}."
_SEVERAL = "Several may be given, with commas."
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
Posed: TypeAlias = Annotated[options.FormatOptions, Parameter(name="*", group=_TASK)]
Data: TypeAlias = Annotated[DataOptions, Parameter(name="*", group=_DATA)]
Trained: TypeAlias = Annotated[options.RunOptions, Parameter(name="*", group=_TRAINING)]
NOT_GIVEN: Any = {}
"""The default of each of these groups of options."""

ModelTask: TypeAlias = Annotated[
    str | None, Parameter(help="For a model of a task in Python, that task's `file.py:name`.")
]
Bits: TypeAlias = Annotated[
    int | None,
    Parameter(help="Round a model to this many bits each side of the point, in attention too."),
]
Scheme: TypeAlias = Annotated[str | None, Parameter(help=f"{_PE_HELP} {_USUAL_SCHEME}")]
Schemes: TypeAlias = Annotated[str | None, Parameter(help=f"{_PE_HELP} {_SEVERAL} {_USUAL_SCHEME}")]
Arch: TypeAlias = Annotated[str | None, Parameter(help=_ARCH_HELP)]
Archs: TypeAlias = Annotated[str | None, Parameter(help=f"{_ARCH_HELP} {_SEVERAL}")]
Program: TypeAlias = Annotated[
    str | None, Parameter(help="A `.crasp` or `.cr` file, or a function or task as `file.py:name`.")
]
Output: TypeAlias = Annotated[str | None, Parameter(help="The rule to answer with, if not `Out`.")]
Json: TypeAlias = Annotated[
    bool, Parameter(show_default=False, help="Print one JSON object a line.")
]
Overwrite: TypeAlias = Annotated[
    bool,
    Parameter(
        show_default=False, help="Replace files that are not the result of this same request."
    ),
]
TrainLength: TypeAlias = Annotated[
    int | None, Parameter(help="The longest training input, if not the task's usual one.")
]
TestLength: TypeAlias = Annotated[
    int | None, Parameter(help="The longest test input; by default 3 times the above.")
]
TensorBoard: TypeAlias = Annotated[
    Path | None, Parameter(group=_TRAINING, help="A directory for TensorBoard's training curves.")
]
Workers: TypeAlias = Annotated[
    int | None,
    Parameter(
        group=_TRAINING, help="Runs at a time; by default as many as the cores and memory allow."
    ),
]
Side: TypeAlias = Annotated[
    str | None,
    Parameter(help="A `.crasp` or `.cr` file, a DFA file, or a language from `lengthgen tasks`."),
]
SideRegexes: TypeAlias = Annotated[
    list[str] | None,
    Parameter(json_list=False, help="A regex in place of the last side. May be repeated."),
]
SideAlphabet: TypeAlias = Annotated[
    str | None, Parameter(help="The letters to make words of, as in `abc`.")
]
