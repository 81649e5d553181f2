import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from pathlier.errors import InputError, PathlierError
from pathlier.forking import Forked, forking
from pathlier.parallel import run_chunks, thread_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def refuse():
    raise InputError("bad")


def test_each_task_gives_its_own_result_or_error_in_any_order():
    with Forked([partial(pow, 2, 3), refuse, lambda: "x" * 10**6, os.getpid], 2) as tasks:
        assert tasks.result(3) != os.getpid()
        assert (len(tasks.result(2)), tasks.result(0)) == (10**6, 8)
        with pytest.raises(InputError, match="bad"):
            tasks.result(1)


def test_a_killed_worker_is_an_error_and_no_wait():
    task = partial(signal.raise_signal, signal.SIGKILL)
    with Forked([task], 1) as tasks, pytest.raises(PathlierError, match="lack of memory"):
        tasks.result(0)


def test_leaving_the_block_stops_the_workers():
    with Forked([os.getpid, partial(time.sleep, 600)], 1) as tasks:
        worker = tasks.result(0)
    assert not psutil.pid_exists(worker)


def test_an_interrupt_during_a_fork_is_neither_lost_nor_printed():
    code = (
        "import os, signal; from pathlier.forking import Forked\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "os.register_at_fork(before=lambda: signal.raise_signal(signal.SIGINT))\n"
        "try: Forked([int], 1)\n"
        "except KeyboardInterrupt: print('stopped')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("stopped\n", "")


def test_workers_end_when_their_parent_is_killed():
    code = (
        "import os, time; from pathlier.forking import Forked\n"
        "tasks = Forked([lambda: time.sleep(0.01)] * 10**6, 2); tasks.result(1); os.kill(os.getpid(), 9)"
    )
    # The output ends only when every process that shares it has.
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60).returncode == -9


@pytest.mark.skipif(thread_count(None) < 2, reason="needs two cores")
def test_chunks_leave_the_process_only_where_that_is_allowed_and_it_is_small(monkeypatch):
    def processes():
        return set(run_chunks(lambda *_: os.getpid(), None, range(4), jobs=2, holds_gil=True))

    monkeypatch.setattr("pathlier.forking._MOST_BYTES", 1e15)
    assert processes() == {os.getpid()}
    with forking():
        assert len(processes() - {os.getpid()}) == 2
        monkeypatch.setattr("pathlier.forking._MOST_BYTES", 1)
        assert processes() == {os.getpid()}
