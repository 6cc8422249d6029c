"""What the commands that compare, bound and learn programs return."""

from typing import Literal, TypeAlias

from lengthgen.results.record import Record

Fragment: TypeAlias = Literal["C-RASP+", "depth 1", "general", "regular", "transformer"]


Runs: TypeAlias = tuple[tuple[str, int], ...]
"""`(("a", 3), ("b", 1))` is `aaab`, and `()` is the empty word."""
Answer: TypeAlias = bool | int | tuple[str, ...]
"""What one side says of a word: whether it accepts, its count, or the tokens that may follow."""
Method: TypeAlias = Literal[
    "normal-form",
    "short-words",
    "sampling",
    "automaton",
    "presburger",
    "blocks",
    "invariant",
    "horn",
    "none",
]


class Bound(Record):
    """The answer of `bound`. The measures are those of the first side."""

    fragment: Fragment
    bound: int | None
    """None if no bound is computable, or if it has more than some 3,900 digits."""
    at_most: str | None
    """The bound as short text, rounded up, however large it is."""
    computable: bool
    reason: str
    source: str
    """Whose result this is."""
    against: str
    size: int | None = None
    depth: int | None = None
    precision: int | None = None
    girth: int | None = None
    needs: tuple[str, ...] = ()


Sameness: TypeAlias = Literal["equivalent", "different", "unknown"]
Relation = Literal["equal", "subset", "superset", "empty"]


class Equivalence(Record):
    """The answer of `equiv`. For any relation, `equivalent` says that it holds."""

    verdict: Sameness
    method: Method
    witness: Runs | None
    """As runs of equal letters; the empty word has none."""
    length: int | None
    shortest: bool | None
    """Whether it is proved that no witness is shorter."""
    answers: tuple[Answer, ...] | None
    """What each side says of the witness."""
    agree_below: int | None
    """Without a proof: no witness has fewer letters than this."""
    searched: tuple[str, ...]
    reason: str
    relation: Relation
    sides: tuple[str, ...]
    alphabet: tuple[str, ...]


class Learned(Record):
    """What `learn` found. Sizes are those of `check` for C-RASP, lines for RASP-L, or states."""

    program: str | None
    """Source text, or None if no program was found."""
    minimal: bool
    """Whether it was proved that no smaller program would do."""
    kind: Literal["language", "rasp-l", "machine"] = "language"
    size: int | None
    size_at_least: int
    """All smaller sizes were ruled out."""
    exceptions: int = 0
    """Examples that the program fits only by spelling them out."""
    length: int | None = None
    """For a target, the least training length at which the ideal learner identifies it."""
    length_at_least: int | None = None
    rival: str | None = None
    """Another program that fits: all the examples, or a target's words below the length."""
    witness: tuple[str, ...] | None = None
    """A word on which the rival differs. For a model: on which the fit and the task do."""
    summary: str
    faithfulness: float | None = None
    """For a model, the share of held-out inputs to which the fit gives the model's answer."""
    against_task: Sameness | None = None
    model_is_wrong: bool | None = None
    """On the witness."""
