"""FEMH: sustained /a/ from the voice clinic of the Far Eastern Memorial Hospital, in its two layouts."""

from contextlib import suppress
from pathlib import Path

from phonia import Case, InputError, Recording, Row, Table, Value, read_table, some
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import field_name, known, yes_or_no
from phonia_plugins.datasets.corpus import HEALTHY, PATHOLOGICAL, TABLE_SUFFIXES, Corpus, mentions
from phonia_plugins.datasets.listing import files_in, files_under, folders_in

_NORMAL = "Normal"
_DISORDERS_2018 = {"neoplasm", "phonotrauma", "vocal_palsy"}
_CATEGORY = "disease category"
_COLUMNS = ("id", "sex", "age", _CATEGORY)
_SIGNS = (_CATEGORY, "occupational vocal demand")  # a test set's table has only the second
_FIVE_CODES = {
    "1": "Phonotrauma",
    "2": "Incomplete glottic closure",
    "3": "Vocal palsy",
    "4": "Neoplasm",
    "5": _NORMAL,
}
_SEXES = {1: "male", 2: "female", 0: "female"}
_YES_OR_NO = {
    *("narrow_pitch_range", "decreased_volume", "fatigue", "dryness", "lumping", "heartburn", "choking"),
    *("eye_dryness", "pnd", "diabetes", "hypertension", "cad", "head_and_neck_cancer", "head_injury", "cva"),
}
_SHORTER = {"voice_handicap_index_10": "vhi10", "onset_of_dysphonia": "onset"}
_MOST_TABLES = 8


class Femh(Corpus):
    """FEMH: the 2018 challenge's class folders, or a later release's table beside its recordings.

    The targets are `diagnosis` and, where there are normal voices, `health` (healthy, pathological). The
    later releases have a record: `age`, `sex` and the medical answers.
    """

    name = "femh"
    title = "FEMH"
    layout = "Training_Dataset, or a table of ID, Sex, Age and Disease category with each <ID>.wav"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return bool(_class_folders(folder) or _tables(folder))

    def read(self, folder: Path) -> list[Case]:
        if classes := _class_folders(folder):
            return [case for each in classes for case in _folder_cases(each)]
        tables = _tables(folder)
        tables = [table for table in tables if _CATEGORY in table.columns] or tables
        if len(tables) > 1:
            raise InputError(
                f"{folder} has several tables ({some(t.path.name for t in tables)}). Give one's path."
            )
        return _table_cases(tables[0])


def _training(folder: Path) -> Path:
    named = (inner for inner in folders_in(folder) if field_name(inner.name) == "training_dataset")
    return next(named, folder)


def _class_folders(folder: Path) -> list[Path]:
    """Clinics have Normal and Pathological folders too, so only the release's own classes and names count."""
    training = _training(folder)
    disorders = folders_in(training / "Pathological")
    if {field_name(each.name) for each in disorders} != _DISORDERS_2018:
        return []
    classes = [training / _NORMAL, *disorders]
    numbered = all(path.stem.isdigit() for each in classes for path in files_in(each, (".wav",)))
    return classes if numbered else []


def _folder_cases(folder: Path) -> list[Case]:
    labels = _labels(folder.name.replace("_", " ").capitalize(), has_normals=True)
    # Each folder counts from 001 again, so a number alone names nobody.
    named = {f"{folder.name}-{path.stem}": path for path in files_in(folder, (".wav",))}
    return [
        Case(name, name, labels, (Recording(path),), origin=f"{folder.name}/{path.name}")
        for name, path in named.items()
    ]


def _tables(path: Path) -> list[Table]:
    is_table = path.suffix.lower() in TABLE_SUFFIXES and path.is_file()
    files = [path] if is_table else files_in(_training(path), TABLE_SUFFIXES)[:_MOST_TABLES]
    found = []
    for file in files:
        with suppress(InputError):
            if mentions(file, *_SIGNS) and _is_femh(table := read_table(file, _COLUMNS)):
                found.append(table)
    return found


def _is_femh(table: Table) -> bool:
    columns = set(table.columns)
    if not columns >= {"id", "sex", "age"} or columns.isdisjoint(_SIGNS) or columns & {"subject", "audio"}:
        return False
    coded = any(row.cells["sex"] in ("1", "2") for row in table.rows)
    return coded and not _sounds(table).keys().isdisjoint(_key(row.cells["id"]) for row in table.rows)


def _key(name: str) -> str:
    """Excel drops an ID's leading zeros."""
    return name.casefold().removesuffix(".wav").lstrip("0")


def _sounds(table: Table) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in files_under(table.path.parent, (".wav",), 1):
        found.setdefault(_key(path.stem), []).append(path)
    return found


def _table_cases(table: Table) -> list[Case]:
    written = [row.text(_CATEGORY) or "" for row in table.rows]
    # Only the release with five categories is known to number them in this way.
    names = _FIVE_CODES if "5" in written and set(written) <= {*_FIVE_CODES, ""} else {}
    diagnoses = [names.get(each, each) for each in written]
    has_normals = any(map(_is_normal, diagnoses))
    numeric = {c: all(row.is_number(c) for row in table.rows) for c in table.columns if c not in _COLUMNS}
    sounds, cases = _sounds(table), []
    for row, diagnosis in zip(table.rows, diagnoses, strict=True):
        paths = sounds.get(_key(row.cells["id"]), [])
        if len(paths) > 1:
            raise row.error("id", f"could be any of {some(map(str, paths))}.")
        for path in paths:
            labels = _labels(diagnosis, has_normals=has_normals) if diagnosis else {}
            cases.append(
                Case(
                    path.stem, path.stem, labels, (Recording(path),), _record(row, numeric), origin=row.where
                )
            )
    return cases


def _is_normal(diagnosis: str) -> bool:
    return diagnosis.casefold() in ("normal", HEALTHY)


def _labels(diagnosis: str, *, has_normals: bool) -> dict[str, str]:
    health = HEALTHY if _is_normal(diagnosis) else PATHOLOGICAL
    return {"diagnosis": diagnosis} | ({"health": health} if has_normals else {})


def _record(row: Row, numeric: dict[str, bool]) -> dict[str, Value]:
    code = row.number("sex")
    if code is not None and code not in _SEXES:
        raise row.error("sex", "is not 1 (male) or 2 (female).")
    fields: dict[str, Value | None] = {
        "age": cells.age(row, "age"),
        "sex": None if code is None else _SEXES[int(code)],
    }
    for column, is_number in numeric.items():
        name = field_name(column)
        read = yes_or_no if name in _YES_OR_NO else Row.number if is_number else Row.text
        fields[_SHORTER.get(name, name)] = read(row, column)
    return known(fields)
