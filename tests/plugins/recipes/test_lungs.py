import pandas as pd
import pytest
import soundfile

import phonia
from cohorts import probabilities
from lung_sounds import write_breath, write_lungs

QUICK = {"evaluation.test": {"subject": [f"s{number}" for number in range(9)]}, "training.batch_size": 4}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_lungs(tmp_path_factory.mktemp("lungs"))


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    overrides = QUICK | {"analyses": ["events", "methods"]}
    return phonia.run("lungs", table, out=tmp_path_factory.mktemp("run"), overrides=overrides)


def test_it_learns_the_planted_classes_and_events(run):
    assert run.metrics["scores"]["sprsound-score"] == 1
    assert run.spec["head"]["events"] == ["Crackle", "Wheeze"]
    found = run.metrics["analyses"]["events"]["Any kind"]
    assert (found["marked"], found["found"], found["f1"]["value"]) == (6, 6, 1)
    assert len(pd.read_csv(run.folder / "events.csv")) == 6
    assert "counts as wrong: Normal." in run.report.read_text(encoding="utf-8")
    assert "one cycle of the rate" in run.report.read_text(encoding="utf-8")


def test_predict_lists_events_as_a_table_and_as_labels(run, tmp_path, cli):
    planted = [(0.6, 1.4, "Wheeze"), (3.5, 4.4, "Crackle")]
    write_breath(tmp_path / "new/a.wav", planted, 100, seconds=5)
    write_breath(tmp_path / "new/con.wav", [], 101)
    soundfile.write(tmp_path / "new/silent.wav", [0.0] * 4000, 4000)
    arguments = ("predict", run.folder, tmp_path / "new", "--events", tmp_path / "found.csv")
    result = cli(*arguments)
    assert (result.status, result.out.splitlines()[0][:14]) == (0, "case,predicted")
    found = pd.read_csv(tmp_path / "found.csv")
    assert found[["case", "label"]].to_numpy().tolist() == [["a", "Wheeze"], ["a", "Crackle"]]
    assert found[["start", "end"]].to_numpy().ravel() == pytest.approx([0.6, 1.4, 3.5, 4.4], abs=0.2)
    labels = {path.name: path.read_text() for path in (tmp_path / "found-labels").iterdir()}
    lines = [f"{row.start:.6f}\t{row.end:.6f}\t{row.label}\n" for row in found.itertuples()]
    assert labels == {"a.txt": "".join(lines), "2_con.txt": ""}
    again = cli(*arguments)
    assert again.status == 2
    assert "found-labels is there already" in again.err


def test_times_count_from_the_files_start_and_stay_inside_it(run, tmp_path):
    write_breath(tmp_path / "a.wav", [(4.2, 5.0, "Wheeze")], 102, seconds=5)
    (tmp_path / "new.csv").write_text("audio,start,end\na.wav,2,5\n")
    (event,) = phonia.load(run.folder).find_events(tmp_path / "new.csv").itertuples()
    assert (event.start, event.end) == (pytest.approx(4.2, abs=0.2), pytest.approx(5, abs=0.011))


def test_a_saved_model_needs_no_download(run, table, monkeypatch):
    monkeypatch.setattr("phonia_plugins.encoders.resnet_module.find", None)
    again = phonia.load(run.folder).predict(table).set_index("case").loc[run.predictions["case"]]
    assert probabilities(again) == pytest.approx(probabilities(run.predictions), abs=1e-5)


def test_it_works_without_timed_events_and_then_finds_none(table, tmp_path, cli):
    plain = pd.read_csv(table).drop(columns="events")
    plain.assign(audio=[table.parent / name for name in plain["audio"]]).to_csv(
        tmp_path / "t.csv", index=False
    )
    run = phonia.run(
        "lungs", tmp_path / "t.csv", out=tmp_path / "run", overrides=QUICK | {"analyses": ["events"]}
    )
    assert run.metrics["scores"]["accuracy"] == 1
    assert run.events is None
    result = cli("predict", run.folder, table.parent / "0.wav", "--events", tmp_path / "found.csv")
    assert result.status == 2
    assert "cannot find events" in result.err


def test_a_record_can_join_it(table, tmp_path):
    record = {"input": {"use": "record", "fields": ["age"]}, "encoder": "mlp"}
    overrides = QUICK | {"branches.record": record, "training.epochs": 1, "analyses": []}
    assert phonia.run("lungs", table, out=tmp_path, overrides=overrides).events is not None


def test_lung_events_classifies_each_given_event(table, tmp_path):
    run = phonia.run("lung-events", table, out=tmp_path, overrides=QUICK | {"analyses": []})
    assert run.predictions["case"].str.contains("@").all()
    assert run.metrics["scores"]["accuracy"] == 1


@pytest.mark.parametrize(("recipe", "count"), [("lungs", 5), ("lung-events", 7)])
def test_sprsound_gets_its_finest_classes(recipe, count, corpora):
    from phonia.cases.cohort import load_cohort

    spec = phonia.validate(recipe, corpora / "sprsound")  # two children have stridor
    assert len(load_cohort(spec).task.classes) == count


def test_lung_events_counts_the_recordings_that_have_no_marks(table):
    rows = pd.read_csv(table)
    rows.loc[:4, "events"] = None
    rows.to_csv(table.with_name("partly.csv"), index=False)
    checked = phonia.check(table.with_name("partly.csv"), overrides=["events=true"])
    assert checked.excluded == {"the recording has no marked event": 5}
