"""Timing a whole process, with its peak memory."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run_python(*arguments, **environment):
    """Run it from a small parent: a child's peak memory starts at its parent's."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(command, env=os.environ | environment, text=True, **pipes) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        together = watcher.submit(peak_with_workers, psutil.Process(process.pid), ended := threading.Event())
        try:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
    if status:
        raise RuntimeError(f"{command} failed:\n{output}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - started, max(usage.ru_maxrss * unit, together.result()) / 1e6, output)


def peak_with_workers(process, ended):
    """Bytes in a process and its forked workers, sampled each second. A page that they share counts once."""
    peak = 0
    while not ended.wait(1):
        with suppress(psutil.Error):
            if psutil.LINUX and (workers := process.children()):
                peak = max(peak, sum(each.memory_full_info().pss for each in (process, *workers)))
    return peak


def run_pathlier(*arguments, **environment):
    return run_python("-m", "pathlier", *arguments, **environment)
