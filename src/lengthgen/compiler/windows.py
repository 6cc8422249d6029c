"""C-RASP's look-back in a circuit: heads that favour a band of distances, then a threshold."""

from lengthgen.compiler.circuit import Circuit, require_units
from lengthgen.compiler.counts import Counts
from lengthgen.compiler.linear import Linear, total
from lengthgen.compiler.rounding import ONCE, PER_SUMMAND
from lengthgen.model.config import Band

BAND_LOGIT = 32
"""Under log scaling, a key in the band then outweighs one outside it by n^32."""
_MAX_SEPARATE_HEADS = 4


class Windows:
    def __init__(self, circuit: Circuit, counts: Counts) -> None:
        self._circuit = circuit
        self._counts = counts
        self._delayed: dict[tuple[Linear, int], Linear] = {}
        self._on_start: dict[int, Linear] = {}

    def count(self, name: str, holds: Linear, near: int, far: int) -> Linear:
        """How often a truth value held from `near` to `far` places back, as a whole number."""
        if far - near < _MAX_SEPARATE_HEADS:
            return total(self._delay(name, holds, back) for back in range(near, far + 1))
        return self._recent(name, self._delay(name, holds, near), far - near + 1)

    def _delay(self, name: str, holds: Linear, back: int) -> Linear:
        """Before the word is `back` long the band is empty, and attention is uniform. The start
        token then gets at least 1/back of it, which is made to veto the result."""
        if not (back and holds):
            return holds
        if (holds, back) not in self._delayed:
            circuit, band = self._circuit, Band(back, back, BAND_LOGIT)
            if back not in self._on_start:
                self._on_start[back] = circuit.attend(
                    f"start seen {back} back", circuit.start, ONCE, band=band
                )
            seen = circuit.attend(f"{name} seen {back} back", holds, ONCE, band=band)
            circuit.demands.append(64 * ONCE + 4 * PER_SUMMAND)
            circuit.demands.append(2.0 * back * ONCE)  # the veto must cancel at the start token
            test = seen - 0.5 * circuit.one - back * self._on_start[back]
            self._delayed[holds, back] = circuit.steps(f"{name} {back} back", [(test, 1)])
        return self._delayed[holds, back]

    def _recent(self, name: str, holds: Linear, width: int) -> Linear:
        """A head averages the last `width` tokens, or all n at first. Thresholds read the count
        off that mean, and write it in binary."""
        require_units(width)
        circuit = self._circuit
        shortfall = [(width * self._counts.unit - circuit.one, 1)]
        one_hit = circuit.one + circuit.ramps(f"{width}/n above 1", shortfall, width * ONCE)
        band = Band(0, width - 1, BAND_LOGIT)
        mean = circuit.attend(f"mean of {name} over {width}", holds, ONCE, band=band)
        circuit.demands.append(width * (64 * ONCE + 4 * PER_SUMMAND))
        bits = []
        for place in (2**bit for bit in range(width.bit_length())):
            flips = [
                (width * mean - (hits - 0.5) * one_hit, 1 if hits & place else -1)
                for hits in range(place, width + 1, place)
            ]
            bits.append(place * circuit.steps(f"{place}s of {name} over {width}", flips))
        return total(bits)
