"""What a plugin's author gets wrong either has one meaning and works, or gets one message."""

from dataclasses import replace

import numpy as np
import pytest

import phonia
from cohorts import tiny, write_rows, write_tone
from phonia import Dataset, FeatureExtractor, FeatureShape, InputError, Recording, RecordingModality, Signal


@pytest.fixture
def read_as(install, tones):
    """Install a dataset that gives the tones' cases after a change, and return the spec that uses it."""

    def read_as(change):
        cases = phonia.gather_cases(tones)

        class Mine(Dataset):
            name = "mine"

            @classmethod
            def recognises(cls, path):
                return False

            def cases(self, path):
                return (change(number, case) for number, case in enumerate(cases))

        install(Mine)
        return tiny(dataset="mine", data=str(tones))

    return read_as


def test_cases_in_other_types_that_mean_one_thing_work_and_nan_is_no_class(read_as, tmp_path):
    def loosely(number, case):
        return replace(
            case,
            id=np.int64(number),
            subject=number // 2,
            labels={"ill": np.nan if number == 0 else float(case.labels["label"] == "ill")},
            recordings=[Recording(str(case.recordings[0].path))],
            record={"age": np.float32(40 + number), "sex": None},
        )

    run = phonia.run(read_as(loosely), out=tmp_path / "run")
    assert run.task.classes == ("0", "1")
    assert run.metrics["left_out"] == [{"case": "0", "reason": "no label"}]
    assert run.records["age"][3] == 43


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": "ill"}, "`labels` must be a mapping"),
        ({"split": "validation"}, "`split` must be train, test or pretrain, not 'validation'"),
        ({"recordings": Recording("a.wav")}, "`recordings` must be a tuple of Recording"),
        ({"subject": None}, "`subject` must be text"),
    ],
)
def test_other_cases_are_refused_in_the_datasets_name(read_as, change, message):
    with pytest.raises(InputError, match=f"The dataset 'mine' is at fault: .*{message}"):
        phonia.validate(read_as(lambda _, case: replace(case, **change)))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.ones((2, 9)), "gives ndarray, not a Signal"),
        (Signal(np.ones((9, 2)), 20), r"shape \(9, 2\), not \(2, time\)"),
        (Signal(np.ones(9), 20), r"shape \(9,\), not \(2, time\)"),
    ],
)
def test_a_feature_that_gives_another_shape_than_it_declares_is_named(install, tones, result, message):
    class Misfit(FeatureExtractor):
        name = "misfit"

        def output_shape(self, source):
            return FeatureShape("frames", 2, 20)

        def extract(self, signal):
            return result

    install(Misfit)
    pipeline = phonia.Pipeline(input="audio", features=["misfit"])
    with pytest.raises(InputError, match=f"The feature 'misfit' is at fault: .*{message}"):
        phonia.compute_example(phonia.gather_cases(tones)[0], {"voice": pipeline})


def test_a_modality_without_its_sensor_is_refused(install):
    members = {"name": "bare", "load": classmethod(lambda *_: None), "output_shape": lambda _: None}
    with pytest.raises(TypeError, match="has no `sensor` or `suffixes`"):
        phonia.register(type("Bare", (RecordingModality,), members | {"__module__": __name__}))


def test_a_second_sensors_level_counts_among_the_recording_conditions(rows, tmp_path):
    import soundfile

    for number, row in enumerate(rows):
        row["egg"] = f"egg/{number}.wav"
        samples, rate = soundfile.read(write_tone(tmp_path / row["egg"], 150, 0.4, number))
        soundfile.write(tmp_path / row["egg"], samples * (0.1 if row["label"] == "ill" else 1), rate)
    spec = tiny(analyses=["baselines"], metrics=["uar", "auc"])
    voice = spec["branches"]["voice"]
    spec["branches"] = {"glottis": voice | {"input": {"use": "egg", "rate": 8000}}, "voice": voice}
    run = phonia.run(spec, write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    assert np.ptp(run.conditions["level_dbfs"]) < 1 < 19 < np.ptp(run.conditions["egg_level_dbfs"])
    assert "egg level" in run.report.read_text(encoding="utf-8")
    assert run.metrics["analyses"]["baselines"]["conditions"]["auc"]["value"] > 0.95


def test_a_plugins_sensor_keeps_an_ending_that_a_built_in_one_also_reads(install, tmp_path):
    members = {"name": "flow", "sensor": "flow", "suffixes": (".npy",), "__module__": __name__}
    members |= {"load": classmethod(lambda *_: None), "output_shape": lambda _: None}
    install(type("Flow", (RecordingModality,), members))
    table = write_rows(tmp_path / "t.csv", [{"breath": "a.npy", "larynx_array": "b.npy"}])
    (case,) = phonia.gather_cases(table)
    assert {r.name: r.sensor for r in case.recordings} == {"breath": "flow", "larynx": "array"}
