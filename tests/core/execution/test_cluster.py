"""A real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

import phonia
from cohorts import tiny
from phonia import InputError
from processes import wait_until

SPEC = tiny(evaluation={"folds": 5})
LONGER = {"training.epochs": 12, "training.patience": 12}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"

    def dask(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0")]
    processes += [dask("worker", "--nthreads", "1", "--no-nanny", "--name", name) for name in "ab"]
    try:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
            yield types.SimpleNamespace(address=address, client=client, workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def local(tones, tmp_path_factory):
    return phonia.run(SPEC, tones, out=tmp_path_factory.mktemp("local"), overrides=LONGER).folder


def same_predictions(one, other):
    for name in ("predictions.csv", "model/weights.safetensors"):
        assert (one / name).read_bytes() == (other / name).read_bytes()


def test_workers_compute_the_features_and_the_local_runs_predictions(
    cluster, local, tones, tmp_path, monkeypatch
):
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cold"))
    monkeypatch.setattr("phonia.features.extraction.compute", None)
    monkeypatch.setattr("phonia.predictions.fitting.Trainer", None)
    phonia.run(SPEC, tones, out=tmp_path / "run", overrides=LONGER, scheduler=cluster.address)
    same_predictions(tmp_path / "run", local)


def test_a_path_that_workers_cannot_see_is_named(cluster, tmp_path):
    executor = phonia.executor_for(scheduler=cluster.address, needs=[tmp_path / "elsewhere"])
    with executor, pytest.raises(InputError, match=r"A worker cannot see .*elsewhere"):
        executor.ask(int)


def test_a_sweeps_trials_go_to_the_workers(cluster, tones, tmp_path, monkeypatch):
    options = {"grid": {"seed": [0, 1, 2, 3]}, "overrides": {"training.epochs": 1}}
    here = phonia.sweep(tiny(), tones, out=tmp_path / "here", **options)
    monkeypatch.setattr("phonia.runs.experiment.conduct", None)
    there = phonia.sweep(tiny(), tones, out=tmp_path / "there", scheduler=cluster.address, **options)
    assert there.equals(here)


def test_a_worker_can_be_killed_midway(cluster, local, tones, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(phonia.run, SPEC, tones, out=tmp_path, overrides=LONGER, scheduler=cluster.address)
        wait_until(lambda: any(tmp_path.rglob("*.npz")) and all(cluster.client.processing().values()))
        cluster.workers[0].kill()
        run.result()
    assert len(cluster.client.nthreads()) == 1
    same_predictions(tmp_path, local)


def test_an_address_where_nothing_answers_is_named(tones, tmp_path, monkeypatch, cli):
    monkeypatch.setattr("phonia.execution.cluster.CONNECT_WITHIN_S", 0.3)
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{mute.getsockname()[1]}"
        result = cli("run", "demo", "--data", tones, "--out", tmp_path / "run", "--scheduler", address)
    assert (result.status, f"no Dask scheduler answers at '{address}'" in result.err) == (2, True)
