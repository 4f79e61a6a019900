import os
import types
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import phonia
from cohorts import tiny, tone_rows, write_rows
from phonia.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHONIA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("PHONIA_CORPORA"):
        pytest.skip("set PHONIA_CORPORA to the folder of real corpora")
    return Path(os.environ["PHONIA_CORPORA"])


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """The tests' networks are too small to gain from more, and a busy machine makes more very slow."""
    import torch

    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture
def rows(tmp_path):
    """The rows of a cohort of tones in `tmp_path`, to change and then write."""
    return tone_rows(tmp_path)


@pytest.fixture(scope="session")
def tones(tmp_path_factory):
    """The table of a cohort of tones. Do not change it."""
    folder = tmp_path_factory.mktemp("tones")
    return write_rows(folder / "tones.csv", tone_rows(folder))


@pytest.fixture(scope="session")
def finished(tones, tmp_path_factory):
    """A run on `tones`, with the default report. Do not change it."""
    spec = tiny()
    del spec["analyses"]
    return phonia.run(spec, tones, out=tmp_path_factory.mktemp("run"), overrides=["training.epochs=12"])


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    """What a test registers is gone after it."""
    for name in ("entries", "commands", "problems"):
        monkeypatch.setattr(phonia.registry(), name, list(getattr(phonia.registry(), name)))


@pytest.fixture
def install():
    """Register components for one test, as a plugin would."""

    def install(*components):
        plugin = types.ModuleType("trial")
        plugin.phonia_components = phonia.hookimpl(lambda: list(components))
        phonia.registry().add("trial", lambda: plugin)
        assert not phonia.registry().problems

    return install


@pytest.fixture
def cli(capsys):
    """Run a command. Returns its exit status, output and errors."""

    def cli(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return types.SimpleNamespace(status=stop.value.code, out=printed.out, err=printed.err)

    return cli


@pytest.fixture
def splits(monkeypatch):
    """For each job: its test cases, and then each stage's training and stopping cases, as it learns."""
    from phonia.runs import dispatching, jobs

    seen, learn, run_job = [], jobs.Learner.learn, jobs.run_job

    def spy_job(prepared, job, *rest):
        seen.append([[prepared.main.cohort.cases[index] for index in job.test]])
        return run_job(prepared, job, *rest)

    def spy_learn(learner, lesson, watch):
        if not seen:
            seen.append([[]])  # a stage that all jobs share
        seen[-1] += [lesson.training.cases, lesson.held_out.cases if lesson.held_out else []]
        return learn(learner, lesson, watch)

    monkeypatch.setattr(dispatching, "run_job", spy_job)
    monkeypatch.setattr(jobs.Learner, "learn", spy_learn)
    return seen
