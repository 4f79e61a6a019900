import os
import signal
import sys
import threading
import time
from functools import partial

import psutil
import pytest
import yaml
from threadpoolctl import threadpool_info, threadpool_limits

import phonia
from cohorts import tiny
from phonia import InputError
from phonia.execution.local import Local
from processes import alive, start, wait_until


def together(folder, then):
    """Work whose first job waits until another process has taken the second."""
    parent = os.getpid()

    def work(number):
        if os.getpid() == parent:
            wait_until((folder / "taken").exists)
        else:
            (folder / "taken").touch()
            then()
        return os.getpid()

    return work


def is_worker(process):
    return "popen_loky" in " ".join(process.cmdline())


def run(work, count=2):
    results = {}
    phonia.executor_for(2).run(work, range(count), results.__setitem__)
    return results


def test_jobs_run_side_by_side_and_leave_no_worker(tmp_path):
    results = run(together(tmp_path, lambda: None))
    assert results[0] == os.getpid() != results[1]
    assert not psutil.pid_exists(results[1])


def test_a_worker_that_grows_takes_further_jobs(tmp_path):
    parent, held = os.getpid(), []

    def work(number):
        if os.getpid() == parent:
            wait_until((tmp_path / "3").exists, 60)
        else:
            held.append(b"1" * 200_000_000)
            time.sleep(0.6)  # loky looks at a worker's memory once a second
            (tmp_path / str(number)).touch()
        return os.getpid()

    results = run(work, 4)
    assert results[1] == results[2] == results[3] != parent


def test_the_job_of_a_worker_that_dies_is_done_here(tmp_path):
    assert run(together(tmp_path, lambda: os._exit(1))) == dict.fromkeys([0, 1], os.getpid())


def test_a_workers_error_is_raised_here(tmp_path):
    def refuse():
        raise InputError("diverged")

    with pytest.raises(InputError, match="diverged"):
        run(together(tmp_path, refuse))


def test_work_that_cannot_be_sent_is_done_here():
    lock = threading.Lock()
    assert run(lambda number: lock.locked() or number) == {0: 0, 1: 1}


@pytest.mark.parametrize("arguments", [["--jobs", "0"], ["--jobs", "2", "--scheduler", "tcp://127.0.0.1:1"]])
def test_options_that_cannot_work_are_refused(arguments, tones, tmp_path, cli):
    result = cli("run", "demo", "--data", tones, "--out", tmp_path / "run", *arguments)
    assert (result.status, "--jobs" in result.err) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize(("how", "grown"), [("ctrl-c", 0), ("ctrl-c", 1.5e8), ("kill", 1.5e8)])
def test_a_stopped_run_leaves_no_process(how, grown, tones, tmp_path):
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(tiny()))
    endless = ["training.epochs=100000", "training.patience=100000", "--jobs", 2]
    arguments = ("run", tmp_path / "spec.yaml", "--data", tones, "--out", tmp_path / "run", *endless)
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits deafness
    with start(*arguments, start_new_session=True, preexec_fn=listen) as process:
        try:
            wait_until(lambda: any(is_worker(c) and c.memory_info().rss > grown for c in process.children()))
            family = [process, *process.children(recursive=True)]
            os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.kill()
            wait_until(lambda: not alive(family), 30)
        finally:
            process.kill() if alive([process]) else None
        assert "Traceback" not in process.stderr.read()
    assert not (tmp_path / "run/metrics.json").exists()


def test_runs_side_by_side_on_one_cold_cache_give_a_lone_runs_results(tones, tmp_path, monkeypatch):
    spec = tiny()
    spec["training"]["epochs"] = 25
    spec["training"]["patience"] = 25
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(spec))
    phonia.run(spec, tones, out=tmp_path / "lone")
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cache"))
    runs = [
        start("run", tmp_path / "spec.yaml", "--data", tones, "--out", tmp_path / str(jobs), "--jobs", jobs)
        for jobs in (1, 2)
    ]
    assert [(process.communicate(), process.wait())[1] for process in runs] == [0, 0]
    for name in ("predictions.csv", "model/weights.safetensors"):
        assert len({(tmp_path / run / name).read_bytes() for run in ("lone", "1", "2")}) == 1


def test_threads_that_share_out_files_get_one_blas_thread_each():
    def blas_threads(_):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        assert list(Local().map(blas_threads, [0])) == [{1}]
        assert blas_threads(0) == {2}
