import shutil

import jsonschema
import numpy as np
import pytest
import soundfile

import phonia
from cohorts import tiny, write_rows, write_tone
from lung_sounds import write_breath, write_lungs
from phonia import FeatureShape, Modality, RecordingModality, Signal
from phonia_plugins.serving import drawing, explanations
from phonia_plugins.serving.form import Form
from voices import hiss, sustained

NO_PREDICTION = {"predicted": None, "probabilities": {}, "cautions": []}


def answer(client, files, data=None, path="/predict"):
    """It must be as the server's own OpenAPI says."""
    parts = {name: (file.name, file.read_bytes()) for name, file in files.items()}
    response = client.post(path, files=parts | {name: (None, text) for name, text in (data or {}).items()})
    described = client.get("/openapi.json").json()["paths"][path]["post"]["responses"]
    schema = described[str(response.status_code)]["content"]["application/json"]["schema"]
    jsonschema.validate(response.json(), schema)
    return response.json()


def trained(folder, rows, **changes):
    phonia.run(tiny(**changes), write_rows(folder / "table.csv", rows), out=folder / "run")
    return phonia.load(folder / "run")


@pytest.mark.parametrize(
    ("recordings", "record"),
    [
        (["audio"], {}),
        (["egg"], {"age": "41,5", "sex": "F"}),
        (["audio", "egg"], {"age": "52", "sex": "man", "smoker": "Y", "<b>work": "Talks"}),
        (["audio"], {"age": "", "smoker": "n/a", "<b>work": "never met"}),
        ([], {"age": "33", "smoker": "no"}),
    ],
)
def test_the_probabilities_are_those_of_predict(client, model, tone, tmp_path, recordings, record):
    files = dict.fromkeys(recordings, tone)
    table = write_rows(tmp_path / "new.csv", [{"subject": "x", "audio": ""} | files | record])
    (row,) = model.predict(table).to_dict("records")
    given = answer(client, files, record)
    assert given["predicted"] == row["predicted"] is not None
    assert given["probabilities"] == pytest.approx({c: row[f"p_{c}"] for c in model.classes}, abs=1e-6)
    assert given["reason"] == ""
    assert all(caution in row["reason"] for caution in given["cautions"])


@pytest.mark.parametrize(("content", "reason"), [(b"Dear doctor, " * 9, "not audio"), (b"", "empty")])
def test_an_unusable_recording_has_a_reason_and_no_class_even_with_a_record(
    client, tmp_path, content, reason
):
    (file := tmp_path / "letter.wav").write_bytes(content)
    assert answer(client, {"audio": file}, {"age": "40"}) == NO_PREDICTION | {"reason": f"voice: {reason}"}


def test_an_input_that_was_not_used_is_named_beside_the_class(client, tone, tmp_path):
    soundfile.write(tmp_path / "flat.wav", np.zeros(8000), 8000)
    given = answer(client, {"audio": tone, "egg": tmp_path / "flat.wav"})
    assert given["predicted"]
    assert given["reason"] == "glottis: silent"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([("smokr", (None, "no"))], "no input 'smokr'. Did you mean 'smoker'?"),
        ([("audoi", ("a.wav", b"x"))], "no input 'audoi'. Did you mean 'audio'?"),
        ([("audio", (None, "a.wav"))], "curl -F audio=@FILE"),
        ([("age", ("a.txt", b"4"))], "'age' takes text"),
        ([("smoker", (None, "y" * 201))], "at most 200 bytes"),
        ([("age", (None, "4")), ("Age", (None, "5"))], "'age' is given twice"),
        ([("age", (None, "400"))], "age '400' is not an age"),
        ([("sex", (None, "1"))], "sex '1' is not understood"),
    ],
)
def test_a_wrong_input_is_refused_by_name(client, parts, message):
    response = client.post("/predict", files=parts)
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_openapi_lists_the_models_own_inputs_and_no_page_loads_from_elsewhere(client):
    body = client.get("/openapi.json").json()["paths"]["/predict"]["post"]["requestBody"]
    inputs = body["content"]["multipart/form-data"]["schema"]["properties"]
    assert list(inputs) == ["audio", "egg", "age", "sex", "smoker", "<b>work"]
    assert (inputs["egg"]["format"], inputs["age"]["type"]) == ("binary", "number")
    assert inputs["<b>work"]["examples"] == ["<i>sings", "talks"]
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_numbers_of_a_named_recording(serve, rows, tone, tmp_path):
    rows = [{"subject": r["subject"], "vowel": r["audio"], "label": n % 7} for n, r in enumerate(rows)]
    model = trained(tmp_path, rows, head="regressor")
    client, number = serve(model), pytest.approx(model.predict(tone)["predicted"][0], abs=1e-6)
    for name in ("vowel", "audio"):  # as in `predict`, a bare recording is the model's only one
        given = answer(client, {name: tone})
        assert (given["predicted"], given["numbers"], given["probabilities"]) == (
            number,
            {"label": number},
            {},
        )
    assert answer(client, {"vowel": tmp_path / "table.csv"})["numbers"] == {}


