import json
import re

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import phonia
from cohorts import write_rows
from phonia import InputError
from phonia.spec.document import parse
from phonia_plugins.datasets.table import UserTable
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.starting.quoting import inline


def table_of(folder, labels, name="t.csv", **columns):
    """Its recordings are empty files, which only a decoder would mind."""
    rows = []
    for number, label in enumerate(labels):
        (folder / f"{number}.wav").touch()
        more = {column: values[number] for column, values in columns.items()}
        rows.append({"subject": f"s{number}", "label": label, "audio": f"{number}.wav", **more})
    return write_rows(folder / name, rows)


def uncommented(file):
    file.write_text(re.sub(r"(?m)^  # (.*: \{input)", r"  \1", file.read_text("utf-8")), "utf-8")
    return file


@given(st.text() | st.sampled_from(["no", "007", "1e3", "~", "a: b", "a #b", "C:\\new", "\u201cq", "1:30"]))
def test_text_stays_text_for_phonia_and_for_other_readers(text):
    written = f"# {inline(text)}\nkey: {inline({text: [text]})}"
    assert len(written.splitlines()) == 2
    assert parse(written, "spec") == yaml.safe_load(written) == {"key": {text: [text]}}


def test_the_command_writes_a_spec_that_runs_from_anywhere(cli, tones, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = cli("init", tones, "--recipe", "demo", "--out", "my specs/a.yaml")
    assert "phonia run 'my specs/a.yaml' --out 'my specs/a-run'" in shown.out.replace('"', "'")
    text = (tmp_path / "my specs/a.yaml").read_text("utf-8")
    assert text.startswith("# yaml-language-server: $schema=phonia.schema.json\n")
    assert "  - ill  # 9 subjects, 18 cases\n" in text
    assert "data: ../../" in text
    assert len(text.splitlines()) <= 30
    schema = json.loads((tmp_path / "my specs/phonia.schema.json").read_text("utf-8"))
    jsonschema.Draft7Validator(schema).validate(yaml.safe_load(text))
    assert cli("run", "my specs/a.yaml", "--out", "run", "training.epochs=1", "analyses=[]").status == 0


def test_it_overwrites_nothing(tones, tmp_path):
    for name in ("a.yaml", "phonia.schema.json"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="is there already"):
        phonia.init(tones, out=tmp_path / "a.yaml")
    phonia.init(tones, out=tmp_path / "b.yaml")
    assert (tmp_path / "a.yaml").read_text() == (tmp_path / "phonia.schema.json").read_text() == "mine"


def test_awkward_text_stays_text(tmp_path):
    labels = ["no", "007", "a # b", "x: {y}", 'say "a\\n"', "Größe\x7f"]
    field = {"pain: #1": ["yes", "no"] * 15}
    table = table_of(tmp_path, [*labels * 5], "~ #1\nseed: 3.csv", **field)
    spec = phonia.validate(uncommented(phonia.init(table, out=tmp_path / "s.yaml")))
    assert set(spec.classes) == set(labels)
    assert (spec.data, spec.seed) == (table, 0)
    assert spec.branches["record"].input[0].fields == ("pain: #1",)
    assert "# healthy: CLASS" in (tmp_path / "s.yaml").read_text("utf-8")


def test_rare_classes_are_left_out_in_sight(tmp_path):
    labels = ["healthy"] * 6 + ["polyp"] * 5 + ["cyst"] * 4 + ["polyp; cyst"]
    file = phonia.init(
        table_of(tmp_path, labels), out=tmp_path / "s.yaml", overrides=["dataset.label_separator=;"]
    )
    spec = phonia.validate(file)
    assert (list(spec.classes), spec.drop) == (["healthy", "polyp"], ())
    assert "with under 5 subjects to learn from: cyst (4)" in file.read_text("utf-8")


@pytest.mark.parametrize("sizes", [(2, 2), (2, 9), (4, 4, 2)])
def test_few_subjects_get_folds_that_can_be_dealt(rows, tmp_path, sizes):
    labels = [f"class {number}" for number, size in enumerate(sizes) for _ in range(size)]
    table = write_rows(
        tmp_path / "t.csv", [r | {"label": x} for r, x in zip(rows[::2], labels, strict=False)]
    )
    spec = phonia.load_spec(phonia.init(table, out=tmp_path / "s.yaml"))
    quick = {"extends": "demo"} | spec.model_dump(mode="json", include={"classes", "drop", "evaluation"})
    assert len(phonia.deal_folds(quick, table, jobs=1)) >= 4


def test_a_score_gets_a_regressor_and_is_no_input(tmp_path):
    table = table_of(tmp_path, [""] * 12, vhi=[3 * n for n in range(12)], age=[30, 41] * 6)
    spec = phonia.validate(
        uncommented(phonia.init(table, out=tmp_path / "s.yaml", overrides={"target": "VHI"}))
    )
    assert (spec.head.name, spec.target, spec.branches["record"].input[0].fields) == (
        "regressor",
        "vhi",
        ("age",),
    )


@pytest.mark.parametrize("sound", [True, False])
def test_every_other_input_gets_a_branch(rows, tmp_path, install, sound):
    class Neck(Audio):
        name = sensor = "neck"

    install(Neck)
    for number, row in enumerate(rows):
        rng = np.random.default_rng(number)
        np.save(tmp_path / f"{number}.npy", rng.normal(size=4))
        np.save(tmp_path / f"{number}s.npy", rng.normal(size=(2 + number % 3, 5)))
        row |= {"still": f"{number}.npy", "v.1": f"{number}s.npy", "age": 20 + number // 2}
        file = row.pop("audio")
        row |= {"audio": file, "egg": file, "neck": file} if sound else {}
    file = phonia.init(write_rows(tmp_path / "t.csv", rows), out=tmp_path / "s.yaml")
    arrays = ["array-still", "array-v_1"]
    assert list(phonia.validate(file).branches) == (["voice"] if sound else arrays)
    spec = phonia.validate(uncommented(file))
    assert list(spec.branches) == (
        ["voice", *arrays, "egg", "neck", "record"] if sound else [*arrays, "record"]
    )
    assert [spec.branches[name].input[0].width for name in arrays] == [4, 5]
    if not sound:
        phonia.run(file, out=tmp_path / "run", overrides=["analyses=[]"])


def test_a_dataset_names_its_recipe(install, tmp_path):
    class Chests(UserTable):
        name = "chests"
        usual_recipe = "lungs"

    install(Chests)
    table = table_of(tmp_path, ["a", "b"] * 5)
    file = phonia.init(table, out=tmp_path / "s.yaml", overrides=["dataset.use=chests"])
    assert yaml.safe_load(file.read_text("utf-8"))["extends"] == "lungs"


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a"] * 5 + ["b"], {}, r"a \(5 subjects, 5 cases\), b \(1 subject, 1 case\)"),
        (["", ""], {}, "No case has a label"),
        (["a", "b"] * 5, {"overrides": ["target=lable"]}, "Did you mean 'label'"),
        (["a", "b"] * 5, {"overrides": ["seed=1"]}, "Write others in the spec"),
        (["a", "b"] * 5, {"recipe": "lung"}, "Did you mean 'lungs'"),
        (["a", "b"] * 5, {"recipe": "svd-egg"}, "no audio recording 'a_n'"),
    ],
)
def test_a_fault_leaves_no_file(tmp_path, labels, options, message):
    with pytest.raises(InputError, match=message):
        phonia.init(table_of(tmp_path, labels), out=tmp_path / "s.yaml", **options)
    assert not [*tmp_path.glob("*.yaml"), *tmp_path.glob("*.json")]


@pytest.mark.parametrize(
    ("corpus", "recipe"),
    [("voiced", "voice"), ("svd-egg", "voice"), ("svd-sentences", "voice"), ("sprsound", "lungs")],
)
def test_real_corpora(corpora, tmp_path, corpus, recipe):
    file = phonia.init(corpora / corpus, out=tmp_path / "s.yaml")
    assert yaml.safe_load(file.read_text("utf-8"))["extends"] == recipe
    assert "record" in phonia.validate(uncommented(file)).branches
