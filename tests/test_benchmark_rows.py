"""The benchmark of everything knows every recipe and command."""

import pytest

import phonia
from benchmarks.every_row.rows import COMMANDS, RECIPES, every_row


def test_each_recipe_and_command_has_a_row_and_none_is_stale():
    assert set(every_row()) == {f"run {name}" for name in RECIPES} | set(COMMANDS)


def test_a_recipe_or_command_without_a_row_is_refused(install, tmp_path):
    def brand_new():
        pass

    (tmp_path / "novel.yaml").write_text("extends: demo\n")
    install(*phonia.recipes_in(tmp_path))
    phonia.registry().commands.append(brand_new)
    with pytest.raises(LookupError, match="no row for the recipe novel, the command brand-new"):
        every_row()
