"""The example package, installed with pip beside phonia, does what its tutorial says."""

import ast
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import phonia

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "phonia-accelerometer"
PACKAGE = EXAMPLE / "src" / "phonia_accelerometer"
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
SHOWN = dict(re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', TUTORIAL, re.M | re.S))


def command(start):
    """The arguments of the tutorial's one command that starts so."""
    (line,) = re.findall(rf"^\$ phonia ({start}.*)", TUTORIAL.replace("\\\n", ""), re.M)
    return shlex.split(line)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A copy of the example, in which pip may leave its build files."""
    folder = tmp_path_factory.mktemp("example") / "copy"
    return shutil.copytree(
        EXAMPLE, folder, ignore=shutil.ignore_patterns("build", "*.egg-info", "__pycache__")
    )


@pytest.fixture(scope="module")
def python(work):
    """Runs Python in the copy, with the example installed in a folder of its own."""
    site = work.parent / "site"

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=work,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Warning" not in done.stderr
        return done.stdout

    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, ".")
    return python


@pytest.fixture(scope="module")
def study(python, work):
    python("-m", "phonia", *command("synthetic-neck-study"))
    return work / "study"


@pytest.fixture(scope="module")
def trained(python, work, study):
    python("-m", "phonia", *command("run voice-and-neck"))
    return work / "neck-run"


def test_it_is_listed(python):
    listed = {tuple(line.split()[:2]) for line in python("-m", "phonia", "list").splitlines()}
    assert listed >= {
        ("dataset", "neck-study"),
        ("modality", "accelerometer"),
        ("feature", "tilt"),
        ("fusion", "gated"),
        ("recipe", "voice-and-neck"),
    }


def test_its_own_tests_pass(python):
    passed = python("-m", "pytest", "-v")
    assert "test_conforms[dataset:neck-study:gives_well_formed_cases] PASSED" in passed
    assert "test_conforms[fusion:gated:ignores_absent_branches] PASSED" in passed


def test_it_learns_the_planted_effect(trained, study):
    table = pd.read_csv(trained / "predictions.csv")
    worn = pd.read_csv(study / "neck-study.csv")["sensor_worn"] == "yes"
    assert (table["predicted"] == table["label"])[worn].mean() >= 0.9
    assert (len(table), table["predicted"].count(), worn.sum()) == (48, 48, 44)
    assert json.loads((trained / "metrics.json").read_bytes())["problems"] == []


def test_it_predicts_from_each_sensors_files(python, trained):
    more = ["study/S05/second.wav", "study/S05/second.acc", "study/S01/second.wav"]
    table = pd.read_csv(io.StringIO(python("-m", "phonia", *command("predict"), *more)))
    assert len(table) == table["predicted"].count() == 3
    assert table["predicted"][:2].tolist() == ["hyperfunction", "healthy"]


def test_without_the_package_the_model_names_it(trained, cli, monkeypatch):
    monkeypatch.chdir(trained.parent)
    refused = cli(*command("predict"))
    assert refused.status == 2
    assert "of the package phonia-accelerometer, which is not installed" in refused.err
    assert refused.err.replace("\\", "/") in TUTORIAL


@pytest.mark.usefixtures("install")  # puts the registry back
def test_the_one_file_trials_work(study, tones, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(study, "study")
    for file in ("tilt.py", "neck_study.py"):
        shutil.copy(PACKAGE / file, file)
    assert "split_hz" in cli(*command("list feature")).out
    quick = ["--data", tones, "training.epochs=1", "evaluation.folds=2", "analyses=[]"]
    assert cli(*command("run demo"), *quick).status == 0
    assert "no installed modality reads accelerometer" in cli(*command("check")).out
    exec(SHOWN["check_neck_study.py"], {})


def test_the_tutorial_shows_every_file_as_it_is():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.yaml"), EXAMPLE / "pyproject.toml"]
    for file in [*files, EXAMPLE / "tests" / "test_conformance.py"]:
        assert SHOWN[file.relative_to(EXAMPLE).as_posix()] == file.read_text(encoding="utf-8")


def test_a_feature_takes_under_25_lines():
    assert len((PACKAGE / "tilt.py").read_text(encoding="utf-8").splitlines()) < 25


def test_it_imports_only_public_names():
    imported = set()
    for file in [*PACKAGE.rglob("*.py"), *(EXAMPLE / "tests").glob("*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {module + each.name for each in node.names}
    ours = {name for name in imported if name.partition(".")[0] in ("phonia", "phonia_plugins")}
    assert "phonia.Dataset" in ours
    assert ours <= {"phonia.testing", *(f"phonia.{name}" for name in phonia.__all__)}
