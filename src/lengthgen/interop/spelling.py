"""A task's symbols in the tokens of somebody else's tokenizer."""

from collections.abc import Sequence
from functools import cache

from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import shorten
from lengthgen.interop.pretrained import Pretrained

_ANCHOR = "Output"
"""Many tokenizers treat the start of a text specially, so pieces are read after this word."""


class Spelling:
    """Each piece of a text is tokenized alone, so no token can span two of them."""

    def __init__(self, model: Pretrained) -> None:
        self._name, self._tokenizer = model.name, model.tokenizer
        self._known = model.settings.get_text_config().vocab_size
        self._special = frozenset(model.tokenizer.all_special_ids)
        self._anchor = self.whole(_ANCHOR)
        if (found := self._decoded(self._anchor)) != _ANCHOR:
            raise self._refusal(_ANCHOR, f"it reads back as {shorten(found)!r}")
        self.piece = cache(self._piece)

    def whole(self, text: str) -> list[int]:
        """The tokens that the tokenizer would choose, left to itself."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        try:
            return list(self._tokenizer.encode(text, **options))
        except Exception as error:  # the tokenizers library raises nothing narrower
            raise self._refusal(text, f"it says: {shorten(str(error), 200)}") from None

    def start(self) -> list[int]:
        """The special tokens that the tokenizer puts before a text."""
        marked = self._tokenizer.encode(_ANCHOR)
        return list(marked[: marked.index(self._anchor[0])])

    def tokens(self, pieces: Sequence[str]) -> list[int]:
        """Of a text in pieces, checked to read back as that text."""
        first, *others = pieces
        tokens = self.whole(first) + [token for each in others for token in self.piece(each)]
        if (found := self._decoded(tokens)) != "".join(pieces):
            raise self._refusal("".join(pieces), f"it reads back as {shorten(found)!r}")
        return tokens

    def text(self, tokens: Sequence[int]) -> str:
        """What these tokens add to a text."""
        return self._decoded([*self._anchor, *tokens]).removeprefix(_ANCHOR)

    def _piece(self, text: str) -> list[int]:
        together, size = self.whole(_ANCHOR + text), len(self._anchor)
        tokens = together[size:] if together[:size] == self._anchor else self.whole(text)
        if (found := self.text(tokens)) != text:
            raise self._refusal(text, f"it reads back as {shorten(found)!r}")
        if self._special.intersection(tokens):
            raise self._refusal(text, "it takes a special token")
        if max(tokens) >= self._known:
            raise LengthgenError(
                f"the tokenizer of `{self._name}` gives token {max(tokens):,}, and the model has "
                f"only {self._known:,}",
                "save the model with its own tokenizer",
            )
        return tokens

    def _decoded(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _refusal(self, text: str, fault: str) -> LengthgenError:
        return LengthgenError(
            f"the tokenizer of `{self._name}` cannot spell {shorten(text)!r}: {fault}",
            "rename the task's symbols, or give `eval` a function that prompts the model its way",
        )
