"""Position schemes that express no more than learned positions do. Only a no carries over."""

from dataclasses import replace

from lengthgen.verdicts.judge import Evidence, Question, judge, not_covered, rule
from lengthgen.verdicts.model_class import model_class

_AT_FIXED_PRECISION = (
    "This is the verdict for `learned` positions. It carries over if the model computes at a fixed "
    "precision, where `{}` stays within C-RASP[periodic, local] (Yang, Cadilhac and Chiang, 2025, "
    "Appendix F, which gives no full proof)."
)


@rule(object, lambda model: model.is_transformer and model.positions == "linear biases")
def linear_biases(claim: object, question: Question) -> Evidence:
    return carried_over(question) or not_covered(question.model)


def carried_over(question: Question) -> Evidence | None:
    learned = question._replace(model=model_class("learned", packed=question.model.packed))
    found = judge(question.task.claim(positions=True), learned)
    if found.prediction != "fails":
        return None
    assumed = _AT_FIXED_PRECISION.format(question.model.pe)
    return replace(found, assumptions=(*found.assumptions, assumed))
