"""The worker processes of a search on this machine. They are given features that were computed once."""

import multiprocessing
import os
import signal
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.prepared import PreparedData

_SEARCH_OVER, _RESTART, _REFUSED = 0, 10, 11


class WorkerPool:
    """Keeps a fixed number of worker processes alive.

    Args:
        size: The number of workers.
        address: The chief's "host:port".
        name: The prefix of each worker's id, by which the chief checks that it has the same data and settings.
        config: The settings that stay fixed in the search.
        prepared: The featurised data.
        on_death: Called with the id of a worker that was killed, so that its trial can be run again.
    """

    def __init__(
        self,
        size: int,
        address: str,
        name: str,
        config: TaggerConfig,
        prepared: PreparedData,
        on_death: Callable[[str], None] = lambda worker: None,
    ) -> None:
        self._size, self._name, self._on_death = size, name, on_death
        self._arguments = address, config, prepared
        self._processes: list[BaseProcess] = []

    def replace_exited(self) -> bool:
        """Start workers in place of those that have exited. A worker exits after a few trials, to free its memory.

        Returns:
            Whether any worker is still running. None is once all have heard that the search is over.

        Raises:
            KerasnerError: If a worker was refused by the chief, or failed with an error.
        """
        for process in [process for process in self._processes if not process.is_alive()]:
            self._processes.remove(process)
            if process.exitcode == _SEARCH_OVER:
                self._size -= 1
            elif process.exitcode in (_REFUSED, 1):
                raise KerasnerError("a worker stopped with the error above")
            elif process.exitcode != _RESTART:
                self._on_death(process.name)
        while len(self._processes) < self._size:
            name = f"{self._name}-{uuid.uuid4().hex[:8]}"
            process = multiprocessing.get_context("spawn").Process(
                target=_main, args=(name, *self._arguments), name=name, daemon=True
            )
            # A worker that is killed while it reads its arguments breaks the pipe.
            with suppress(BrokenPipeError):
                process.start()
                self._processes.append(process)
        return bool(self._processes)

    def close(self) -> None:
        """Kill every worker, without waiting for its trial."""
        for process in self._processes:
            process.kill()
            process.join()


def _main(name: str, address: str, config: TaggerConfig, prepared: PreparedData) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    host, _, port = address.rpartition(":")
    os.environ.update(KERASTUNER_ORACLE_IP=host, KERASTUNER_ORACLE_PORT=port, KERASTUNER_TUNER_ID=name)
    # gRPC would send even loopback traffic to a proxy that the environment names.
    os.environ["no_grpc_proxy"] = host.strip("[]")  # noqa: SIM112
    start_tensorflow(config.threads)
    from kerasner.tuning.worker import work

    try:
        sys.exit(_SEARCH_OVER if work(config, prepared) else _RESTART)
    except KerasnerError as error:
        say(f"error: {error}")
        sys.exit(_REFUSED)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
