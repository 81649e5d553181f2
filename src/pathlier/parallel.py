"""Running chunks of work on threads, in processes or on a Dask cluster, with the same result each way."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

from pathlier.errors import InputError, PathlierError
from pathlier.forking import Forked, can_fork
from pathlier.progress import listening, report_progress

if TYPE_CHECKING:
    from collections.abc import Generator

    from distributed import Client

type Jobs = int | Client | None
"""A number of threads, a Dask client, or None (or -1) for every core."""


_MAX_SENDINGS = 4

_inside_chunk: ContextVar[bool] = ContextVar("inside_chunk", default=False)


def thread_count(jobs: Jobs) -> int:
    """How many chunks run at once on this machine. Never more than it has cores."""
    cores = os.process_cpu_count() or 1
    if jobs is None or jobs == -1 or _is_cluster(jobs):
        return cores
    if not isinstance(jobs, Integral) or jobs < 1:
        raise InputError(f"jobs is {jobs!r}. Give a number of at least 1, or leave it out for every core.")
    return min(int(jobs), cores)


def slices(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into chunks. Never derive `size` from the jobs, or results could depend on them."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def iter_chunks[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output],
    shared: Shared,
    chunks: Sequence[Chunk],
    *,
    jobs: Jobs,
    label: str | None = None,
    holds_gil: bool = False,
) -> Iterator[Output]:
    """Yield `work(shared, chunk)` for each chunk in order, holding only a few outputs at a time.

    `work` is a module-level function that releases the GIL and leaves `shared` as it found it. `shared`
    goes to each Dask worker once. A chunk should take about a second at most, since Ctrl-C waits for it.
    Inside a chunk, BLAS has one thread and further chunks run in line. Work that `holds_gil` much of the time
    runs in processes, where those are allowed.
    """
    if _inside_chunk.get():
        yield from (work(shared, chunk) for chunk in chunks)
        return
    report_progress(label, 0, len(chunks))
    width = min(thread_count(jobs), len(chunks))
    if _is_cluster(jobs):
        outputs = _on_cluster(work, shared, chunks, jobs)
    elif holds_gil and width > 1 and can_fork():
        outputs = _on_processes(work, shared, chunks, width)
    else:
        outputs = _on_threads(work, shared, chunks, width)
    with single_threaded_blas(), closing(outputs):
        for done, output in enumerate(outputs, start=1):
            report_progress(label, done, len(chunks))
            yield output


def iter_stream[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output], shared: Shared, chunks: Iterable[Chunk], threads: int
) -> Iterator[Output]:
    """As `iter_chunks`, for chunks that are made while others are worked on, and stay on this machine."""
    return _on_threads(work, shared, chunks, 1 if _inside_chunk.get() else threads)


def run_chunks[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output],
    shared: Shared,
    chunks: Sequence[Chunk],
    *,
    jobs: Jobs,
    label: str | None = None,
    holds_gil: bool = False,
) -> list[Output]:
    """All the outputs of `iter_chunks`."""
    return list(iter_chunks(work, shared, chunks, jobs=jobs, label=label, holds_gil=holds_gil))


@contextmanager
def connected(scheduler: str | None, jobs: int | None) -> Iterator[Jobs]:
    """A client of the Dask scheduler at this address, or `jobs` where there is no address."""
    thread_count(jobs)
    if scheduler is None:
        yield jobs
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install pathlier with its 'dask' extra.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    with client:
        yield client


def single_threaded_blas() -> AbstractContextManager[object]:
    """One BLAS thread: no oversubscription, and sums that do not depend on the number of cores.

    threadpoolctl cannot limit Apple's Accelerate, which reads VECLIB_MAXIMUM_THREADS when it is loaded.
    """
    if _inside_chunk.get():
        return nullcontext()
    limit: AbstractContextManager[object] = _blas_controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _blas_controller() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded for the controller to see it)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _is_cluster(jobs: object) -> bool:
    return hasattr(jobs, "scheduler_info")


def _run_chunk[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output], shared: Shared, chunk: Chunk
) -> Output:
    token = _inside_chunk.set(True)
    try:
        with listening(None):
            return work(shared, chunk)
    finally:
        _inside_chunk.reset(token)


def _in_order[Chunk](submit: Callable[[Chunk], Any], chunks: Iterable[Chunk], width: int) -> Generator[Any]:
    """The futures' results in order, with enough submitted ahead to keep `width` threads busy."""
    pending: deque[Any] = deque()
    try:
        for chunk in chunks:
            pending.append(submit(chunk))
            if len(pending) >= 4 * width:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _on_threads[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output], shared: Shared, chunks: Iterable[Chunk], threads: int
) -> Generator[Output]:
    if threads <= 1:
        yield from (_run_chunk(work, shared, chunk) for chunk in chunks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from _in_order(lambda chunk: pool.submit(_run_chunk, work, shared, chunk), chunks, threads)
    finally:
        pool.shutdown(wait=False)


def _on_processes[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output], shared: Shared, chunks: Sequence[Chunk], processes: int
) -> Generator[Output]:
    with Forked([partial(_run_chunk, work, shared, chunk) for chunk in chunks], processes) as tasks:
        yield from map(tasks.result, range(len(chunks)))


class _Sealed:
    """Keeps Dask from looking inside a value for tasks and keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _run_on_worker[Output](work: Callable[[Any, Any], Output], shared: _Sealed, chunk: _Sealed) -> Output:
    # Never lifted, because the worker's other threads need it too.
    _blas_controller().limit(limits=1, user_api="blas")
    return _run_chunk(work, shared.value, chunk.value)


def _on_cluster[Shared, Chunk, Output](
    work: Callable[[Shared, Chunk], Output], shared: Shared, chunks: Sequence[Chunk], client: Any
) -> Generator[Output]:
    from distributed import KilledWorker

    done = 0
    # Dask reruns the chunks of a lost worker by itself, but cannot bring back data whose every copy is lost.
    for _ in range(_MAX_SENDINGS):
        client.wait_for_workers(1)
        try:
            sent = client.scatter(_Sealed(shared), hash=False)
            submit = partial(client.submit, _run_on_worker, work, sent, pure=False)
            for output in _in_order(
                submit, list(map(_Sealed, chunks[done:])), sum(client.nthreads().values())
            ):
                done += 1
                yield output
            return
        except CancelledError, ConnectionError:
            continue
        except KilledWorker:  # Dask has already tried the chunk on several workers
            break
    raise PathlierError(
        "The Dask cluster keeps losing its workers. See their logs, and give them more memory."
    )
