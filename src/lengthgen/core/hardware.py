"""What is known of this machine without loading torch."""

DEVICE_VARIABLE = "LENGTHGEN_DEVICE"
WORKER_VARIABLE = "LENGTHGEN_WORKER"
"""The number of a worker process, by which it takes its turn among the GPUs."""


def usable_cores() -> int:
    """Within the process's affinity and a container's CPU quota."""
    import joblib  # slow to import

    return int(joblib.cpu_count())
