"""RASP-L (Zhou et al., 2024): `from lengthgen.raspl import *` stands in for `np_rasp`.

On arrays a program simply runs. `lengthgen.run` and `lengthgen.check` trace the same function into
a graph, which is what gets checked, batched and stepped.

>>> from lengthgen.raspl import *
>>> x = np.array([3, 1, 3, 5, 1])
>>> induct(x, x, offset=1)
array([0, 0, 1, 0, 3])
"""

import numpy as np

from lengthgen.raspl.core import (
    Seq,
    aggr,
    aggr_max,
    aggr_mean,
    full,
    indices,
    kqv,
    sel_width,
    select,
    seq_map,
    tok_map,
    where,
)
from lengthgen.raspl.library import (
    argmax,
    argmin,
    binary_mode,
    cumsum,
    equals,
    first_true,
    firsts,
    geq,
    gt,
    has_seen,
    index_select,
    induct,
    induct_kqv,
    induct_prev,
    lasts,
    leq,
    lt,
    mask,
    maximum,
    minimum,
    mode,
    num_prev,
    shift_right,
)

BOS, EOS, SEP = -1, -2, -3
"""The numbers by which a task's program sees `<bos>`, `<eos>` and `<sep>`."""

__all__ = [
    "BOS",
    "EOS",
    "SEP",
    "Seq",
    "aggr",
    "aggr_max",
    "aggr_mean",
    "argmax",
    "argmin",
    "binary_mode",
    "cumsum",
    "equals",
    "first_true",
    "firsts",
    "full",
    "geq",
    "gt",
    "has_seen",
    "index_select",
    "indices",
    "induct",
    "induct_kqv",
    "induct_prev",
    "kqv",
    "lasts",
    "leq",
    "lt",
    "mask",
    "maximum",
    "minimum",
    "mode",
    "np",
    "num_prev",
    "sel_width",
    "select",
    "seq_map",
    "shift_right",
    "tok_map",
    "where",
]
