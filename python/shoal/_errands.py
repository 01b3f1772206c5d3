"""A model's work goes back to the caller's thread, which only waits while the library runs.

There it finds the framework's settings and its team of threads. A second team would slow both.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any


class Errands:
    def __init__(self) -> None:
        self._queue: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._closed: Future[Any] | None = None

    def ask(self, work: Callable[[], Any]) -> Any:
        """From any thread, which does the work itself if nobody serves. `work` must not raise."""
        reply: Future[Any] = Future()
        if self._closed is not None and not self._closed.done():
            self._queue.put(lambda: reply.set_result(work()))
            wait([reply, self._closed], return_when=FIRST_COMPLETED)
        return reply.result() if reply.done() else work()

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._closed = Future()
        try:
            yield
        finally:
            self._closed.set_result(None)

    def serve_one(self, timeout: float) -> None:
        with suppress(Empty):
            self._queue.get(timeout=timeout)()

    def wake(self) -> None:
        self._queue.put(lambda: None)
