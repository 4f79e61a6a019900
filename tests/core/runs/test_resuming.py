import errno
import io
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import phonia
from cohorts import tiny, write_rows, write_tone
from phonia import InputError, Predictions, Task
from phonia.features.keys import code_key
from phonia.runs import dispatching, resuming
from phonia.runs.packing import pack, unpack

FILES = ("predictions.csv", "folds.csv", "model/weights.safetensors", "model/model.json")


def same_run(one, other):
    assert [(one / name).read_bytes() for name in FILES] == [(other / name).read_bytes() for name in FILES]
    first, second = (
        json.loads((each / "metrics.json").read_bytes()) | {"seconds": 0} for each in (one, other)
    )
    assert first == second
    assert sorted(path.name for path in one.iterdir()) == sorted(path.name for path in other.iterdir())


@pytest.fixture
def trained(monkeypatch):
    """The names of the jobs that are trained. The one named in `trained.stop` gets Ctrl-C, once."""

    class Names(list):
        stop = None

    names, run_job = Names(), dispatching.run_job

    def spy(prepared, job, *rest):
        if job.name == names.stop:
            names.stop = None
            raise KeyboardInterrupt
        names.append(job.name)
        return run_job(prepared, job, *rest)

    monkeypatch.setattr(dispatching, "run_job", spy)
    return names


def stopped(trained, table, out, at="3", spec=None):
    trained.stop = at
    with pytest.raises(KeyboardInterrupt):
        phonia.run(spec or tiny(), table, out=out)
    trained.clear()


def test_a_run_continues_from_its_finished_folds_to_the_same_result(tones, tmp_path, trained, capsys):
    spec = tiny(analyses=["activation-maps", "learning-curves", "embedding"])
    phonia.run(spec, tones, out=tmp_path / "a/run")
    stopped(trained, tones, tmp_path / "b/run", spec=spec)
    phonia.run(spec, tones, out=tmp_path / "b/run")
    assert trained == ["3", "final"]
    assert "finished 2 of 4 jobs" in capsys.readouterr().err
    same_run(tmp_path / "a/run", tmp_path / "b/run")


@pytest.mark.parametrize("change", ["spec", "label", "recording", "damage"])
def test_nothing_stale_is_taken(change, rows, tmp_path, trained):
    table, out, overrides = write_rows(tmp_path / "t.csv", rows), tmp_path / "run", []
    stopped(trained, table, out)
    if change == "spec":
        overrides = ["training.learning_rate=0.01"]
    if change == "label":
        write_rows(table, [row | {"label": row["label"].replace("ill", "hoarse")} for row in rows])
    if change == "recording":
        write_tone(tmp_path / rows[0]["audio"], 410, seed=999)
    for file in out.rglob("*.npz") if change == "damage" else ():
        content = bytearray(file.read_bytes())
        content[300:310] = b"0123456789"
        file.write_bytes(content)
    phonia.run(tiny(), table, out=out, overrides=overrides)
    assert trained == ["1", "2", "3", "final"]


def test_a_full_disk_gets_a_message_and_costs_one_fold(tones, tmp_path, trained, monkeypatch):
    def fill_up(result, file):
        pack(result, file)
        if result.fold == "2":
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(resuming, "pack", fill_up)
        with pytest.raises(InputError, match="cannot be written: No space left on device"):
            phonia.run(tiny(), tones, out=tmp_path / "run")
    phonia.run(tiny(), tones, out=tmp_path / "run")
    assert trained == ["1", "2", "2", "3", "final"]


def test_packing_changes_nothing():
    table = pd.DataFrame(
        {"a": [0.1, np.nan], "b": pd.Series([None, "é"], dtype=object), "c": "x", "d": [1, 2]}
    )
    table, none = table.set_axis([7, 3]), np.zeros((0, 2))
    task, file = Task(("a", "b"), "a"), io.BytesIO()
    pack({"tables": [table, table[:0]], 1: (b"\0", np.float32(2), Predictions(task, none, none, none))}, file)
    file.seek(0)
    found = unpack(file, [Predictions, Task])
    pd.testing.assert_frame_equal(found["tables"][0], table)
    pd.testing.assert_frame_equal(found["tables"][1], table[:0])
    data, number, predictions = found[1]
    assert (data, number, predictions.task, predictions.labels.shape) == (b"\0", 2, task, (0, 2))


@pytest.mark.parametrize("finding", [Fraction(1, 3), pd.Series([1], ["a"]), {(1, np.int64(2)): 3}])
def test_an_analysis_gets_its_own_objects_back(finding, tones, tmp_path, trained, install):
    class Asks(phonia.Analysis):
        name = "asks"

        def probe(self, fold):
            return {"found": finding}

        def section(self, run):
            return None

    install(Asks)
    stopped(trained, tones, tmp_path, at="2", spec=tiny(analyses=["asks"]))
    found = phonia.run(tiny(analyses=["asks"]), tones, out=tmp_path).probes["asks"]["1"]["found"]
    assert type(found) is type(finding)
    assert np.all(found == finding)


def test_the_code_of_a_stages_own_augmenter_counts(tones, tmp_path, trained, install, monkeypatch):
    class Idle(phonia.Augmenter):
        name, acts_on = "idle", "features"

        def apply(self, batch, shape, generator):
            return batch

    install(Idle)
    spec = tiny()
    spec["training"]["stages"] = [{"augment": ["idle"]}]
    stopped(trained, tones, tmp_path, spec=spec)
    monkeypatch.setattr(Idle, "version", 2)
    code_key.cache_clear()
    phonia.run(spec, tones, out=tmp_path)
    assert trained == ["1", "2", "3", "final"]
