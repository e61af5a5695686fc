"""Tagging in several processes, in order, with each result passed on as soon as it is ready."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from queue import Queue

from kerasner.errors import KerasnerError
from kerasner.runtime.streaming import PieceTagger
from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece

MAX_JOBS = 61 if os.name == "nt" else 1024
"""The most worker processes that are started. Windows cannot wait for more than 61."""

_Submitted = tuple[list[Piece], Future[list[list[Entity]]]]
_tagger: PieceTagger


def tag_in_processes(
    tagger: PieceTagger, groups: Iterable[list[Piece]], jobs: int
) -> Iterator[list[tuple[Piece, list[Entity]]]]:
    """Tag groups of pieces in worker processes, which end when this process does.

    A thread reads `groups`, so that waiting for input never holds back a result. If reading fails, its exception
    is raised here after the results of the earlier groups.

    Args:
        tagger: The tagger, of which each worker gets a copy.
        groups: Lists of pieces, each of which fits one call of the model.
        jobs: The number of workers to start, which is capped at `MAX_JOBS`.

    Yields:
        The result of `tagger.tag_pieces` for each group, in order.

    Raises:
        KerasnerError: If a worker is killed.
    """
    jobs = min(jobs, MAX_JOBS)
    context = multiprocessing.get_context("spawn")
    # As an argument of the initialiser, a model would make each worker wait for the one before it to start.
    taggers: multiprocessing.Queue[PieceTagger] = context.Queue()
    taggers.cancel_join_thread()
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (taggers,))
    submitted: Queue[_Submitted | Exception | None] = Queue(2 * jobs)

    def submit() -> None:
        try:
            for group in groups:
                submitted.put((group, pool.submit(_tag, [piece._replace(record=None) for piece in group])))
            submitted.put(None)
        except Exception as error:
            submitted.put(error)

    try:
        with _interrupts_held():
            for _ in range(jobs):
                taggers.put(tagger)
                pool.submit(os.getpid)  # starts a worker now, and not when a line is already waiting
        threading.Thread(target=submit, daemon=True).start()
        for item in iter(submitted.get, None):
            if isinstance(item, Exception):
                raise item
            group, future = item
            yield list(zip(group, future.result(), strict=True))
    except BrokenProcessPool:
        raise KerasnerError(
            "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
        while not submitted.empty():
            submitted.get()  # frees the thread, which ends at its next group


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Defer Ctrl-C. Workers inherit the signal mask, so they print no traceback if it comes while they start."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(taggers: "multiprocessing.Queue[PieceTagger]") -> None:
    global _tagger
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _tagger = taggers.get()


def _end_with_parent() -> None:
    """Wait for the parent process to end, however that happens, and then end this worker."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _tag(group: list[Piece]) -> list[list[Entity]]:
    return [entities for _, entities in _tagger.tag_pieces(group)]
