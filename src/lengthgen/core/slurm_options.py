"""What a job asks Slurm for. Light to import, so that `--help` is quick."""

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

MemoryPer: TypeAlias = Literal["node", "cpu", "gpu", "none"]


class SlurmOptions(TypedDict, total=False):
    """What each job asks Slurm for.

    Parameters
    ----------
    minutes:
        The time limit, after which a job goes back in the queue and resumes.
    gpus:
        0 or 1.
    memory_gb:
        Main memory.
    memory_per:
        What that memory is asked for. With `none` the cluster chooses the amount.
    max_queued:
        The most jobs in the queue at a time, if fewer than the cluster takes.
    partition:
        As for `sbatch`.
    account:
        As for `sbatch`.
    qos:
        As for `sbatch`.
    constraint:
        As for `sbatch`.
    gres:
        As for `sbatch`.
    """

    minutes: int
    gpus: int
    memory_gb: int
    memory_per: MemoryPer
    max_queued: int
    partition: str
    account: str
    qos: str
    constraint: str
    gres: str
