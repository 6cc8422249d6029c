"""Results as plain text. Records are imported for their types only, so `--help` stays quick."""

from lengthgen.cli.views.advising import advice
from lengthgen.cli.views.comparing import bound, equivalence
from lengthgen.cli.views.layout import paragraph, table
from lengthgen.cli.views.models import falsification, scores, trained
from lengthgen.cli.views.programs import learned, program_check, word_result
from lengthgen.cli.views.studies import closing, plan, study
from lengthgen.cli.views.tasks import catalogue, example, verdict
from lengthgen.cli.views.weights import compiled, exported, inspection

__all__ = [
    "advice",
    "bound",
    "catalogue",
    "closing",
    "compiled",
    "equivalence",
    "example",
    "exported",
    "falsification",
    "inspection",
    "learned",
    "paragraph",
    "plan",
    "program_check",
    "scores",
    "study",
    "table",
    "trained",
    "verdict",
    "word_result",
]
