"""The limits of a container or a cluster's job."""

import os
import subprocess
from pathlib import Path

import pytest
from support.samples import TINY

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.memory import require_memory

GB = 10**9
LAYOUTS = {
    "0::/job/step": ("", "memory.max", "memory.current", "inactive_file", "max"),
    "3:cpu:/other\n2:memory:/job/step\n0::/": (
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
        2**63 - 4096,
    ),
}


def limit_memory(monkeypatch, membership, *, limit, used, cached=0):
    """As Slurm does: on the job's group, above the one that the process is in."""
    mount, limit_file, usage_file, cache_name, unlimited = LAYOUTS[membership]
    files = {Path("/proc/self/cgroup"): membership}
    for group, most in (("job", limit), ("job/step", unlimited)):
        figures = {limit_file: most, usage_file: used, "memory.stat": f"{cache_name} {cached}"}
        files |= {Path("/sys/fs/cgroup", mount, group, k): f"{v}\n" for k, v in figures.items()}
    read_text = Path.read_text
    monkeypatch.setattr(
        Path, "read_text", lambda path, *a, **k: files.get(path) or read_text(path, *a, **k)
    )


@pytest.mark.parametrize("membership", LAYOUTS)
def test_memory_is_what_the_jobs_limit_leaves(membership, monkeypatch):
    limit_memory(monkeypatch, membership, limit=4 * GB, used=39 * GB // 10, cached=4 * GB // 10)
    require_memory(3 * GB // 10, "this", "")
    with pytest.raises(LengthgenError, match=r"0\.4 GB can be spared"):
        require_memory(GB // 2, "this", "")


@pytest.fixture
def workers_at_once(monkeypatch):
    """Starts a study on eight cores, and gives the environments of its first workers."""
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    popen, environments = subprocess.Popen, []

    def start(command, **options):
        if str(command[-1]).endswith(".worker"):
            environments.append(options["env"])
            command = ["sh", "-c", "echo '{\"step\": 1}'; exec cat > /dev/null"]
        return popen(command, **options)

    def interrupt(run):
        if run.step:
            raise KeyboardInterrupt

    def study():
        monkeypatch.setattr(subprocess, "Popen", start)
        with pytest.raises(KeyboardInterrupt):
            lengthgen.study("parity", seeds=8, on_progress=interrupt, **TINY)
        return environments

    return study


def test_workers_keep_to_a_cpu_quota_and_are_numbered(workers_at_once, monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert [each.get("LENGTHGEN_WORKER") for each in workers_at_once()] == ["0", "1", "2"]


def test_workers_keep_to_the_memory(workers_at_once, monkeypatch):
    limit_memory(monkeypatch, "0::/job/step", limit=2 * GB, used=7 * GB // 10)
    assert len(workers_at_once()) == 2


@pytest.mark.parametrize(
    "failure", ["kill -9 $$", """echo '{"error": "full", "out_of_memory": true}'; continue"""]
)
def test_runs_that_do_not_fit_side_by_side_are_resumed_in_turn(failure, monkeypatch):
    from lengthgen.experiments import pool

    with_room_for_one = f"""
        while read run; do
            if [ "$LENGTHGEN_WORKER" != 0 ]; then {failure}; fi
            echo '{{"warning": "said once"}}'; sleep 0.05; echo {{}}
        done"""
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: popen(["sh", "-c", with_room_for_one], **options)
    )
    runs = [Path(name) for name in "abcd"]
    with pytest.warns(UserWarning, match="said once") as warned:
        assert sorted(pool.train_all(runs, 3)) == list(map(pool.Event, runs))
    assert len(warned) == 1
