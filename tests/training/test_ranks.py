import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file
from support.samples import TINY, written

import lengthgen
from lengthgen.task.layout import Batch
from lengthgen.training import loop as trainer
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.distributed import Ranks

pytestmark = pytest.mark.long

RUN = TINY | {"pe": "learned", "training": {"batch_size": 7, "positional_penalty": 0.1}}
SCRIPT = f"""
import lengthgen
from lengthgen.cli import main

lengthgen.train("sort", out="two", **{RUN})
flags = "--train-length 6 --steps 5 --examples 9 --training.batch-size 1 --json --out"
assert main(["train", "parity", *flags.split(), "fewer_rows_than_ranks"]) == 0
assert main(["train", "parity", *flags.split(), "two"]) == 2
"""


def test_two_ranks_resume_a_run_and_match_one(monkeypatch):
    def interrupt(run):
        if run.step > 3:
            raise KeyboardInterrupt

    one = lengthgen.train("sort", out="one", **RUN)
    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(trainer, "_MAX_SHARE_SPENT_SAVING", float("inf"))
    with pytest.raises(KeyboardInterrupt):
        lengthgen.train("sort", out="two", on_progress=interrupt, **RUN)

    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [*launcher, *meeting, written("script.py", SCRIPT)]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    assert len(list(map(json.loads, ended.stdout.splitlines()))) == 3
    assert ended.stderr.count("holds a run with other settings") == 1

    two = lengthgen.train("sort", out="two", **RUN)
    assert (two.run.ranks, two.scores) == (2, one.scores)
    for name, expected in load_file("one/model.safetensors").items():
        if not name.endswith("key.bias"):  # softmax ignores it, so its gradient is rounding alone
            np.testing.assert_allclose(
                load_file("two/model.safetensors")[name], expected, atol=2e-4
            )


@pytest.mark.parametrize("count", [2, 3, 8])
def test_every_row_goes_to_one_rank_and_the_shares_are_even(count):
    rows = np.split(np.arange(11), [1, 5])
    groups = [ShiftedBatch(Batch(each[:, None], each[:, None]), each) for each in rows]
    shares = [
        [row for group in Ranks(own, count).share_of(groups) for row in group.offsets]
        for own in range(count)
    ]
    assert sorted(row for share in shares for row in share) == list(range(11))
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
