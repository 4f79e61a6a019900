import random
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch

import phonia
from cohorts import RATE, probabilities, tiny, write_rows
from phonia_plugins.analyses.explaining import new_cases
from phonia_plugins.analyses.explaining.budget import Costs
from phonia_plugins.analyses.explaining.maps import maps_of
from phonia_plugins.analyses.explaining.mistakes import ConfidentErrors
from phonia_plugins.features.mel_scale import mel_filters

ALL = ["activation-maps", "importance", "confident-errors"]
SECONDS, BURST, HZ = 2.0, 0.25, 2000
FCN, CNN = (
    {"use": "fcn", "channels": [8, 8]},
    {"use": "cnn", "channels": [8, 8, 8], "frames": 32, "dropout": 0},
)
FOREST = {"use": "forest", "trees": 20}
RECORD = {
    "input": {"use": "record", "fields": ["age", "sex", "smoke>=5"]},
    "encoder": {"use": "mlp", "hidden": [8]},
}


def write_bursts(path, rng, start):
    """Noise and a louder low burst that says nothing, and a high one if there is a `start`."""
    time = np.arange(int(SECONDS * RATE)) / RATE
    samples = rng.normal(0, 0.01, len(time))
    for first, hz, level in [(rng.uniform(0.1, 1.6), 500, 0.4), *([(start, HZ, 0.2)] if start else [])]:
        samples += (
            level * np.sin(2 * np.pi * hz * time) * np.sin(np.pi * ((time - first) / BURST).clip(0, 1)) ** 2
        )
    soundfile.write(path, samples, RATE)
    return path


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    """The burst gives the class away, and so does one field. A quarter of the cases lack a record."""
    folder, rng, rows = tmp_path_factory.mktemp("bursts"), np.random.default_rng(0), []
    for number in range(64):
        ill = number % 2
        write_bursts(folder / f"{number}.wav", rng, ill * rng.uniform(0.1, 1.6))
        record = {
            "age": rng.integers(20, 80),
            "sex": rng.choice(["male", "female"]),
            "smoke>=5": ["no", "yes"][ill],
        }
        case = {"subject": f"s{number}", "label": ["healthy", "ill"][ill], "audio": f"{number}.wav"}
        rows.append(case | (record if number % 8 > 1 else {}))
    return write_rows(folder / "table.csv", rows)


def trained(table, out, branches, epochs=10, **changes):
    spec = tiny(**{"analyses": ALL, "evaluation": {"folds": 2}} | changes, branches=branches)
    return phonia.run(
        spec, table, out=out, overrides={"training.epochs": epochs, "training.learning_rate": 0.01}
    )


def voice(encoder=FCN, **changes):
    features = [{"use": "log-mel", "bands": 16, "hop_ms": 20}]
    return {"input": {"use": "audio", "rate": RATE}, "features": features, "encoder": encoder} | changes


@pytest.fixture(scope="module")
def both(bursts, tmp_path_factory):
    branches = {"voice": voice(), "record": RECORD}
    return trained(bursts, tmp_path_factory.mktemp("both"), branches, 4, fusion={"use": "attention"})


