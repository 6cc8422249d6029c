"""From a task's claim to a verdict."""

import inspect
from collections.abc import Sequence
from typing import Any, assert_never

from lengthgen.automata.dfa import Labelling
from lengthgen.core.wording import elided
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.evaluation.agreement import confirm_on_samples
from lengthgen.raspl.checker import examine
from lengthgen.raspl.tracing import Function, trace
from lengthgen.results.records import Basis, Prediction, Verdict
from lengthgen.task import claims
from lengthgen.task.base import Task, token_codes
from lengthgen.task.sources.examples.task import ExampleTask
from lengthgen.task.sources.python import PythonTask
from lengthgen.theory.membership import Inside, Outside, Undecided, decide
from lengthgen.verdicts.raspl_agreement import Difference, compare

_MEMBERS_ONLY = (
    "This format is trained on members of the language only. The proof is for a function on all "
    "words, and the verdict assumes that leaving the others out makes it no easier."
)
_UNREFEREED = (
    "The literature leaves regular languages with positions open. This no rests on an unrefereed "
    "argument, which pads words so that the procedure of Yang et al. (2026) applies."
)
_FITTED = (
    "This rests on a program fitted to the examples, not on a proof about the language that they "
    "came from. On words that the file lacks, the two may differ."
)
_LOOKS_BACK = (
    " The program answers at the last letter. At the end marker, a model reads that answer by "
    "looking back one place."
)
_CONJECTURE = (
    "This rests on the conjecture of Zhou et al. (2024), not on a theorem: that transformers "
    "generalize on tasks with a short RASP-L program, if no shorter one fits the training data."
)


