"""A training step beside the same step of Hugging Face's GPT-2, in CPU seconds on one thread."""

import sys
import time

import torch
from stock_gpt2 import Step, like_the_paper, our_step, stock_step
from torch.utils.flop_counter import FlopCounterMode, sdpa_backward_flop_count, sdpa_flop_count

from lengthgen.task.resolve import resolve

TARGET = 3
SHAPES = {"binary_majority": (1, 1, 16), "copy_unique": (2, 1, 64), "sort": (1, 2, 256)}
ROUNDS, OUR_STEPS = 5, 100
"""A hundred steps are drawn at once, so they include their share of the sampling."""

# The counter knows the fused attention of GPUs only. Half of a causal one's scores are skipped.
_CAUSAL_ATTENTION = {
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: lambda *shapes, **_: (
        sdpa_flop_count(*shapes[:3]) // 2
    ),
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward: lambda *shapes, **_: (
        sdpa_backward_flop_count(*shapes[:4]) // 2
    ),
}


def seconds(step: Step, count: int) -> float:
    start = time.process_time()
    for _ in range(count):
        step()
    return (time.process_time() - start) / count


def matrix_rate() -> float:
    matrix = torch.randn(1_024, 1_024)
    return 2 * 1_024**3 / min(seconds(lambda: matrix @ matrix, 3) for _ in range(5))


def operations(step: Step) -> float:
    with FlopCounterMode(display=False, custom_mapping=_CAUSAL_ATTENTION) as counter:
        seconds(step, OUR_STEPS)
    return counter.get_total_flops() / OUR_STEPS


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
        share = operations(our_step(task, settings)) / mine / peak
        missed |= theirs < TARGET * mine
        print(
            f"{name + ' ' + str(shape):<30}{mine * 1000:7.1f} ms against {theirs * 1000:6.1f} ms  "
            f"{theirs / mine:4.1f}x, target {TARGET}x  {share:4.0%} of that rate  "
            f"{'ok' if theirs >= TARGET * mine else 'MISSED'}"
        )
    return missed


if __name__ == "__main__":
    sys.exit(main())
