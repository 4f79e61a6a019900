import os
import time
from concurrent.futures import BrokenExecutor

import psutil

from phonia.execution.workers import Worker
from processes import alive, wait_until


def test_a_call_to_a_worker_that_died_while_idle_is_lost():
    worker = Worker(1)
    process = psutil.Process(worker.submit(os.getpid).result())
    process.kill()
    wait_until(lambda: not alive([process]))
    time.sleep(0.3)  # for the pool to notice
    assert worker.lost(worker.submit(os.getpid))
    worker.stop()


def test_a_crash_in_the_first_call_after_an_idle_end_is_noticed(monkeypatch):
    from loky import ProcessPoolExecutor

    worker = Worker(1, idle_s=0.2)
    process = psutil.Process(worker.submit(os.getpid).result())
    wait_until(lambda: not alive([process]))
    time.sleep(0.3)  # for the pool to notice
    start = ProcessPoolExecutor._adjust_process_count
    # On a busy machine the pool goes back to waiting before the new process is there.
    monkeypatch.setattr(
        ProcessPoolExecutor, "_adjust_process_count", lambda pool: (time.sleep(0.2), start(pool))
    )
    monkeypatch.setattr(worker._pool, "_timeout", 60)
    future = worker.submit(os._exit, 3)
    try:
        future.exception(timeout=20)
    finally:
        worker.stop()
    assert isinstance(future.exception(), BrokenExecutor)
