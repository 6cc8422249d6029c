"""`learn` takes every file of two classes that `predict` fits a program to."""

from support.samples import ROOT

import lengthgen
from lengthgen.crasp import parse


def test_two_named_classes_give_the_program_that_predict_finds():
    votes = ROOT / "examples" / "votes.csv"
    learned, verdict = lengthgen.learn(votes, timeout=60), lengthgen.predict(votes)
    assert lengthgen.equiv(parse(learned.program), parse(verdict.program)).verdict == "equivalent"
    remark = verdict.reason[verdict.reason.index("`Out` holds where the label is") :]
    assert remark in learned.summary
