"""Upper bounds on a length, of which some have too many digits to write out."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

MAX_BITS = 13_000
"""Just under the 4,300 digits that Python turns into text, or reads from JSON."""


@dataclass(frozen=True, order=True)
class Length:
    """2 to the power of 2 to the power of ... `top`, with `height` twos."""

    height: int
    top: int

    @staticmethod
    def of(value: int, height: int = 0) -> "Length":
        """The value under so many twos, rounded up if it cannot be written out."""
        while value.bit_length() > MAX_BITS:
            value, height = (value - 1).bit_length(), height + 1
        while height and value < MAX_BITS:
            value, height = 1 << value, height - 1
        return Length(height, value)

    @property
    def exact(self) -> int | None:
        return None if self.height else self.top

    def __str__(self) -> str:
        """Rounded up to three digits if long.

        >>> print(Length.of(1102), Length.of(7**30), Length.of(10**6, height=1))
        1,102 2.26e25 2^1,000,000
        """
        if self.top < 10**15:
            return "2^" * self.height + f"{self.top:,}"
        rounded = f"{Context(3, ROUND_CEILING).create_decimal(self.top):e}".replace("+", "")
        return "2^" * self.height + (f"({rounded})" if self.height else rounded)
