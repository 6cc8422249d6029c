"""A training step beside the same step of Hugging Face's GPT-2, in CPU seconds on one thread."""

import sys

import torch
from arithmetic import matrix_rate, operations, seconds
from stock_gpt2 import like_the_paper, our_step, stock_step

from lengthgen.task.resolve import resolve

TARGET = 3
SHAPES = {"binary_majority": (1, 1, 16), "copy_unique": (2, 1, 64), "sort": (1, 2, 256)}
ROUNDS, OUR_STEPS = 5, 100
"""A hundred steps are drawn at once, so they include their share of the sampling."""


def main() -> int:
    torch.set_num_threads(1)
    peak, missed = matrix_rate(), False
    print(f"float32 matrix products reach {peak / 1e9:.0f} GFLOP/s on one thread")
    for name, shape in SHAPES.items():
        task = resolve(name)
        settings = like_the_paper(task, shape)
        ours, stock = our_step(task, settings), stock_step(task, settings)
        ours(), stock()
        mine = theirs = 0.0
        for _ in range(ROUNDS):  # in turns, so that a machine whose speed drifts treats them alike
            mine += seconds(ours, OUR_STEPS // ROUNDS) / ROUNDS
            theirs += seconds(stock, 20 if shape[2] < 64 else 4) / ROUNDS
        share = operations(our_step(task, settings), OUR_STEPS) / mine / peak
        missed |= theirs < TARGET * mine
        print(
            f"{name + ' ' + str(shape):<30}{mine * 1000:7.1f} ms against {theirs * 1000:6.1f} ms  "
            f"{theirs / mine:4.1f}x, target {TARGET}x  {share:4.0%} of that rate  "
            f"{'ok' if theirs >= TARGET * mine else 'MISSED'}"
        )
    return missed


if __name__ == "__main__":
    sys.exit(main())
