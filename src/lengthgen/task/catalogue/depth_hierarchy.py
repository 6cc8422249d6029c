"""The languages L_k of Yang, Cadilhac and Chiang (2025): k alternating blocks, `a`s first.

Recognizing L_k takes C-RASP depth exactly k, and predicting its next tokens depth exactly k - 2.
"""

from functools import partial

from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core.options import ReadAt
from lengthgen.crasp import parse
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.formats.labels import language_entry
from lengthgen.task.formats.regular import RegularLanguage

MOST_BLOCKS = 12


class AlternatingBlocks(RegularLanguage):
    def __init__(self, blocks: int) -> None:
        self._letters = ("ab" * blocks)[:blocks]
        pattern = "".join(f"{letter}+" for letter in self._letters)
        super().__init__(
            regex_to_dfa(pattern, "ab"), f"`{pattern}`, L_{blocks} of the depth hierarchy"
        )

    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim:
        if format == "recognition":
            rules = self._recognizer()
        elif format == "next":
            rules = self._predictor(read_at)
        else:
            return super().claim(format, read_at, positions=positions)
        return Solved(parse("\n".join(["ALPHABET: a b", *rules, ""])))

    def _recognizer(self) -> list[str]:
        """More blocks, or as many with `b` first, would contain the other alternation too."""
        ours, other = self._letters, "b" + self._letters[:-1]
        return [*_subsequence(ours), *_subsequence(other), f"Out = Has_{ours} & !Has_{other}"]

    def _predictor(self, read_at: ReadAt) -> list[str]:
        """A member's prefix starts with `a`, which saves a level. The current letter saves one."""
        last = self._letters[-1]
        if read_at == "last":
            counted, tests = self._letters[1:-1], [last]
        else:
            counted, tests = self._letters[1:] or "a", []
        if counted:
            tests.append(f"Has_{counted}")
        b_may_follow = ["#a > 0"] if read_at == "end" else []
        if last == "a":
            b_may_follow.append("!InLastBlock")
        return [
            *_subsequence(counted),
            f"InLastBlock = {' & '.join(tests)}",
            f"NEXT a = {'true' if last == 'a' else '!InLastBlock'}",
            f"NEXT b = {' & '.join(b_may_follow) or 'true'}",
            'NEXT "<eos>" = InLastBlock',
        ]


def _subsequence(letters: str) -> list[str]:
    """A rule for each prefix of `letters`: whether the word so far has it as a subsequence."""
    rules = []
    for size, letter in enumerate(letters):
        counted = f"({letter} & Has_{letters[:size]})" if size else letter
        rules.append(f"Has_{letters[: size + 1]} = #{counted} > 0")
    return rules


ENTRIES: Entries = {
    f"l_{blocks}": language_entry(partial(AlternatingBlocks, blocks), AlternatingBlocks.formats)
    for blocks in range(1, MOST_BLOCKS + 1)
}
