"""Plans of training runs: making them, executing them here or on Slurm, and their findings."""
