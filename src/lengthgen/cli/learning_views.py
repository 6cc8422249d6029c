"""What the learners found, as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli.views import paragraph

if TYPE_CHECKING:
    from lengthgen.workflows.learn import Learned


def learned(result: Learned) -> str:
    return "\n".join(filter(None, [result.program, paragraph(result.summary)]))
