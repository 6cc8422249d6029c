"""Whether two programs or automata agree: a proof, a witness, or what was searched in vain."""

from lengthgen.verification.outcome import Outcome, Runs, spell_out
from lengthgen.verification.portfolio import compare

__all__ = ["Outcome", "Runs", "compare", "spell_out"]
