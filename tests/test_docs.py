"""The manual's examples run. `mkdocs build --strict` checks its links, but not the README's."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

import phonia

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def having(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


@having("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(block, names)


@having("yaml")
def test_yaml_examples_are_valid(page):
    """A block is a spec, or part of one, or the keys of a branch."""
    for block in blocks(page, "yaml"):
        content = yaml.safe_load(block)
        content.pop("data", None)
        if content.keys() <= {"input", "features", "augment", "encoder"}:
            content = {"branches": {"voice": content}}
        assert phonia.load_spec({"extends": "demo"} | content).branches


@having("sh")
def test_commands_that_need_no_files_run(page, cli):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["phonia"]:
            alone = words[1] in ("list", "validate") and "--data" not in words
            shown = cli(*words[1:]) if alone else cli(words[1], "--help")
            assert shown.status == 0, line
            assert alone or all(option in shown.out for option in re.findall(r"--[a-z-]+", line)), line


def test_the_readmes_links_lead_to_files_and_headings():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", readme):
        assert (ROOT / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (ROOT / target).read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor
