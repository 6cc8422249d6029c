"""The application, with every command."""

from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, Parameter

from lengthgen.cli import commands
from lengthgen.core.errors import LengthgenError

_GROUPS = ("--model", "--training", "--slurm")

app = App(
    name="lengthgen",
    help="Will a transformer trained on short inputs get long inputs right?",
    default_parameter=Parameter(negative=(), json_list=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for place, name in enumerate(commands.NAMES):
    app.command(getattr(import_module(f"{commands.__name__}.{name}"), name), sort_key=place)


def require_named_settings(arguments: Sequence[str]) -> None:
    """The parser would read `--model 4` as the first of the `--model.*` options."""
    _, (*_, command), tokens = app.parse_commands(arguments)
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        flag, _, value = token.partition("=")
        if flag not in _GROUPS or (value or following).startswith("{") or command is app:
            continue
        names = (name for each in command.assemble_argument_collection() for name in each.names[:1])
        if settings := [name for name in names if name.startswith(f"{flag}.")]:
            raise LengthgenError(
                f"`{flag}` does not say which setting is meant", f"use {', '.join(settings)}"
            )
