"""Letting requests that arrive together share one call of the model."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from itertools import islice
from typing import Generic, TypeVar

SMALL_REQUEST = 4096
"""The most bytes in a request that is answered on the event loop, where it takes a few milliseconds at most."""

Options = TypeVar("Options", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")


class SharedCalls(Generic[Options, Item, Result]):
    """Gathers the small requests of one turn of the event loop, and runs those with the same options together.

    There is no timer. On an idle server a request runs at once and alone. On a busy one, the requests that arrive
    during a call are all read in the next turn, so calls grow with the load. A large request already fills calls of
    its own, and goes to another thread so that small ones do not wait for it.

    Args:
        work: Gives one result for each item, under some options. A result must not depend on other requests' items.
        executor: Runs the large requests.
    """

    def __init__(self, work: Callable[[Options, list[Item]], list[Result]], executor: Executor) -> None:
        self._work, self._executor = work, executor
        self._waiting: dict[Options, list[tuple[list[Item], asyncio.Future[list[Result]]]]] = {}

    async def run(self, options: Options, items: list[Item], size: int) -> list[Result]:
        """Do the work of one request.

        Args:
            options: The request's options.
            items: Its items, such as texts.
            size: The number of bytes in the request.

        Returns:
            One result for each item.

        Raises:
            Exception: Whatever the work raises for these options.
        """
        loop = asyncio.get_running_loop()
        if size > SMALL_REQUEST:
            return await loop.run_in_executor(self._executor, self._work, options, items)
        if options not in self._waiting:
            loop.call_soon(self._call, options)
        future: asyncio.Future[list[Result]] = loop.create_future()
        self._waiting.setdefault(options, []).append((items, future))
        return await future

    def _call(self, options: Options) -> None:
        requests = [request for request in self._waiting.pop(options) if not request[1].cancelled()]
        try:
            results = iter(self._work(options, [item for items, _ in requests for item in items]))
        except Exception as error:
            for _, future in requests:
                future.set_exception(error)
        else:
            for items, future in requests:
                future.set_result(list(islice(results, len(items))))
