import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from pydantic import Field

import phonia
from phonia.spec.document import parse
from phonia_plugins.encoders.mlp import Mlp

ROOT = Path(__file__).parents[3]
BRANCH_KEYS = {"input", "features", "augment", "encoder"}


def as_an_editor_reads(text):
    """YAML 1.2 has flags, and numbers such as 1e-3, where phonia's parser keeps words."""

    def typed(node):
        if isinstance(node, dict):
            return {key: typed(value) for key, value in node.items()}
        if isinstance(node, list):
            return [typed(each) for each in node]
        is_json = isinstance(node, str) and re.fullmatch(r"true|false|\d+(\.\d+)?(e-?\d+)?", node)
        return json.loads(node) if is_json and not re.match(r"0\d", node) else node

    return typed(parse(text, "spec"))


@pytest.fixture(scope="module")
def faults():
    schema = phonia.spec_schema()
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    return lambda content: [error.message[:300] for error in validator.iter_errors(content)]


@pytest.mark.parametrize("recipe", phonia.registry().all(phonia.Recipe), ids=lambda recipe: recipe.name)
def test_recipes_pass_as_written_and_resolved(faults, recipe):
    assert not faults(as_an_editor_reads(recipe.path.read_text("utf-8")))
    if recipe.name != "defaults":
        assert not faults(phonia.load_spec(recipe.name).model_dump(mode="json"))


def test_the_manuals_examples_pass(faults):
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
            content = as_an_editor_reads(block)
            content = {"branches": {"voice": content}} if content.keys() <= BRANCH_KEYS else content
            assert not faults(content), page.name


@pytest.mark.parametrize(
    "text",
    [
        "extends: [voice, ../base.yaml]",
        "head: svm",
        "head: {hidden: [8]}",
        "dataset: {use: null, sex_codes: {1: male}}",
        "branches: {voice: null, b: {encoder: {width: null}, features: log-mel, copies: [[gain-and-tilt]]}}",
        "branches: {a: {input: {use: audio, as: b}, features: [{use: mfcc, of: b}, {use: stft, of: [b]}]}}",
        "classes: [0, 1, no]",
        "classes: {a: x, b: [y, 2], c: null}",
        "where: {a: 1, b: [x, true], c: {not: y, min: 2}}",
        "events: yes",
        "decision: {use: calibrated, aim: {use: f1}}",
        "evaluation: {folds: old/folds.csv, test: {site: south}}",
        "comparisons: {a: {b: [seed=1], c: []}}",
    ],
)
def test_shorthands_pass(faults, text):
    assert not faults(as_an_editor_reads(text))


@pytest.mark.parametrize(
    "text",
    [
        "trainig: {}",
        "extends: vioce",
        "head: svn",
        "head: {use: svn}",
        "head: {use: fcn}",
        "head: {use: svm, hidden: [8]}",
        "head: {hiden: [8]}",
        "head: {dropout: 2}",
        "head: [svm]",
        "branches: {a: {encodr: fcn}}",
        "branches: {a: {features: [{use: log-mel, band: 3}]}}",
        "branches: {a: {features: [log-mell]}}",
        "branches: {a: {input: {use: audio, rate: fast}}}",
        "branches: {a: {augment: [{use: coloured-noise, snr_db: [1, loud]}]}}",
        "decision: {use: calibrated, aim: uarr}",
        "training: {epochs: 0}",
        "training: {stages: [{optimiser: adamw}]}",
        "evaluation: {folds: 1}",
        "where: {age: {minimum: 18}}",
        "events: perhaps",
        "comparisons: {a: [seed=1]}",
    ],
)
def test_slips_fail(faults, text):
    assert faults(as_an_editor_reads(text))


def test_a_plugins_options_come_with_their_descriptions_and_defaults(install):
    class Wide(Mlp):
        """A wider one."""

        name = "wide"
        factor: int = Field(3, description="How much wider.")

    install(Wide)
    schema = phonia.spec_schema()
    option = schema["$defs"]["Wide"]["properties"]["factor"]
    assert (option["description"], option["default"]) == ("How much wider.", 3)
    for factor, valid in ((2, True), ("two", False)):
        spec = {"branches": {"a": {"encoder": {"use": "wide", "factor": factor}}}}
        assert Draft7Validator(schema).is_valid(spec) == valid


def test_the_command_prints_and_refreshes_only_its_own_file(cli, tmp_path):
    printed, file = cli("schema").out, tmp_path / "s.json"
    file.write_text(printed[:150])
    assert cli("schema", "--out", file).status == 0
    assert file.read_text() == printed
    file.write_text("{}")
    assert "is there already" in cli("schema", "--out", file).err
    assert file.read_text() == "{}"
