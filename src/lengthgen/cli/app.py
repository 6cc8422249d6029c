"""The application on which each module of `commands` registers its own."""

from cyclopts import App, Parameter

app = App(
    name="lengthgen",
    help="Will a transformer trained on short inputs get long inputs right?",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
