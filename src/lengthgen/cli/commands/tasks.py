"""`lengthgen tasks`."""

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.terminal import show, show_json


def tasks(*, json: p.Json = False) -> None:
    """List the catalogue of tasks."""
    if json:
        show_json(lengthgen.tasks())
    else:
        show(views.catalogue(lengthgen.tasks()))
