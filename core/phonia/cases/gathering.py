"""The cases in what a user points at: files, folders, tables and corpora."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from phonia.cases.names import short_names
from phonia.cases.sensors import SOUND, Sensors
from phonia.cases.vetting import vetted
from phonia.components.cases import Case
from phonia.components.inputs import Dataset
from phonia.errors import InputError, some
from phonia.spec.loading import dataset_for, datasets_for

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def read_corpus(path: Path, dataset: Dataset | None = None) -> list[Case]:
    """A corpus's or table's cases as a run reads them, by default with the dataset that recognises it."""
    dataset = dataset or dataset_for(path)()
    if not (cases := vetted(dataset.cases(path), dataset.name)):
        raise InputError(f"{path}: the dataset '{dataset.name}' finds no case.")
    if repeated := [name for name, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"{path}: several cases have the same name: {some(repeated)}.")
    return cases


def gather_cases(inputs: Paths, reader: Dataset | None = None, sensors: Collection[str] = ()) -> list[Case]:
    """The cases of each input, in order. Labels and subjects need not be known.

    A table or corpus is read by `reader` if it can, else by the dataset that recognises it. Any other folder
    is searched for the recordings of `sensors`, by default audio, and any other file is a recording. Files of
    one name from different sensors, such as `p01.wav` and `p01.npy`, are one case.
    """
    installed = Sensors()
    suffixes = installed.endings(sensors or [SOUND])
    found: list[Case | Path] = []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        for path in _expanded(Path(os.path.abspath(given))):  # noqa: PTH100 - links keep their names
            is_recording = path.suffix.lower() in installed.suffixes and not os.path.isdir(path)  # noqa: PTH112
            if not is_recording and (dataset := _dataset(path, reader)):
                found += _described(path, dataset, suffixes)
            elif os.path.isdir(path):  # noqa: PTH112
                if not (files := _recordings_under(path, suffixes)):
                    raise InputError(f"{path} holds no recordings ({', '.join(suffixes)}).")
                found += files
            elif is_recording or os.path.exists(path):  # noqa: PTH110
                found.append(path)
            else:
                raise InputError(f"{given} is not there.")
    if not found:
        raise InputError("Give at least one recording, folder or table.")
    takes = installed.together(dict.fromkeys(each for each in found if isinstance(each, Path)))
    loose = {case.recordings[0].path: case for case in Sensors.as_cases(takes)}
    return _named_apart(
        [loose[e] if isinstance(e, Path) else e for e in found if isinstance(e, Case) or e in loose]
    )


def _dataset(path: Path, reader: Dataset | None) -> Dataset | None:
    fitting = datasets_for(path)
    if reader and (type(reader) in fitting or (all(d.general for d in fitting) and reader.recognises(path))):
        return reader
    return dataset_for(path)() if fitting else None


def _described(path: Path, dataset: Dataset, suffixes: Collection[str]) -> list[Case | Path]:
    """A dataset's cases and, in a user's own folder, the recordings that its table does not name."""
    cases = vetted(dataset.cases_to_predict(path), dataset.name)
    if not (dataset.general and path.is_dir()):
        return [*cases]
    named = {os.path.normpath(recording.path) for case in cases for recording in case.recordings}
    return [*cases, *(file for file in _recordings_under(path, suffixes) if str(file) not in named)]


def _named_apart(cases: list[Case]) -> list[Case]:
    """Two tables may use one name. Its cases are then named by their files, or else numbered."""
    uses = Counter(case.id for case in cases)
    files = short_names({c.recordings[0].path for c in cases if uses[c.id] > 1 and c.recordings})
    taken = {name for name, count in uses.items() if count == 1}
    named = []
    for number, case in enumerate(cases, 1):
        name = case.id
        if uses[name] > 1:
            by_file = files[case.recordings[0].path] if case.recordings else ""
            name = by_file if by_file.endswith(f"/{name}") else name
            while name in taken:
                name += f"#{number}"
            taken.add(name)
        named.append(replace(case, id=name))
    return named


def _expanded(path: Path) -> list[Path]:
    """Windows shells leave `*.wav` to the program."""
    if "*" in path.name and not os.path.exists(path):  # noqa: PTH110
        return sorted(path.parent.glob(path.name)) or [path]
    return [path]


def _recordings_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    files = [
        Path(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        # macOS leaves a ._ file beside each one that it copies.
        if Path(name).suffix.lower() in suffixes and not name.startswith("._")
    ]
    return sorted(files)
