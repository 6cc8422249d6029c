import numpy as np
from hypothesis import strategies as st

from lengthgen.automata.dfa import Dfa
from lengthgen.core.vocabulary import Vocabulary

regexes = st.recursive(
    st.sampled_from(["a", "b", "c", "ab", "[ab]", "[^a]", ".", "[b-c]", "()"]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map(lambda pair: "(?:{}|{})".format(*pair)),
        st.tuples(inner, st.sampled_from(["*", "+", "?", "{0}", "{2}", "{1,2}", "{2,}", "*?"])).map(
            lambda pair: "({}){}".format(*pair)
        ),
    ),
    max_leaves=6,
)


def random_table(rng, letters, most_states):
    """Many edges lead to a last, absorbing state; without that, nearly none is in C-RASP."""
    states = int(rng.integers(1, most_states + 1))
    table = np.where(
        rng.random((states, letters)) < 0.3, states, rng.integers(states, size=(states, letters))
    )
    return [*table.tolist(), [states] * letters]


def random_dfa(seed, most_states=6):
    rng = np.random.default_rng(seed)
    letters = "abc"[: rng.integers(2, 4)]
    table = random_table(rng, len(letters), most_states)
    return Dfa(Vocabulary(letters), table, (rng.random(len(table)) < 0.4).tolist())
