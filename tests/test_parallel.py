import os
import time
import uuid

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from pathlier.errors import InputError, PathlierError
from pathlier.parallel import run_chunks, slices, thread_count
from pathlier.progress import listening


def row_sums(values, rows):
    return values[rows].sum(axis=1)


def blas_threads(*_):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def fail_on_three(seen, number):
    seen.append(number)
    time.sleep(0.005)
    return 1 / (number - 3)


def die_once(marker, number):
    if number == 5 and not marker.exists():
        marker.touch()
        os._exit(1)
    return number**2


class Parcel:
    """Gets a new stamp each time that it arrives in a process."""

    stamp = None

    def __reduce__(self):
        return Parcel, (), {"stamp": None}

    def __setstate__(self, _):
        self.stamp = uuid.uuid4().hex


def die(*_):
    os._exit(1)


def read_stamp(parcel, _):
    time.sleep(0.02)
    return os.getpid(), parcel.stamp


@pytest.mark.parametrize("jobs", [1, 2, None])
def test_outputs_come_in_order_with_progress(jobs):
    values, steps = np.arange(200.0).reshape(50, 4), []
    with listening(lambda *step: steps.append(step)):
        outputs = run_chunks(row_sums, values, slices(50, 7), jobs=jobs, label="Summing")
    assert np.array_equal(np.concatenate(outputs), values.sum(axis=1))
    assert steps == [("Summing", done, 8) for done in range(9)]


def test_threads_are_never_oversubscribed():
    assert thread_count(10_000) <= os.cpu_count()
    assert all(threads <= {1} for threads in run_chunks(blas_threads, None, range(4), jobs=2))


def test_a_failure_drops_the_remaining_chunks():
    seen = []
    with pytest.raises(ZeroDivisionError):
        run_chunks(fail_on_three, seen, range(500), jobs=2)
    assert len(seen) < 30


def test_no_jobs_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        thread_count(0)


def test_data_goes_to_each_worker_once(cluster):
    stamps = set(run_chunks(read_stamp, Parcel(), range(60), jobs=cluster))
    assert len(stamps) == len({process for process, _ in stamps}) == 2


def test_workers_use_one_blas_thread(cluster):
    assert all(threads <= {1} for threads in run_chunks(blas_threads, None, range(4), jobs=cluster))


def test_a_killed_worker_costs_no_chunk(cluster, tmp_path):
    assert run_chunks(die_once, tmp_path / "died", range(30), jobs=cluster) == [n**2 for n in range(30)]
    assert (tmp_path / "died").exists()


def test_a_chunk_that_kills_every_worker_gets_a_plain_message(cluster):
    with pytest.raises(PathlierError, match="keeps losing its workers"):
        run_chunks(die, None, range(1), jobs=cluster)
