"""Virufy's clinical set: coughs of hospital patients who had a PCR test for COVID-19."""

import re
from collections import defaultdict
from pathlib import Path

from phonia import Case, InputError, Recording, Row, Value
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import field_name, known, yes_or_no
from phonia_plugins.datasets.corpus import HEALTHY, POSITIVE, Corpus, table_in, table_with
from phonia_plugins.datasets.listing import files_in

_FILE_NAME = re.compile(r"(pos|neg)-\d+-(?P<patient>\d+)(-.*)?", re.IGNORECASE)
_SUFFIXES = (".mp3", ".wav", ".flac")  # of two copies, the earlier kind is read
_FOLDERS = {"neg": HEALTHY, "pos": POSITIVE}
_RESULTS = {"negative": HEALTHY, "positive": POSITIVE}
_LISTS = ("medical_history", "patient_reported_symptoms")


class Virufy(Corpus):
    """Virufy's clinical set: 121 coughs of 16 patients. A case is a cough.

    The target is `covid` (healthy, positive), and the recording is `cough`. A patient's original recording is
    read only if none of the coughs cut from it is there. The record has `age`, `sex`, `smoker` and symptoms.
    """

    name = "virufy"
    title = "Virufy"
    layout = "clinical/labels.csv, with clinical/segmented or clinical/original"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        clinical = _clinical(folder)
        return table_in(clinical, "labels") is not None and any(
            _FILE_NAME.fullmatch(path.stem)
            for kind in ("segmented", "original")
            for path in _files(clinical / kind)
        )

    def read(self, folder: Path) -> list[Case]:
        clinical = _clinical(folder)
        rows: dict[str, Row] = {}
        for row in table_with(table_in(clinical, "labels") or folder, "cough_filename", "corona_test").rows:
            name = _FILE_NAME.fullmatch(Path(row.cells["cough_filename"].replace("\\", "/")).stem)
            if name is None:
                raise row.error("cough_filename", "is not named like pos-0421-084-cough-m-50.mp3.")
            if _result(first := rows.setdefault(name["patient"], row)) != _result(row):
                raise row.error("corona_test", f"is not that patient's result in row {first.line}.")
        asked = sorted({item for row in rows.values() for item in _listed(row)})
        coughs = _by_patient(clinical / "original") | _by_patient(clinical / "segmented")
        return [
            _case(path, patient, rows.get(patient), asked)
            for patient in sorted(coughs)
            for path in coughs[patient]
        ]


def _clinical(folder: Path) -> Path:
    return folder / "clinical" if (folder / "clinical").is_dir() else folder


def _files(folder: Path) -> list[Path]:
    found: dict[str, Path] = {}
    for suffix in _SUFFIXES:
        for path in (path for name in _FOLDERS for path in files_in(folder / name, (suffix,))):
            found.setdefault(path.stem, path)
    return sorted(found.values())


def _by_patient(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in _files(folder):
        if not (name := _FILE_NAME.fullmatch(path.stem)):
            raise InputError(
                f"{path} is not named like pos-0421-084-cough-m-50.mp3, so its patient is unknown."
            )
        found[name["patient"]].append(path)
    return found


def _case(path: Path, patient: str, row: Row | None, asked: list[str]) -> Case:
    covid = _FOLDERS[path.parent.name]
    return Case(
        id=path.stem,
        subject=patient,
        labels={"covid": covid},
        recordings=(Recording(path, "cough"),),
        record=_record(row, asked) if row else {},
        origin=row.where if row else path.name,
        fault="its folder and the table disagree on the result" if row and _result(row) != covid else "",
    )


def _result(row: Row) -> str:
    if (result := _RESULTS.get(row.cells["corona_test"].lower())) is None:
        raise row.error("corona_test", "is not positive or negative.")
    return result


def _listed(row: Row) -> set[str]:
    return {field_name(item) for column in _LISTS for item in (row.text(column) or "").split(",")} - {
        "",
        "none",
    }


def _record(row: Row, asked: list[str]) -> dict[str, Value]:
    own = {"age": cells.age(row, "age"), "sex": cells.sex(row, "gender"), "smoker": yes_or_no(row, "smoker")}
    return known(own | {item: "yes" if item in _listed(row) else "no" for item in asked if item not in own})