class Judge:
    """Checks what a task claims about itself, and puts the result into words."""

    def __init__(self, task: Task, pe: str, train_length: int) -> None:
        self._task = task
        self._pe = pe
        self._train_length = train_length
        self._positions = pe == "learned"
        self._at_marker = task.spec.read_at == "end"
        fragment = "C-RASP[periodic, local]" if self._positions else "C-RASP"
        self._no_program = f"No {fragment} program computes it"

    def verdict(self, *, packed: bool) -> Verdict:
        if self._pe not in ("none", "learned"):
            return self._outside_the_theory()
        verdict = self._on_claim(self._task.claim(positions=self._positions))
        if not (packed and verdict.basis == "program"):
            return verdict
        if self._task.raspl_program:
            return self._on_raspl(self._task.raspl_program)
        return self._unknown(
            "The task's C-RASP program is for one example in a context. Packed contexts also ask "
            "a model to ignore the earlier ones."
        )

    def _outside_the_theory(self) -> Verdict:
        reason = "The theory covers `none` and `learned` positions only."
        if not isinstance(claim := self._task.claim(positions=True), claims.SolvedInRaspl):
            return self._unknown(reason)
        learned = Judge(self._task, "learned", self._train_length)._on_claim(claim)
        if learned.basis != "raspl":
            return self._unknown(reason)
        update = {
            "reason": f"{reason} {learned.reason}",
            "program": learned.program,
            "assumptions": self._task.assumptions,
        }
        return self._unknown(reason).model_copy(update=update)

    def _on_claim(self, claim: claims.Claim) -> Verdict:
        match claim:
            case claims.Solved(program, defines_task):
                evidence = "It is the program that defines the task."
                if not defines_task:
                    evidence = f"It matched the task on {confirm_on_samples(program, self._task)}."
                shape = measure(program)
                plain = not (shape.tests_current_letter or shape.needs)
                return self._by_program(program, evidence, valid_at_marker=plain)
            case claims.SolvedInRaspl(function, source):
                return self._on_raspl(function, source)
            case claims.NoRasplProgram(argument):
                if not self._positions:
                    return self._unknown("The RASP-L conjecture covers `learned` positions only.")
                reason = "No RASP-L program is known for it."
                return self._say("fails", "conjecture", reason, [_CONJECTURE], witness=argument)
            case claims.Impossible(basis, argument, source):
                none = (
                    "No Limit Transformer computes it" if basis == "theorem" else self._no_program
                )
                return self._fails(basis, f"{none}: {source}.", argument)
            case claims.Open(reason):
                return self._unknown(reason)
            case claims.Decidable(labelling):
                return self._decided(labelling)
            case claims.Fittable():
                return self._on_examples()
            case other:
                assert_never(other)

    def _on_examples(self) -> Verdict:
        from lengthgen.verdicts.fitted import (  # loads the whole learner
            NotFitted,
            fit_program,
        )

        assert isinstance(self._task, ExampleTask)
        found = fit_program(self._task, self._train_length, positions=self._positions)
        if isinstance(found, NotFitted):
            return self._say("unknown", "none", found.reason, witness=found.witness)
        shape = measure(found.program)
        reason = f"A {shape.fragment} program of depth {shape.depth} fits the examples. "
        reason += found.evidence
        if self._at_marker and shape.tests_current_letter and not self._positions:
            reason += (
                " But it tests the last letter, which an end marker cannot see without positions: "
                "try `--read-at last`."
            )
            return self._say("unknown", "none", reason, program=str(found.program))
        reason += _LOOKS_BACK * (
            self._at_marker and bool(shape.tests_current_letter or shape.needs)
        )
        return self._say("generalizes", "program", reason, [_FITTED], program=str(found.program))

    def _decided(self, labelling: Labelling) -> Verdict:
        match decide(labelling, reads_last_letter=not self._at_marker, positions=self._positions):
            case Inside(program, checked_on, valid_at_marker):
                evidence = f"It matched the DFA on {checked_on}."
                return self._by_program(program, evidence, valid_at_marker=valid_at_marker)
            case Outside(witness) if self._positions:
                reason = f"{self._no_program}, by an unrefereed argument of our own."
                return self._fails("outside-crasp", reason, witness.explain(labelling), _UNREFEREED)
            case Outside(witness):
                reason = f"{self._no_program}, by the decision procedure of Yang et al. (2026)."
                return self._fails("outside-crasp", reason, witness.explain(labelling))
            case Undecided(searched):
                return self._unknown(f"Not decided: {searched}.")
            case other:
                assert_never(other)

    def _on_raspl(self, function: Function, source: str | None = None) -> Verdict:
        task, graph = self._task, trace(function)
        compared = compare(graph, task, self._train_length)
        if isinstance(compared, Difference):
            if not isinstance(task, PythonTask):
                raise AssertionError(f"bug in lengthgen: the program of {task.name}: {compared}")
            reason = "The RASP-L program does not compute the task."
            return self._say("unknown", "none", reason, witness=_explain(compared))

        faults, without_means = examine(graph, token_codes(task).tolist())
        errors = [str(fault.error) for fault in faults if fault.severity == "error"]
        if without_means and not compared.holds_for(without_means):
            message = "the answer depends on a mean of positions or widths, which is division"
            errors.append(str(next(iter(without_means.substitutes)).place.error(message)))
        if errors:
            reason = "The program computes the task, but it is not RASP-L."
            return self._say("unknown", "none", reason, witness="\n".join(errors))
        reason = (
            f"A RASP-L program of {graph.size()} operations and depth "
            f"{graph.depth()} computes it. It matched the task on {compared.checked_on}."
        )
        if not self._positions:
            return self._unknown(f"{reason} But RASP-L speaks of `learned` positions only.")
        bends = tuple(
            f"In line {span.line} of the program, {fault.error.message}."
            if (span := fault.error.span)
            else fault.error.message
            for fault in faults
        )
        source = source or task.spec.text
        source = source or _source_of(function, whole_file=not isinstance(task, PythonTask))
        return self._say(
            "generalizes", "raspl", reason, [_CONJECTURE], program=source, warnings=bends
        )

    def _by_program(self, program: Program, evidence: str, *, valid_at_marker: bool) -> Verdict:
        shape = measure(program)
        reason = f"A {shape.fragment} program of depth {shape.depth} computes it. {evidence}"
        reason += _LOOKS_BACK * (self._at_marker and not valid_at_marker)
        return self._say("generalizes", "program", reason, program=str(program))

    def _fails(self, basis: Basis, reason: str, witness: str, *assumed: str) -> Verdict:
        assumed += (_MEMBERS_ONLY,) * self._task.members_only
        return self._say("fails", basis, reason, assumed, witness=witness)

    def _unknown(self, reason: str) -> Verdict:
        return self._say("unknown", "none", reason)

    def _say(
        self,
        prediction: Prediction,
        basis: Basis,
        reason: str,
        assumed: Sequence[str] = (),
        **evidence: Any,
    ) -> Verdict:
        task = self._task
        return Verdict(
            task=task.name,
            pe=self._pe,
            format=str(task.spec.format),
            read_at=task.spec.read_at,
            description=task.description,
            prediction=prediction,
            basis=basis,
            reason=reason,
            assumptions=() if prediction == "unknown" else (*task.assumptions, *assumed),
            **evidence,
        )


def _explain(difference: Difference) -> str:
    prompt, answer, generated = (
        elided(" ".join(tokens), 400)
        for tokens in (difference.prompt, difference.answer, difference.generated)
    )
    opening = "A shortest prompt" if difference.is_shortest else "The shortest prompt found"
    return (
        f"{opening} on which they differ is `{prompt}`: the task answers `{answer}`, and the "
        f"program writes `{generated}`. If that prompt is not part of the task, make `answer` "
        "return None for it."
    )


def _source_of(function: Function, *, whole_file: bool) -> str:
    try:
        return inspect.getsource((whole_file and inspect.getmodule(function)) or function)
    except (OSError, TypeError):
        return f"# The source of {getattr(function, '__name__', 'the program')} is not available.\n"
