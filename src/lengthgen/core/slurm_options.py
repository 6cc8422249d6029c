"""What a job asks Slurm for. Light to import, so that `--help` is quick."""

from typing_extensions import TypedDict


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
    partition: str
    account: str
    qos: str
    constraint: str
    gres: str
