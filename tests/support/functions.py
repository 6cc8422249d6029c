"""Tasks as people write them: plain functions, with no program. Each has its two right verdicts."""

from itertools import accumulate, groupby, permutations

from lengthgen import CustomTask

YES, NO, UNKNOWN = "generalizes", "fails", "unknown"
TASKS = {}


def uniform(letters):
    letters = list(letters)
    return lambda n, rng: [letters[each] for each in rng.integers(len(letters), size=n)]


def task(none, learned, letters, more=(), sample=None, **options):
    def register(function):
        kind = "labels" if options.pop("labels", False) else "answer"
        tokens = list(dict.fromkeys([*letters, *more]))
        drawn = sample or uniform(letters)
        made = CustomTask(tokens=tokens, sample=drawn, **{kind: function}, **options)
        TASKS[function.__name__] = made, none, learned
        return function

    return register


@task(NO, NO, range(5))
def sum_mod_5(word):
    return [sum(word) % 5]


@task(NO, NO, [-1, 0, 1], range(5))
def cycle(word):
    return [sum(word) % 5]


@task(NO, YES, [1, 4], range(3))
def length_mod_3_in_disguise(word):
    return [sum(word) % 6 % 3]


def product_of(word, size):
    moves = {"s": (1, 0, *range(2, size)), "c": (*range(1, size), 0)}
    order = "01234"[:size]
    for letter in word:
        order = "".join(order[place] for place in moves[letter])
    return [order]


@task(NO, NO, "sc", map("".join, permutations("012")))
def s3(word):
    return product_of(word, 3)


@task(NO, NO, "sc", map("".join, permutations("01234")))
def s5(word):
    return product_of(word, 5)


@task(NO, NO, "01i")
def last_write(word):
    return [next((each for each in reversed(word) if each != "i"), "0")]


def changing_writes(n, rng):
    writes = rng.random(n) < 0.4
    return [str(total % 2) if w else "i" for w, total in zip(writes, writes.cumsum(), strict=True)]


@task(YES, YES, "01i", sample=changing_writes)
def last_write_that_changes(word):
    return last_write(word)


@task(NO, NO, [-1, 1], range(4))
def clamped_counter(word):
    return [[*accumulate(word, lambda at, move: min(3, max(0, at + move)), initial=0)][-1]]


def bounded_walk(n, rng):
    moves = []
    for draw in rng.random(n):
        at = sum(moves)
        moves.append(1 if at == 0 or (at < 3 and draw < 0.5) else -1)
    return moves


@task(YES, YES, [-1, 1], range(4), sample=bounded_walk)
def promised_walk(word):
    return [sum(word)]


@task(NO, YES, [0, 1], range(4))
def binary_mod_4(word):
    return [int("".join(map(str, word)), 2) % 4]


@task(NO, NO, [0, 1], range(3))
def binary_mod_3(word):
    return [int("".join(map(str, word)), 2) % 3]


@task(YES, YES, "ab", [0, 1], labels=True)
def first_is_current(word):
    return [int(each == word[0]) for each in word]


@task(NO, YES, "ab", [0, 1])
def first_is_last(word):
    return [int(word[0] == word[-1])]


PAIRS = ["00", "01", "10", "11"]


@task(NO, NO, PAIRS, "01", labels=True)
def sum_bits(word):
    bits, carry = [], 0
    for pair in word:
        carry, bit = divmod(carry + pair.count("1"), 2)
        bits.append(str(bit))
    return bits


def fed_back(letters, outputs):
    def sample(n, rng):
        word = uniform(letters)(n, rng)
        return [token for pair in zip(word, outputs(word), strict=True) for token in pair][:-1]

    return sample


def labelled_at_letters(word, outputs):
    return [token for each in outputs(word[::2]) for token in (each, "-")][: len(word)]


@task(NO, YES, [*PAIRS, "0", "1"], "-", fed_back(PAIRS, sum_bits), labels=True)
def sum_bits_fed_back(word):
    return labelled_at_letters(word, sum_bits)


def parities(word):
    return ["eo"[total % 2] for total in accumulate(each == "1" for each in word)]


