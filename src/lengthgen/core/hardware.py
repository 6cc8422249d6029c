"""What a process knows of its machine and its caller without loading torch."""

DEVICE_VARIABLE = "LENGTHGEN_DEVICE"
WORKER_VARIABLE = "LENGTHGEN_WORKER"
"""The number of a worker process, by which it takes its turn among the GPUs."""
PATH_VARIABLE = "LENGTHGEN_PATH"
"""The `sys.path` of the process that started a worker or a job."""


def usable_cores() -> int:
    """Within the process's affinity and a container's CPU quota."""
    import joblib  # slow to import

    return int(joblib.cpu_count())
