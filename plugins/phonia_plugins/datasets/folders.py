"""A folder for each class, with the subject in the files' names."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, Field

from phonia import Case, Dataset, InputError, Row, Sensors, Table, some
from phonia_plugins.datasets.joining import Placing, stray_cases, takes_among
from phonia_plugins.datasets.listing import folders_in
from phonia_plugins.datasets.patterns import MISFIT, Pattern, checked, example_for, recordings_under
from phonia_plugins.datasets.row_cases import cases_of
from phonia_plugins.datasets.sensors import SOUND
from phonia_plugins.datasets.table import UserTable, table_files

# Training sets aside its own cases for early stopping, so a validation folder joins the training one.
_SPLIT_FOLDERS = dict.fromkeys(("train", "training", "val", "valid", "validation", "dev"), "train") | {
    name: name for name in ("test", "testing", "pretrain")
}


class Folders(Dataset):
    """Your own recordings, in a folder for each class.

    The class folders may lie in `train` and `test` folders. `pattern` reads the subject from each file's path
    and, if you wish, its `visit`, `task`, `age`, `sex` and other fields.
    """

    name = "folders"
    general = True

    pattern: Annotated[str | None, AfterValidator(checked)] = Field(
        None, description="How the files are named, as in `'{subject}_*.wav'` or `'{subject}/{task}.wav'`."
    )
    one_file_per_subject: bool = Field(False, description="Each file is another person.")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        with suppress(OSError):
            filled = (folder for folder in folders_in(path) if any(recordings_under(folder)))
            return len(list(islice(filled, 2))) == 2 and not UserTable.recognises(path)
        return False

    def cases(self, path: Path) -> list[Case]:
        root = path.absolute()
        pattern = Pattern(self.pattern) if self.pattern else None
        placing = Placing(_require_recordings(root, hidden=False), pattern)
        below = {file: file.parts[len(root.parts) :] for take in placing.takes for file in take.values()}
        tops = {parts[0].casefold() for parts in below.values() if len(parts) > 1}
        depth = 2 if tops and tops <= _SPLIT_FOLDERS.keys() else 1
        fields = pattern.fields if pattern else []
        if "subject" not in fields and not self.one_file_per_subject:
            raise _no_subject(root, _example(below, depth))
        rows, fitted = [], True
        for take in placing.takes:
            parts = below[next(iter(take.values()))]
            if (named := pattern.read_any(take.values()) if pattern else {}) is None:
                placing.refuse(take, MISFIT)
                fitted = False
            elif len(parts) <= depth and "label" not in named:
                placing.refuse(take, "not in a class's folder")
            else:
                split = _SPLIT_FOLDERS.get(parts[0].casefold(), "") if depth == 2 else ""
                label = parts[depth - 1] if len(parts) > depth else ""
                cells = {"label": label, "split": split, **named, **placing.cells(take)}
                rows.append(Row(0, cells, "/".join(parts)))
        if not rows:
            fault = "is in a folder for its class"
            if not fitted:
                fault = f"fits '{self.pattern}'. For example, {_example(below, depth)}"
            raise InputError(f"No recording under {path} {fault}.")
        columns = tuple(dict.fromkeys(["label", "split", *fields, *placing.columns]))
        filled = tuple(replace(row, cells={**dict.fromkeys(columns, ""), **row.cells}) for row in rows)
        cases = cases_of(Table(root, columns, filled), {}, apart=("label", "split"))
        return cases + stray_cases(placing.strays(), root)

    def cases_to_predict(self, path: Path) -> list[Case]:
        # Another sensor's lone files are added by `gather_cases`, for a model that reads them.
        return Sensors.as_cases(takes_among(_require_recordings(path.absolute(), hidden=True)))


def _require_recordings(root: Path, *, hidden: bool) -> list[Path]:
    if files := sorted(recordings_under(root, hidden=hidden)):
        return files
    raise InputError(f"{root} is not a folder that holds recordings.")


def _example(below: dict[Path, tuple[str, ...]], depth: int) -> str:
    sensors = Sensors()
    sounds = [parts for file, parts in below.items() if sensors.of(file) == SOUND] or list(below.values())
    deepest = max(sounds, key=len)
    example = example_for(PurePosixPath(*deepest[depth:] or deepest[-1:]))
    if any(depth < len(parts) < len(deepest) for parts in sounds):
        return f"{example}, but would be wrong for the files that lie less deep"
    return example


def _no_subject(root: Path, example: str) -> InputError:
    tables = some(file.name for file in table_files(root))
    return InputError(
        f"{root}: say who was recorded, so that no one is both trained on and tested on. Set dataset.pattern"
        f" to the form of the files' names: {example}. The subject must be the person, not a visit or a date."
        " If each file is another person, set dataset.one_file_per_subject=true."
        + (f" If a table ({tables}) describes the recordings, give its path as the data." if tables else "")
    )
