"""Each command calls the Python function of its name, and shows what comes back."""

NAMES = (
    "study",
    "predict",
    "advise",
    "tasks",
    "sample",
    "run",
    "check",
    "train",
    "eval",
    "falsify",
    "sweep",
    "report",
    "compare",
    "reproduce",
    "compile",
    "inspect",
    "export",
    "equiv",
    "bound",
    "learn",
)
"""In the order of `--help`. Each is a function in the module of its name."""
