"""Work in copies of this process, for loops that hold the GIL too much to gain from threads.

A copy shares its parent's memory and loaded code, so nothing is sent to it. That is safe only on Linux, and
only where every thread is known, so the command allows it and the library never does by itself.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.connection import Connection
from typing import Any, Self

from pathlier.errors import PathlierError

_MOST_BYTES = 1_000_000_000

_is_allowed: ContextVar[bool] = ContextVar("forking_is_allowed", default=False)


@contextmanager
def forking(*, allowed: bool = True) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    token = _is_allowed.set(allowed and is_main and sys.platform == "linux")
    try:
        yield
    finally:
        _is_allowed.reset(token)


def can_fork() -> bool:
    """Not in a large study: its copies would keep what it frees, and its matrices suit threads anyway."""
    import psutil

    return _is_allowed.get() and psutil.Process().memory_info().rss < _MOST_BYTES


class Forked[Output]:
    """Starts the tasks at once, dealt out among `processes`. Leaving the `with` block stops them."""

    def __init__(self, tasks: Sequence[Callable[[], Output]], processes: int) -> None:
        self._count = min(processes, len(tasks))
        # Ctrl-C during a fork would be lost, so it waits. The copies keep this handler, and so ignore it.
        interrupts = list[int]()
        handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        try:
            self._workers = [_Worker(tasks[first :: self._count]) for first in range(self._count)]
        finally:
            signal.signal(signal.SIGINT, handler)
        if interrupts and handler != signal.SIG_IGN:
            self.__exit__()
            raise KeyboardInterrupt

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def result(self, task: int) -> Output:
        """Waits for the task at this position, and returns or raises what it did. Once for each."""
        place, worker = divmod(task, self._count)
        output: Output = self._workers[worker].result(place)
        return output


class _Worker:
    def __init__(self, tasks: Sequence[Callable[[], Any]]) -> None:
        self._arrived, self._count = dict[int, tuple[Any, Exception | None]](), 0
        self._receiver, sender = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._serve, args=(tasks, sender), daemon=True)
        # The other threads only draw progress bars, and the copy takes none of their locks.
        with sender, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()

    def result(self, place: int) -> Any:
        while self._count <= place:
            try:
                self._arrived[self._count] = self._receiver.recv()
            except EOFError, OSError:
                raise PathlierError(
                    "A worker process was stopped, most likely for lack of memory. Use fewer --jobs."
                ) from None
            self._count += 1
        output, error = self._arrived.pop(place)
        if error is not None:
            raise error
        return output

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._receiver.close()

    def _serve(self, tasks: Sequence[Callable[[], Any]], sender: Connection) -> None:
        def send(outcome: tuple[Any, Exception | None]) -> None:
            try:
                sender.send(outcome)
            except Exception:  # the parent is gone, or must not wait for what cannot be sent
                os._exit(1)

        sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115  (the old one may be locked)
        self._receiver.close()
        _is_allowed.set(False)
        # A thread sends, so that work goes on while the parent is busy.
        with ThreadPoolExecutor(1) as sending:
            for task in tasks:
                try:
                    sending.submit(send, (task(), None))
                except Exception as error:
                    sending.submit(send, (None, error))
        os._exit(0)
