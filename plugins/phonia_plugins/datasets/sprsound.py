"""SPRSound: children's lung sounds from a stethoscope, labelled by record and by event."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from phonia import Case, Event, InputError, Recording
from phonia_plugins.datasets.corpus import Corpus
from phonia_plugins.datasets.listing import files_in, files_under

_PREFIXES = ("{}", "{}2022", "BioCAS2022/{}2022", "BioCAS2022/{}")
_TEST_SETS = ("inter", "intra")
_FILE_NAME = re.compile(r"(?P<patient>\d+)_(?P<age>\d+(\.\d+)?)_(?P<sex>[01])_(?P<site>p\d+)_\d+")
_THREE_CLASSES = {
    "Normal": "Normal",
    "CAS": "Adventitious",
    "DAS": "Adventitious",
    "CAS & DAS": "Adventitious",
    "Poor Quality": "Poor Quality",
}


class SprSound(Corpus):
    """SPRSound 2022: lung sounds of children, with timed events (Zhang et al. 2022).

    The targets are `five-class` (Normal, CAS, DAS, CAS & DAS, Poor Quality) and `three-class` (Normal,
    Adventitious, Poor Quality). The record has `age`, `sex`, `site` (p1 to p4) and `set` (train, inter,
    intra). The test sets, where they are there, are the test split.
    """

    name = "sprsound"
    title = "SPRSound"
    usual_recipe = "lungs"
    layout = "train_wav and train_json, or train2022_wav and train2022_json"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return any(_folders(folder, split) for split in ("train", "test"))

    def read(self, folder: Path) -> list[Case]:
        cases = {}
        if training := _folders(folder, "train"):
            cases = {case.id: case for case in _training_cases(*training)}
        if test := _folders(folder, "test"):
            for case in _test_cases(*test):
                if first := cases.get(case.id):
                    fault = f"also in the {first.record['set']} set"
                    case = replace(case, id=f"{case.id}-{case.record['set']}", fault=fault)
                cases[case.id] = case
        return list(cases.values())


def _folders(root: Path, split: str) -> tuple[Path, Path] | None:
    for prefix in _PREFIXES:
        sounds, annotations = (root / f"{prefix.format(split)}_{kind}" for kind in ("wav", "json"))
        if sounds.is_dir() and annotations.is_dir():
            return sounds, annotations
    return None


def _training_cases(sounds: Path, annotations: Path) -> list[Case]:
    # Going by both folders, a recording that is missing is reported, not skipped.
    stems = {file.stem for file in (*files_in(sounds, (".wav",)), *files_in(annotations, (".json",)))}
    if not stems:
        raise InputError(f"{sounds} holds no recordings.")
    return [_case(sounds / f"{stem}.wav", annotations / f"{stem}.json", "train") for stem in sorted(stems)]


def _test_cases(sounds: Path, annotations: Path) -> list[Case]:
    paths = {path.stem: path for path in files_under(sounds, (".wav",), 1)}
    cases = [
        _case(paths.get(annotation.stem, sounds / f"{annotation.stem}.wav"), annotation, name)
        for name in _TEST_SETS
        for annotation in files_in(annotations / f"{name}_test_json", (".json",))
    ]
    if lacking := sorted(paths.keys() - {case.id for case in cases}):
        raise InputError(
            f"{paths[lacking[0]]} has no annotation in {annotations}/inter_test_json or intra_test_json."
        )
    return cases


def _case(sound: Path, annotation: Path, set_name: str) -> Case:
    name = _FILE_NAME.fullmatch(sound.stem)
    if name is None:
        raise InputError(f"{sound} is not named <patient>_<age>_<sex>_<site>_<recording>.wav.")
    label, events = _read_annotation(annotation)
    return Case(
        id=sound.stem,
        subject=name["patient"],
        labels={"five-class": label, "three-class": _THREE_CLASSES[label]},
        recordings=(Recording(sound),),
        record={
            "age": float(name["age"]),
            "sex": "male" if name["sex"] == "0" else "female",
            "site": name["site"],
            "set": set_name,
        },
        events=events,
        split="test" if set_name in _TEST_SETS else "train",
        origin=f"{annotation.parent.name}/{annotation.name}",
    )


def _read_annotation(path: Path) -> tuple[str, tuple[Event, ...]]:
    try:
        described = json.loads(path.read_bytes())
        # The files have the first key; the corpus's README gives the second.
        label = str(described.get("record_annotation") or described["recording_annotation"])
        events = [_event(event) for event in described.get("event_annotation", ())]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a SPRSound annotation ({type(error).__name__}: {error}).") from error
    if label not in _THREE_CLASSES:
        raise InputError(f"{path}: '{label}' is not one of {', '.join(_THREE_CLASSES)}.")
    return label, tuple(sorted(events, key=lambda event: (event.start, event.end, event.label)))


def _event(described: Any) -> Event:
    label = described["type"].replace("Wheeze & Crackle", "Wheeze+Crackle")
    start, end = float(described["start"]) / 1000, float(described["end"]) / 1000
    if not 0 <= start <= end < math.inf:
        raise ValueError(f"an event runs from {start:g} s to {end:g} s")
    return Event(start, end, label)
