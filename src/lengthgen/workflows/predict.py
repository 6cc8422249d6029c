"""What theory says about a task."""

from functools import partial
from typing import assert_never

from lengthgen.core.errors import require_choice
from lengthgen.core.options import POSITION_SCHEMES, ReadAt
from lengthgen.core.records import Verdict
from lengthgen.core.vocabulary import Word
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.task.agreement import confirm_on_samples
from lengthgen.task.base import Task
from lengthgen.task.claims import Decidable, Impossible, Open, Solved
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.theory.membership import Inside, Outside, Undecided, decide

_MEMBERS_ONLY = (
    "This format is trained on members of the language only. The proof is for a function on all "
    "words, and the verdict assumes that leaving the others out makes it no easier."
)
_LOOKS_BACK = (
    "The program answers at the last letter. At the end marker, a model reads that answer by "
    "looking back one place."
)


def predict(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    pe: str = "none",
) -> Verdict:
    """Predict whether a transformer with the position scheme `pe` generalizes on a task.

    The task is a catalogue name, a `.crasp` file, a DFA file or a `Program`; or give `regex`.

    >>> import lengthgen
    >>> lengthgen.predict(regex="(ab|c)*").prediction
    'generalizes'
    """
    require_choice("position scheme", pe, POSITION_SCHEMES)
    return verdict_for(
        resolve(task, regex=regex, alphabet=alphabet, format=format, read_at=read_at), pe
    )


def verdict_for(task: Task, pe: str) -> Verdict:
    verdict = partial(
        Verdict,
        task=task.name,
        pe=pe,
        format=str(task.spec.format),
        read_at=task.spec.read_at,
        description=task.description,
    )
    unknown = partial(verdict, prediction="unknown", basis="none")
    if pe not in ("none", "learned"):
        return unknown(reason="The theory covers `none` and `learned` positions only.")
    positions = pe == "learned"
    at_marker = task.spec.read_at == "end"

    def generalizes(program: Program, evidence: str, *, looks_back: bool) -> Verdict:
        shape = measure(program)
        reason = f"A {shape.fragment} program of depth {shape.depth} computes it. {evidence}"
        return verdict(
            prediction="generalizes",
            basis="program",
            reason=f"{reason} {_LOOKS_BACK}" if looks_back else reason,
            program=str(program),
            assumptions=task.assumptions,
        )

    no_program = f"No {'C-RASP[periodic, local]' if positions else 'C-RASP'} program computes it"
    match task.claim(positions=positions):
        case Solved(program, defines_task):
            evidence = "It is the program that defines the task."
            if not defines_task:
                evidence = f"It matched the task on {confirm_on_samples(program, task)}."
            shape = measure(program)
            looks_back = at_marker and (shape.tests_current_letter or bool(shape.needs))
            return generalizes(program, evidence, looks_back=looks_back)
        case Impossible(basis, argument, source):
            claim = "No Limit Transformer computes it" if basis == "theorem" else no_program
            return verdict(
                prediction="fails",
                basis=basis,
                reason=f"{claim}: {source}.",
                witness=argument,
                assumptions=(*task.assumptions, *[_MEMBERS_ONLY] * task.members_only),
            )
        case Open(reason):
            return unknown(reason=reason)
        case Decidable(labelling):
            match decide(labelling, reads_last_letter=not at_marker, positions=positions):
                case Inside(program, checked_on, valid_at_marker):
                    evidence = f"It matched the DFA on {checked_on}."
                    return generalizes(
                        program, evidence, looks_back=at_marker and not valid_at_marker
                    )
                case Outside(witness):
                    return verdict(
                        prediction="fails",
                        basis="outside-crasp",
                        reason=f"{no_program}, by the decision procedure of Yang et al. (2026).",
                        witness=witness.explain(labelling),
                        assumptions=(_MEMBERS_ONLY,) * task.members_only,
                    )
                case Undecided(searched):
                    return unknown(reason=f"Not decided: {searched}.")
                case other_decision:
                    assert_never(other_decision)
        case other_claim:
            assert_never(other_claim)
