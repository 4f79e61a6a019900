"""The built manual: its reference follows the registry, and it works from disk with no other host."""

import re
from pathlib import Path
from typing import Literal

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from pydantic import Field

import phonia
import phonia.testing


class Oracle(phonia.Component):
    """A kind that the manual has never heard of."""

    kind = "oracle"
    name = "delphi"
    riddles: int = Field(3, ge=1, le=9, description="How many to pose.")
    moods: tuple[Literal["kind", "cruel"], ...] = Field(("kind",), description="Its moods.")


def consult():
    """Ask the oracle."""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, registry = tmp_path_factory.mktemp("site"), phonia.registry()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "entries", registry.entries)
        patch.setattr(registry, "commands", registry.commands)
        registry.replace("trial", [Oracle], [consult])
        build(load_config(str(Path(__file__).parents[2] / "mkdocs.yml"), site_dir=str(folder)))
    return folder


def words(page):
    return " ".join(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8")).split())


def test_a_new_kind_and_command_appear_unasked(site):
    oracle = words(site / "reference" / "oracle.html")
    assert "riddles integer ≥ 1, ≤ 9 3 How many to pose." in oracle
    assert "moods list of kind or cruel [kind] Its moods." in oracle
    assert "Ask the oracle." in words(site / "reference" / "commands.html")
    assert "reference/oracle.html" in (site / "index.html").read_text(encoding="utf-8")


def test_every_public_name_has_an_entry(site):
    pages = "".join(page.read_text(encoding="utf-8") for page in (site / "reference").glob("*.html"))
    names = [*phonia.__all__, *(f"testing.{name}" for name in phonia.testing.__all__)]
    inherited = ["FeatureExtractor.follow_up", "Metric.tasks"]
    assert [name for name in names + inherited if f'id="phonia.{name}"' not in pages] == []
    assert "phonia.measure" in words(site / "reference" / "functions.html")


def test_no_page_loads_from_another_host(site):
    outside = re.compile(r'src="(https?:)?//|<link[^>]*href="(https?:)?//')
    assert [p.name for p in site.rglob("*.html") if outside.search(p.read_text(encoding="utf-8"))] == []


def test_search_works_from_disk(site, visit):
    page = visit(site / "recipes" / "voice.html")
    page.locator(".md-search__input").press_sequentially("wavegram", delay=50)
    page.locator(".md-search-result__link[href*='egg.html']").first.wait_for()
    assert [event for event in page.events if not event.startswith("file:")] == []
