"""The constructions behind the length bounds of Yang et al. (arXiv:2603.02238)."""

from lengthgen.constructions.equations import Diophantine, diophantine
from lengthgen.constructions.small_witness import shrink_witness, small_witness
from lengthgen.constructions.temporal import Formula, evaluate, letter, past, truth
from lengthgen.constructions.tight import TightPair, tight_pair
from lengthgen.constructions.translation import from_temporal, to_temporal

__all__ = [
    "Diophantine",
    "Formula",
    "TightPair",
    "diophantine",
    "evaluate",
    "from_temporal",
    "letter",
    "past",
    "shrink_witness",
    "small_witness",
    "tight_pair",
    "to_temporal",
    "truth",
]
