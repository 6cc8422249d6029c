"""Whether two programs or automata agree: a proof, a witness, or what was searched in vain."""

from lengthgen.verification.outcome import Outcome, length_of, spell_out
from lengthgen.verification.portfolio import compare

__all__ = ["Outcome", "compare", "length_of", "spell_out"]
