"""`lengthgen tasks`."""

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result


def tasks(*, json: p.Json = False) -> None:
    """List the catalogue of tasks."""
    show_result(lengthgen.tasks(), json=json)
