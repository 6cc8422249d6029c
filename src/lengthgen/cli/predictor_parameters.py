"""The options of `eval`, `falsify` and `run`."""

from typing import Annotated, TypeAlias

from cyclopts import Group, Parameter

from lengthgen.core.predictor_options import PredictorOptions

_MODEL_HELP = (
    "A directory made by `train`, `compile` or `study`; a Hugging Face causal language model, by "
    "name or folder; a `.crasp` or `.cr` file; or `file.py:function`, from tokens to tokens."
)
_TASK_HELP = (
    "The task to ask. A trained model has its own, which is named again only if it is in Python, "
    "and takes any other whose tokens it knows."
)

Model: TypeAlias = Annotated[str, Parameter(name="MODEL", help=_MODEL_HELP)]
ModelTask: TypeAlias = Annotated[str | None, Parameter(help=_TASK_HELP)]
Asked: TypeAlias = Annotated[
    PredictorOptions, Parameter(name="*", group=Group("Model", sort_key=2))
]
