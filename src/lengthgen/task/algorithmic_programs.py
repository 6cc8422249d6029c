"""Next-token programs for the algorithmic tasks. Each reads `prompt <sep> answer`."""

from collections.abc import Sequence

from lengthgen.core.vocabulary import EOS, SEP
from lengthgen.crasp import (
    Builder,
    Expression,
    Program,
    any_of,
    count,
    maximum,
    position_mod,
    where,
)
from lengthgen.crasp.expression import weighted_sum


def majority(letters: Sequence[str]) -> Program:
    builder = Builder([*letters, SEP])
    separator = builder.letter(SEP)
    most = builder.rule("Most", maximum(*(count(builder.letter(each)) for each in letters)))
    for letter in letters:
        builder.next(letter, separator & (count(builder.letter(letter)) == most))
    builder.next(EOS, (count(separator) > 0) & ~separator)
    return builder.build()


def interleaved_majority(strands: int) -> Program:
    builder = Builder(["0", "1", SEP])
    in_prompt = builder.rule("Prompt", count(builder.letter(SEP)) == 0)
    written = builder.rule("Written", count(~in_prompt) - 1, comment="answer bits so far")
    leads = []
    for strand in range(strands):
        here = builder.rule(f"Strand{strand}", in_prompt & position_mod(strands, strand))
        ones, zeros = (count(here & builder.letter(bit)) for bit in "10")
        leads.append(builder.rule(f"Lead{strand}", ones - zeros))
    builder.next("0", any_of((written == n) & (lead < 0) for n, lead in enumerate(leads)))
    builder.next("1", any_of((written == n) & (lead > 0) for n, lead in enumerate(leads)))
    builder.next(EOS, written == strands)
    return builder.build()


def sort(numbers: Sequence[str]) -> Program:
    """The least number of the prompt that is above the current token."""
    builder = Builder([*numbers, SEP])
    below = builder.letter(SEP)
    found: list[Expression] = []
    for number in numbers:
        letter = builder.letter(number)
        candidate = below & (count(letter) > 0)
        builder.next(number, candidate & ~found[0] if found else candidate)
        comment = (
            None if found else "a number up to this one is present and above the current token"
        )
        found = [builder.rule(f"Found{number}", any_of([*found, candidate]), comment=comment)]
        below = builder.rule(f"UpTo{number}", below | letter)
    builder.next(EOS, ~found[0])
    return builder.build(prune=True)


def induction(alphabet: Sequence[str], copied: Sequence[str], stride: int) -> Program:
    """The token that stood `stride` places after the current one, in the prompt.

    A rule for each pair of tokens would do. Comparing tokens by binary codes needs far fewer.
    """
    builder = Builder([*alphabet, SEP])
    in_prompt = builder.rule("Prompt", count(builder.letter(SEP)) == 0)
    bits, bits_before = [], []
    for place in range(len(alphabet).bit_length()):
        having_it = (token for code, token in enumerate(alphabet, start=1) if code >> place & 1)
        comment = None if place else f"tokens have codes from 1 up; {SEP} and the start have 0"
        bit = builder.rule(f"Bit{place}", any_of(map(builder.letter, having_it)), comment=comment)
        bits.append(bit)
        bits_before.append(builder.rule(f"Before{place}", count(bit, back=stride) == 1))
    current = builder.rule("Code", _from_bits([where(bit, 1, 0) for bit in bits]))
    for token in [*copied, SEP]:
        there = builder.letter(token) if token == SEP else builder.letter(token) & in_prompt
        code_before = _from_bits([count(there & bit) for bit in bits_before])
        builder.next(EOS if token == SEP else token, (count(there) > 0) & (code_before == current))
    return builder.build()


def _from_bits(bits: Sequence[Expression]) -> Expression:
    return weighted_sum((2**place, bit) for place, bit in enumerate(bits))
