"""From rows of text to tokens, and to the kind of task that their answers make."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from lengthgen.core.data_options import Tokens
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.sources.examples import labels, slips
from lengthgen.task.sources.examples.cutting import encoded, vocabulary_of, words_of
from lengthgen.task.sources.examples.printed_lists import are_lists, unpacked
from lengthgen.task.sources.examples.rows import ACCEPTS, Rows
from lengthgen.task.sources.examples.sequences import Sequences

Kind: TypeAlias = Literal["language", "classes", "sequences"]


class Tokenized(NamedTuple):
    kind: Kind
    prompts: Sequences
    answers: Sequences


def tokenized(rows: Rows, alphabet: Sequence[str] | None, options: DataSpec) -> Tokenized:
    if not rows:
        raise LengthgenError("there are no examples")
    _unpack_lists(rows, alphabet or (), options)
    if alphabet:
        letters = Vocabulary(alphabet)
    else:
        letters = vocabulary_of(rows, rows.prompts, options.tokens)
    if not len(letters):
        raise LengthgenError("the examples have no letters", "name some with `--alphabet`")
    prompts = encoded(rows, rows.prompts.cells, letters)
    if not (alphabet or options.tokens or rows.prompts.has_lists):
        slips.refuse_lookalikes(rows, rows.prompts, prompts)
        slips.refuse_notes(rows, prompts)
        slips.refuse_uncut_words(rows, prompts, "--tokens")

    labels.spell_numbers_alike(rows)
    cells, distinct = rows.answers.cells, set(rows.answers.cells)
    if options.answer_tokens is None and labels.is_language(distinct, rows.labelled):
        verdicts = {cell: ACCEPT if ACCEPTS[cell.lower()] else REJECT for cell in distinct}
        answers = encoded(rows, [verdicts[cell] for cell in cells], Vocabulary([REJECT, ACCEPT]))
        return Tokenized("language", prompts, answers)

    rule = options.answer_tokens or options.tokens
    if options.answer_tokens is None and _are_words(rows, distinct, prompts, rule):
        vocabulary = words_of(rows, rows.answers)
    else:
        vocabulary = vocabulary_of(rows, rows.answers, rule)
    answers = encoded(rows, rows.answers.cells, vocabulary)
    if not (rule or rows.answers.has_lists):
        slips.refuse_lookalikes(rows, rows.answers, answers)
        slips.refuse_uncut_words(rows, answers, "--answer-tokens")
    if (answers.sizes != 1).any():
        return Tokenized("sequences", prompts, answers)
    classes = {*vocabulary.tokens} - {*letters.tokens, *rows.answers.listed_alone}
    labels.require_distinct_classes(rows, classes)
    return Tokenized("classes", prompts, answers)


def _unpack_lists(rows: Rows, alphabet: Sequence[str], options: DataSpec) -> None:
    could_be = set(alphabet).isdisjoint("[(,")
    if options.tokens == "list" or (
        could_be and not options.tokens and are_lists(rows, rows.prompts)
    ):
        rows.prompts = unpacked(rows, rows.prompts)
    rule, expected = options.answer_tokens or options.tokens, rows.prompts.has_lists
    if rule == "list" or (
        could_be and not rule and are_lists(rows, rows.answers, expected=expected)
    ):
        rows.answers = unpacked(rows, rows.answers)


def _are_words(rows: Rows, answers: set[str], prompts: Sequences, rule: Tokens | None) -> bool:
    """Whether an answer without spaces is one token."""
    letters, sizes = prompts.vocabulary, prompts.sizes
    if any(len(letter) > 1 for letter in letters.tokens):
        return rule != "characters"
    if sizes.max() > sizes.min() and list(map(len, rows.answers.cells)) == sizes.tolist():
        return False  # a character for each of the prompt's, which is no coincidence
    return rows.labelled or labels.are_class_names(answers, letters)
