"""Tasks given by a finite automaton, for which it is decided whether a C-RASP program exists."""

from lengthgen.task import claims
from lengthgen.verdicts.judge import Evidence, Question, rule
from lengthgen.verdicts.regular import decided, evidence_from
from lengthgen.verdicts.rules.crasp import covered


@rule(claims.Decidable, covered)
def decidable(claim: claims.Decidable, question: Question) -> Evidence:
    return evidence_from(decided(claim.labelling, question), claim.labelling, question)
