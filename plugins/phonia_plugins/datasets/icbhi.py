"""The ICBHI 2017 respiratory sound database: lung sounds with each breathing cycle marked."""

import re
from pathlib import Path

from phonia import Case, Event, InputError, Recording, Row, Split
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import known, yes_or_no
from phonia_plugins.datasets.corpus import Corpus
from phonia_plugins.datasets.listing import files_in
from phonia_plugins.datasets.plain_text import numbered_lines

_FILE_NAME = re.compile(
    r"(?P<take>(?P<patient>\d{3})_\d\w\d_(?P<site>Tc|[APL][lr])_(?P<mode>sc|mc))_(?P<device>[A-Za-z0-9]+)"
)
_SOUND_FOLDERS = (".", "ICBHI_final_database", "audio_and_txt_files")
_CLASSES = {
    (False, False): "Normal",
    (True, False): "Crackle",
    (False, True): "Wheeze",
    (True, True): "Crackle+Wheeze",
}
# The challenge's own names, and those of the copies in common use.
_DIAGNOSES = ("icbhi_challenge_diagnosis", "patient_diagnosis")
_DEMOGRAPHICS = ("icbhi_challenge_demographic_information", "demographic_info")
_SPLITS = ("icbhi_challenge_train_test", "official_split")
_BODY = ("bmi", "weight", "height")


class Icbhi(Corpus):
    """ICBHI 2017: 920 lung recordings of 126 patients (Rocha et al. 2019). A case is a recording.

    The targets are `four-class` (Normal, Crackle, Wheeze, Crackle+Wheeze) and `diagnosis`. Its breathing
    cycles are events. The record has `age`, `sex`, `bmi`, `weight`, `height`, `site`, `mode` and `device`.
    """

    name = "icbhi"
    title = "ICBHI 2017"
    usual_recipe = "lungs"
    layout = "files such as 101_1b1_Al_sc_Meditron.wav, each with its .txt"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return _sound_folder(folder) is not None

    def read(self, folder: Path) -> list[Case]:
        sounds = _sound_folder(folder) or folder
        # The tables are separate downloads, and are as often beside the recordings' folder as in it.
        places = (sounds, sounds.parent)
        diagnoses = _table(places, _DIAGNOSES, "patient", "diagnosis")
        people = _table(places, _DEMOGRAPHICS, "patient", "age", "sex", *_BODY)
        # The split names one recording with the wrong device.
        splits = {
            name.rpartition("_")[0]: cells.split(row, "split")
            for name, row in _table(places, _SPLITS, "recording", "split").items()
        }
        return [_case(path, diagnoses, people, splits) for path in files_in(sounds, (".wav",))]


def _sound_folder(folder: Path) -> Path | None:
    for sounds in (folder / name for name in _SOUND_FOLDERS):
        named = (path for path in files_in(sounds, (".wav",)) if _FILE_NAME.fullmatch(path.stem))
        if any(path.with_suffix(".txt").is_file() for path in named):
            return sounds
    return None


def _table(places: tuple[Path, ...], stems: tuple[str, ...], *columns: str) -> dict[str, Row]:
    """The rows by their first cell. Empty if the table is not there."""
    files = (
        path for place in places for path in files_in(place, (".txt", ".csv")) if path.stem.lower() in stems
    )
    path = next(files, None)
    return {row.cells[columns[0]]: row for row in _rows(path, *columns)} if path else {}


def _rows(path: Path, *columns: str) -> list[Row]:
    """The corpus's tables have no header, and differ in their separators."""
    rows = []
    for index, (number, line) in enumerate(numbered_lines(path)):
        separator = next((mark for mark in ("\t", ";", " +", ",") if re.search(mark, line)), ",")
        values = [value.strip(' ",') for value in re.split(separator, line)]
        if index == 0 and values[0][:1].isalpha():  # a header that someone added
            continue
        if any(values[len(columns) :]):
            raise InputError(f"{path}, row {number}: it should have only {', '.join(columns)}.")
        rows.append(
            Row(number, dict(zip(columns, values, strict=False)), path.name, dict.fromkeys(columns, ".,"))
        )
    return rows


def _case(
    path: Path, diagnoses: dict[str, Row], people: dict[str, Row], splits: dict[str, Split | None]
) -> Case:
    name = _FILE_NAME.fullmatch(path.stem)
    if name is None:
        raise InputError(f"{path} is not named <patient>_<index>_<site>_<mode>_<device>.wav.")
    annotation, unlisted = path.with_suffix(".txt"), Row(0, {})
    cycles = tuple(map(_cycle, _rows(annotation, "start", "end", "crackle", "wheeze")))
    if not cycles:
        raise InputError(f"{annotation} lists no breathing cycles.")
    crackle, wheeze = (any(sound in cycle.label for cycle in cycles) for sound in ("Crackle", "Wheeze"))
    diagnosis = diagnoses.get(name["patient"], unlisted).text("diagnosis")
    person = people.get(name["patient"], unlisted)
    return Case(
        id=path.stem,
        subject=name["patient"],
        labels={"four-class": _CLASSES[crackle, wheeze]} | ({"diagnosis": diagnosis} if diagnosis else {}),
        recordings=(Recording(path),),
        record=known(
            {
                "age": cells.age(person, "age"),
                "sex": cells.sex(person, "sex"),
                **{field: person.number(field) for field in _BODY},
                **{field: name[field] for field in ("site", "mode", "device")},
            }
        ),
        events=cycles,
        split=splits.get(name["take"]),
        origin=annotation.name,
    )


def _cycle(row: Row) -> Event:
    start, end = cells.stretch(row)
    crackle, wheeze = yes_or_no(row, "crackle"), yes_or_no(row, "wheeze")
    if start is None or end is None or crackle is None or wheeze is None:
        raise InputError(f"{row.where}: a cycle needs a start, an end, and 0 or 1 for crackle and wheeze.")
    return Event(start, end, _CLASSES[crackle == "yes", wheeze == "yes"])
