"""How many cores this process may really use, and ordered work across them."""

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
    """Count the machine's cores, less those that an affinity mask or a CPU quota takes away.

    `cgroup` is where Linux mounts its control groups, and `membership` lists those of this process.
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
    """Give this process's control groups for the CPU and all above them, since each one's quota applies."""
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
    """Do as `pool.map` does, but read no more than `ahead` jobs in advance."""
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