@pytest.mark.parametrize(
    ("encoder", "changes"),
    [(FCN, {}), (CNN, {}), (FCN, {"segments": {"use": "fixed", "seconds": 1.2, "overlap": 0.5}})],
    ids=["fcn", "cnn", "segments"],
)
def test_a_map_falls_on_a_planted_event(bursts, tmp_path, encoder, changes):
    run = trained(bursts, tmp_path / "run", {"voice": voice(encoder)}, 12, **changes)
    assert "Where the model looks" in run.report.read_text(encoding="utf-8")
    model, rng = phonia.load(run.folder), np.random.default_rng(1)
    band = mel_filters(RATE, 512, 16, 20, RATE / 2)[:, HZ * 512 // RATE].argmax()
    for start in (0.2, 0.7, 1.1, 1.6):
        examples = model.predict_fully(write_bursts(tmp_path / f"{start}.wav", rng, start), 1).examples
        (found,) = maps_of(phonia.Inspection(model, examples), 1)
        evidence = found.cells[1]
        assert evidence.shape == (16, 10), "no finer than 0.2 s"
        row, column = np.unravel_index(evidence.argmax(), evidence.shape)
        assert abs(row - band) <= 1
        assert abs((column + 0.5) * found.seconds / 10 - start - BURST / 2) < 0.2


@pytest.mark.parametrize(
    ("encoder", "head", "weighed"),
    [
        (RECORD["encoder"], {"use": "classifier"}, True),
        ({"use": "plain"}, {"use": "logistic"}, True),
        ({"use": "plain"}, FOREST, False),
    ],
)
def test_the_field_that_holds_the_label_leads(bursts, tmp_path, encoder, head, weighed):
    run = trained(bursts, tmp_path, {"record": RECORD | {"encoder": encoder}}, 20, head=head)
    first, *rest = run.metrics["analyses"]["importance"]["inputs"]
    assert (first["input"], {row["input"] for row in rest}) == ("smoke>=5", {"age", "sex"})
    assert first["drop"] > 0.1 > max(abs(row["drop"]) for row in rest)
    assert first["weight"] > max(row["weight"] for row in rest) if weighed else first["weight"] is None


def test_taking_a_branch_away_is_predicting_without_it(both, bursts):
    model = phonia.load(both.folder)
    predicted = model.predict_fully(bursts, 64)
    table, examples = predicted.table, predicted.examples
    cases = phonia.Inspection(model, examples)
    np.testing.assert_allclose(cases.probabilities(), probabilities(table), atol=1e-5)
    bare = model.predict_examples([phonia.Example({"voice": each.signals["voice"]}) for each in examples])
    np.testing.assert_allclose(cases.probabilities(without="record"), probabilities(bare), atol=1e-5)
    assert np.isnan(cases.probabilities(without="voice")[:, 0]).tolist() == (~cases.has("record")).tolist()
    counts = {row["branch"]: row["cases"] for row in both.metrics["analyses"]["importance"]["branches"]}
    assert counts == {"voice": 48, "record": 48}


def test_explaining_changes_nothing(both, bursts, tmp_path):
    branches = {"voice": voice(), "record": RECORD}
    plain = trained(bursts, tmp_path, branches, 4, fusion={"use": "attention"}, analyses=[])
    for name in ("predictions.csv", "model/weights.safetensors"):
        assert (plain.folder / name).read_bytes() == (both.folder / name).read_bytes()
    model = phonia.load(both.folder)
    before = torch.get_rng_state(), random.getstate()
    phonia.explain(model, bursts.with_name("1.wav"), out=tmp_path / "page.html")
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == random.getstate()
    assert all(each.grad is None for each in model.network.parameters())


def test_a_forest_gets_no_map_and_a_failure_stops_no_run(bursts, tmp_path, monkeypatch):
    monkeypatch.setattr(phonia.Inspection, "probabilities", lambda *_, **__: 1 / 0)
    branches = {"voice": voice({"use": "statistics"}), "record": RECORD | {"encoder": {"use": "plain"}}}
    with pytest.warns(UserWarning, match="'importance' failed: ZeroDivisionError"):
        run = trained(bursts, tmp_path, branches, head=FOREST)
    page = run.report.read_text(encoding="utf-8")
    assert "What the model relies on" not in page
    assert "Where the model looks" not in page


def test_the_surest_errors_come_first_and_once(finished):
    odds = np.array([0.6, 0.99, 0.9, 0.8])
    told = phonia.Predictions(
        finished.task,
        np.array([0, 1, 0, 0]),
        np.ones(4, int),
        np.c_[1 - odds, odds],
        cases=np.array([0, 1, 2, 2]),
    )
    grid = (
        ConfidentErrors()
        .section(replace(finished, stages=[replace(finished.stages[-1], cases=told)]))
        .blocks[1]
    )
    assert [(row[0], row[-1]) for row in grid.rows] == [
        (finished.cases["case"][2], 0.9),
        (finished.cases["case"][0], 0.6),
    ]


def test_predict_explains_a_few_cases_and_replaces_only_its_own_page(
    both, bursts, tmp_path, monkeypatch, cli
):
    monkeypatch.setattr(new_cases, "MOST_CASES", 3)
    page = tmp_path / "why.html"
    assert len(phonia.explain(both.folder, bursts, out=page)) == 64
    text = page.read_text(encoding="utf-8")
    assert "first 3 of 64" in text
    assert text.count("<img") == 3
    assert text.count("smoke&gt;=5") == 1
    (silent := tmp_path / "empty.wav").touch()
    assert not cli("predict", both.folder, silent, "--explain", page).status
    assert "No prediction" in page.read_text(encoding="utf-8")
    report = both.report.read_bytes()
    for taken in (both.report, bursts):
        with pytest.raises(phonia.InputError, match=taken.name):
            phonia.explain(both.folder, bursts, out=taken)
    assert both.report.read_bytes() == report


def test_a_costly_model_gets_the_fewest_cases_also_in_an_evaluation(both, tones, tmp_path, monkeypatch):
    monkeypatch.setattr(Costs, "of", lambda *_: 1e15)
    run = phonia.evaluate(both.folder, tones, out=tmp_path, overrides={"analyses": ALL})
    assert len(run.probes["activation-maps"]["test"]["cases"]) == 1
    assert len(run.probes["importance"]["test"]["labels"]) == 4
