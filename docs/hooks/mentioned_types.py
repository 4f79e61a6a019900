"""Finds the types that public signatures name but `phonia` does not export, so that each gets an entry."""

from pathlib import Path

import griffe

PACKAGES = {"phonia": "core", "phonia_plugins": "plugins"}
ROOT = Path(__file__).parents[2]


def mentioned_by(paths):
    """The paths of the further types that these objects' annotations name, and so on."""
    loader = griffe.GriffeLoader(search_paths=[ROOT / folder for folder in PACKAGES.values()])
    for package in PACKAGES:
        loader.load(package)
    waiting = [loader.modules_collection[path] for path in paths if path.partition(".")[0] in PACKAGES]
    known, found = {each.canonical_path for each in waiting}, []
    while waiting:
        for path in _names(waiting.pop()):
            if path.partition(".")[0] in PACKAGES:
                named = loader.modules_collection[path]
                if named.canonical_path not in known and not _is_type_variable(named):
                    known.add(named.canonical_path)
                    found.append(named.canonical_path)
                    waiting.append(named)
    return sorted(found, key=lambda path: path.rpartition(".")[2])


def _names(thing):
    if thing.is_class:
        public = [member for name, member in thing.members.items() if not name.startswith("_")]
        return [path for member in public for path in _names(member)]
    annotations = [each.annotation for each in (thing, *(thing.parameters if thing.is_function else ()))]
    parts = (part for a in annotations if isinstance(a, griffe.Expr) for part in a.iterate(flat=True))
    return [part.canonical_path for part in parts if isinstance(part, griffe.ExprName)]


def _is_type_variable(thing):
    return thing.is_attribute and str(thing.value).startswith("TypeVar(")
