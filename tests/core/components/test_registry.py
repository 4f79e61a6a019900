import subprocess
import sys
import types

import pytest

from parts import Mean
from phonia import Encoder, InputError, hookimpl
from phonia.components.registry import Registry


def plugin(**members):
    module = types.ModuleType("plugin")
    vars(module).update(members)
    return lambda: module


class Unfinished(Encoder):
    name = "unfinished"


@pytest.mark.parametrize(
    ("load", "message"),
    [
        (lambda: __import__("no_such_package"), "ModuleNotFoundError"),
        (plugin(phonia_component=hookimpl(lambda: [Mean])), "unknown hook 'phonia_component'"),
        (plugin(phonia_components=lambda: [Mean]), "phonia_components lacks @hookimpl"),
        (plugin(phonia_components=hookimpl(lambda: [dict])), "not a subclass"),
        (plugin(phonia_components=hookimpl(lambda: [Unfinished])), "does not implement build"),
    ],
)
def test_a_faulty_plugin_is_reported_and_stops_no_other(load, message):
    registry = Registry()
    registry.add("faulty", load)
    registry.add("sound", plugin(phonia_components=hookimpl(lambda: [Mean])))
    (problem,) = registry.problems
    assert "'faulty'" in problem
    assert message in problem
    assert registry.all(Encoder) == [Mean]


def test_a_name_that_two_packages_claim_is_refused():
    registry = Registry()
    registry.add("one", plugin(phonia_components=hookimpl(lambda: [Mean])))
    registry.add("two", plugin(phonia_components=hookimpl(lambda: [type("Other", (Mean,), {})])))
    with pytest.raises(InputError, match="'mean' is claimed by one and two"):
        registry.entry("encoder", "mean")


def test_a_plugins_command_replaces_a_built_in_of_its_name(tmp_path):
    (tmp_path / "aaa.py").write_text(
        "import phonia\ndef export():\n    print('theirs')\n"
        "@phonia.hookimpl\ndef phonia_commands():\n    return [export]\n"
    )
    (about := tmp_path / "aaa-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: aaa\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[phonia]\naaa = aaa\n")
    command = [sys.executable, "-m", "phonia", "export"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "theirs\n"
