import os
import time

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
