"""What the learners found, as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli import views

if TYPE_CHECKING:
    from lengthgen.workflows.learn import Learned


def learned(result: Learned) -> str:
    return "\n".join(filter(None, [result.program, views.paragraph(result.summary)]))