def test_an_unusual_age_is_flagged_apart_from_the_reason_though_the_model_does_not_read_it(
    serve, rows, tone, tmp_path
):
    client = serve(trained(tmp_path, [row | {"age": 30 + n // 2} for n, row in enumerate(rows)]))
    usual, old = (answer(client, {"audio": tone}, {"age": age}) for age in ("40", "90"))
    assert set(old["cautions"]) - set(usual["cautions"]) == {"age is 90 (in training 30 to 47)"}
    assert (old["probabilities"], old["reason"]) == (usual["probabilities"], "")


def test_several_diagnoses(serve, rows, tone, tmp_path):
    rows = [r | {"label": r["label"].replace("ill", "cyst;polyp")} for r in rows]
    dataset = {"use": "table", "label_separator": ";"}
    model = trained(tmp_path, rows, head="multi-label", dataset=dataset)
    (row,), given = model.predict(tone).to_dict("records"), answer(serve(model), {"audio": tone})
    assert given["probabilities"] == pytest.approx({"cyst": row["p_cyst"], "polyp": row["p_polyp"]}, abs=1e-6)
    assert given["diagnoses"] == row["predicted"].split("; ") == ["cyst", "polyp"]


def test_events_are_those_of_predict(serve, tmp_path):
    spec = tiny(head={"use": "detector", "hidden": []})
    spec["training"]["epochs"], spec["evaluation"]["folds"] = 12, 2
    phonia.run(spec, write_lungs(tmp_path, 24), out=tmp_path / "run")
    model, new = phonia.load(tmp_path / "run"), write_breath(tmp_path / "new.wav", [(1, 2, "Wheeze")], 99)
    events = answer(serve(model), {"audio": new})["events"]
    assert events
    assert events == list(map(pytest.approx, model.find_events(new).drop(columns="case").to_dict("records")))


class Pressure(RecordingModality):
    """Numbers in a text file, ten a second. A `.list` file names another."""

    name = sensor = "pressure"
    suffixes = (".prs", ".list")

    @classmethod
    def companions(cls, path):
        return (path.parent / path.read_text(),) if path.suffix == ".list" else ()

    @classmethod
    def load(cls, source):
        (path,) = cls.companions(source.path) or (source.path,)
        return Signal(np.loadtxt(path, np.float32)[None], 10)

    def output_shape(self):
        return FeatureShape("frames", 1, 10)


def test_another_packages_sensor_is_served_within_the_same_limits(serve, install, rows, tmp_path):
    install(Pressure)
    for n, row in enumerate(rows):
        row["vowel_pressure"] = row.pop("audio") + ".prs"
        np.savetxt(tmp_path / row["vowel_pressure"], np.random.default_rng(n).random(20))
    model = trained(tmp_path, rows, branches={"air": {"input": "pressure", "encoder": "statistics"}})
    client, file = serve(model), tmp_path / rows[0]["vowel_pressure"]
    assert client.get("/model").json()["files"] == [
        {"name": "vowel_pressure", "suffixes": [".prs", ".list"], "sound": False}
    ]
    assert answer(client, {"vowel_pressure": file})["predicted"]
    (tmp_path / "other.list").write_text(str(file))
    assert "refers to other files" in answer(client, {"vowel_pressure": tmp_path / "other.list"})["detail"]
    np.savetxt(file, np.arange(1201))
    assert "longer than the limit" in answer(client, {"vowel_pressure": file})["detail"]


def test_an_input_whose_fields_are_not_known_cannot_be_served(model, monkeypatch):
    class Mood(Modality):
        """Reads the record, and does not say what of it."""

        name = "mood"
        select = load = output_shape = lambda *_: None

    monkeypatch.setattr(phonia.Spec, "modalities", lambda _: [Mood()])
    with pytest.raises(phonia.InputError, match="'mood' cannot be served"):
        Form(model)


@pytest.fixture
def vowel(tmp_path):
    soundfile.write(tmp_path / "vowel.wav", sustained(1, f0_hz=150), 16_000)
    return tmp_path / "vowel.wav"


def test_an_explanation_has_the_same_answer_a_map_and_the_measures_of_measure(client, vowel):
    given = answer(client, {"audio": vowel}, {"age": "50"}, "/explain")
    assert answer(client, {"audio": vowel}, {"age": "50"}).items() <= given.items()
    assert [each["title"][:14] for each in given["pictures"]] == ["Activation map", "The recording"]
    assert {"branch": "record", "input": "age"}.items() <= given["effects"][2].items()
    values = {each["title"]: each["value"] for each in given["measures"][0]["values"]}
    assert values["F0 mean (Hz)"] == pytest.approx(150, rel=0.02)
    assert values["HNR (dB)"] == phonia.measure(vowel)["hnr_db"][0]
    assert given["notes"] == []


def test_noise_is_drawn_and_not_measured(client, tmp_path):
    soundfile.write(tmp_path / "breath.wav", hiss(1, 0.1), 16_000)
    given = answer(client, {"audio": tmp_path / "breath.wav"}, path="/explain")
    assert (len(given["pictures"]), given["measures"]) == (2, [])
    assert given["notes"] == ["The recording 'audio' has no voice measures: it is not voiced."]


@pytest.mark.parametrize(
    ("module", "name", "pictures", "measures"),
    [(explanations, "grounds_of", 1, 1), (explanations, "readings_of", 2, 0), (drawing, "drawn", 0, 1)],
)
def test_a_part_that_fails_costs_nothing_else(client, vowel, monkeypatch, module, name, pictures, measures):
    monkeypatch.setattr(module, name, lambda *_, **__: {}["/home/someone"])
    given = answer(client, {"audio": vowel}, path="/explain")
    assert given["predicted"]
    assert (len(given["pictures"]), len(given["measures"])) == (pictures, measures)
    assert given["notes"][0].endswith("(KeyError).")


def test_the_name_of_a_file_does_not_matter(client, tone, tmp_path):
    expected = answer(client, {"audio": tone})
    assert answer(client, {"audio": shutil.copy(tone, tmp_path / "blob")}) == expected
    for name in ("../../elsewhere.wav", "C:\\x\\con.wav", "x" * 300):
        assert client.post("/predict", files={"audio": (name, tone.read_bytes())}).json() == expected
    assert (
        answer(client, {"audio": write_tone(tmp_path / "a.flac", 1300)})["predicted"] == expected["predicted"]
    )


def test_an_array_is_sent_under_its_tables_column_and_two_channels_get_advice(serve, rows, tone, tmp_path):
    for number, row in enumerate(rows):
        row["larynx"] = f"{number}.npy"
        np.save(tmp_path / row["larynx"], np.random.default_rng(number).normal(row["label"] == "ill", 1, 8))
    spec = tiny()
    spec["branches"]["still"] = {"input": "array", "encoder": "plain"}
    model = phonia.load(phonia.run(spec, write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run").folder)
    soundfile.write(tmp_path / "two.wav", np.random.default_rng(0).normal(0, 0.1, (4000, 2)), 8000)
    sent = {"larynx": (tmp_path / "0.npy").read_bytes(), "audio": (tmp_path / "two.wav").read_bytes()}
    answer = serve(model).post("/predict", files=sent).json()
    assert answer["reason"] == "voice: 2 channels that differ: send only one"
    assert answer["probabilities"]["ill"] == pytest.approx(model.predict(tmp_path / "0.npy")["p_ill"][0])
