"""What the learners found, as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli import views

if TYPE_CHECKING:
    from lengthgen.core.records import Study
    from lengthgen.workflows.learn import Learned


def learned(result: Learned) -> str:
    return "\n".join(filter(None, [result.program, views.paragraph(result.summary)]))


def ideal_learner(result: Study) -> str:
    """A paragraph for each finding that has one, each followed by a blank line."""
    return "".join(
        views.paragraph(f"{each.verdict.task} (pe {each.verdict.pe}): {each.ideal_summary}")
        + "\n\n"
        for each in result.findings
        if each.ideal_summary
    )