@task(NO, YES, "01eo", "-", fed_back("01", parities), labels=True)
def parity_fed_back(word):
    return labelled_at_letters(word, parities)


def changes(word):
    return [now if bit == "1" else "=" for bit, now in zip(word, parities(word), strict=True)]


@task(YES, YES, "01eo=", "-", fed_back("01", changes), labels=True)
def changes_fed_back(word):
    return labelled_at_letters(word, changes)


def stores(n, rng):
    word = [token for _ in range(n) for token in ("xy"[rng.integers(2)], "01"[rng.integers(2)])]
    return [*word, "?", word[2 * rng.integers(n)]]


@task(NO, NO, "xy01?", sample=stores)
def last_value(word):
    return [dict(zip(word[:-2:2], word[1:-2:2], strict=True))[word[-1]]]


@task(YES, YES, "xy01?", sample=stores)
def first_value(word):
    return [word[word.index(word[-1]) + 1]]


def brackets(depth):
    def sample(n, rng):
        word, stack = [], []
        for draw, kind in zip(rng.random(n), rng.integers(2, size=n), strict=True):
            if stack and (draw < 0.5 or len(stack) == depth):
                word.append(stack.pop())
            else:
                word.append("(["[kind])
                stack.append(")]"[kind])
        return word

    return sample


def closers(word, depth=None):
    stack = []
    for each in word:
        if each in "([":
            stack.append(")]"["([".index(each)])
        elif not stack or stack.pop() != each:
            return None
        if depth and len(stack) > depth:
            return None
    return stack[::-1]


def spoilt(sample):
    def draw(n, rng):
        word = sample(n, rng)
        if rng.random() < 0.5:
            word[rng.integers(len(word))] = word[rng.integers(len(word))]
        return word

    return draw


@task(YES, YES, "()[]", sample=brackets(3))
def shallow_dyck_2(word):
    return closers(word, 3)


@task(NO, NO, "()[]", sample=brackets(None))
def dyck_2_completion(word):
    return closers(word)


def balanced(n, rng):
    word = brackets(None)(n, rng)
    return word + closers(word)


@task(NO, NO, "()[]", [0, 1], spoilt(balanced))
def dyck_2(word):
    return [int(closers(word) == [])]


@task(NO, NO, "abcdefghij")
def reversal(word):
    return word[::-1]


def mirrored(n, rng):
    half = uniform("ab")(n, rng)
    return (half + half[::-1])[n // 2 : n // 2 + n + n % 2]


@task(NO, NO, "ab", [0, 1], spoilt(mirrored))
def palindromes(word):
    return [int(word == word[::-1])]


@task(NO, NO, "abc")
def collapsed_runs(word):
    return [letter for letter, _ in groupby(word)]


@task(YES, YES, [0, 1])
def majority(word):
    return [int(2 * sum(word) > len(word))]


def round_brackets(n, rng):
    return ["()"[each in ")]"] for each in spoilt(balanced)(n, rng)]


@task(YES, YES, "()", [0, 1], round_brackets)
def dyck_1(word):
    return [int(closers(word) == [])]


@task(YES, YES, "abc")
def sorting(word):
    return sorted(word)


@task(NO, NO, "abc", [0, 1])
def majority_and_parity(word):
    return [int(word.count("a") > word.count("b") and word.count("c") % 2 == 0)]


@task(NO, YES, [0, 1], sample=lambda n, rng: rng.integers(2, size=3 * n).tolist())
def interleaved_majorities(word):
    return [int(2 * sum(word[n::3]) > len(word[n::3])) for n in range(3)]


@task(NO, NO, "a", "0123456789")
def length_in_decimal(word):
    return list(str(len(word)))


@task(UNKNOWN, UNKNOWN, "abc", [0, 1])
def a_product_of_counts(word):
    return [int(word.count("c") == word.count("a") * (word.count("b") + 1))]


@task(UNKNOWN, YES, range(64), sample=lambda n, rng: rng.choice(64, n, replace=False).tolist())
def distinct_copy(word):
    return word
