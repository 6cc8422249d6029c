"""CPU time and floating-point operations, for the benchmarks of training."""

import time
from collections.abc import Callable

import torch
from torch.utils.flop_counter import FlopCounterMode, sdpa_backward_flop_count, sdpa_flop_count

Step = Callable[[], object]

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


def operations(step: Step, count: int) -> float:
    with FlopCounterMode(display=False, custom_mapping=_CAUSAL_ATTENTION) as counter:
        seconds(step, count)
    return counter.get_total_flops() / count
