"""Counting the cores that this process may use, and mapping work over them in order."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """Count the cores that this process may use, given its affinity mask and its container's CPU quota.

    Args:
        cgroup: The folder where Linux mounts its control groups, of version 1 or 2.
        membership: The file that lists this process's control groups.

    Returns:
        The number of cores, which is at least 1. A quota of 1.5 cores counts as 2.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _own_groups(membership):
        version_1 = [cgroup / "cpu" / group / f"cpu.cfs_{part}_us" for part in ("quota", "period")]
        for files in ([cgroup / group / "cpu.max"], version_1):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                if quota > 0:
                    cores = min(cores, math.ceil(quota / period))
    return cores


def _own_groups(membership: Path) -> set[Path]:
    """List this process's CPU control groups and all their ancestors, since the quota of each one applies."""
    groups = {Path()}
    with suppress(OSError, ValueError):
        for line in membership.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(name.lstrip("/"))
                groups |= {own, *own.parents}
    return groups


def in_order(
    pool: "Executor", work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    """Map a function over jobs as `pool.map` does, but without reading all the jobs first.

    If `jobs` raises an exception, the results of all the earlier jobs are yielded first.

    Args:
        pool: The executor that runs the jobs.
        work: The function to call on each job.
        jobs: The jobs. The iterable may be endless.
        ahead: How many jobs may be submitted beyond the one whose result is awaited.

    Yields:
        Each job's result, in the order of `jobs`.
    """
    running: deque[Future[Result]] = deque()
    waiting = iter(jobs)
    while True:
        try:
            job = next(waiting)
        except StopIteration:
            break
        except Exception:
            yield from (future.result() for future in running)
            raise
        running.append(pool.submit(work, job))
        if len(running) > ahead:
            yield running.popleft().result()
    yield from (future.result() for future in running)
