"""Coswara: breathing, coughs, vowels and counting that people sent in, with their COVID-19 status."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from phonia import Case, InputError, Recording, Row, Table, Value
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import field_name, known, yes_or_no
from phonia_plugins.datasets.archives import unpacked
from phonia_plugins.datasets.corpus import HEALTHY, POSITIVE, Corpus, table_in, table_with
from phonia_plugins.datasets.listing import files_in, files_under, folders_in

SOUNDS = (
    "breathing-deep",
    "breathing-shallow",
    "cough-heavy",
    "cough-shallow",
    "counting-fast",
    "counting-normal",
    "vowel-a",
    "vowel-e",
    "vowel-o",
)
_DATE = re.compile(r"20\d{6}")
_PART_ENDINGS = ["".join(pair) for pair in product(ascii_lowercase, repeat=2)]
_COVID = {"healthy": HEALTHY} | {f"positive_{degree}": POSITIVE for degree in ("asymp", "mild", "moderate")}
# Not here: tests and CT scans, which are the label; and dates, masks and vaccination. Those two questions
# came with the later, mostly positive, participants, so having an answer at all gives the label away.
_TICKED = {
    "smoker": "smoker",
    "cold": "cold",
    "cough": "cough",
    "fever": "fever",
    "diarrhoea": "diarrhoea",
    "loss_of_smell": "loss_of_smell",
    "muscle_pain": "mp",
    "breathing_difficulty": "bd",
    "fatigue": "ftg",
    "sore_throat": "st",
    "asthma": "asthma",
    "pneumonia": "pneumonia",
    "chronic_lung_disease": "cld",
    "other_respiratory": "others_resp",
    "hypertension": "ht",
    "diabetes": "diabetes",
    "heart_disease": "ihd",
    "other_condition": "others_preexist",
    "english": "ep",
    "returning": "ru",
}


class Coswara(Corpus):
    """Coswara: nine sounds from each participant, with symptoms (Bhattacharya et al. 2023).

    The targets are `covid` (healthy, positive) and `status`. The recordings are `cough-heavy`, `vowel-a` and
    so on. The record has `age`, `sex`, symptoms, and each sound's quality, such as `quality_cough_heavy`.
    The published split archives are unpacked into the cache.
    """

    name = "coswara"
    title = "Coswara"
    layout = "combined_data.csv, with Extracted_data or the archives in folders such as 20200413"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        if table_in(folder, "combined_data") is None:
            return False
        return (folder / "csv_labels_legend.json").is_file() or any(
            _extracted(day) or _archive(day) for day in _days(folder)
        )

    def read(self, folder: Path) -> list[Case]:
        rows: dict[str, Row] = {}
        for row in table_with(
            table_in(folder, "combined_data") or folder, "id", "covid_status", "a", "g"
        ).rows:
            if (first := rows.setdefault(row.cells["id"], row)).cells != row.cells:
                raise row.error("id", f"has other answers in row {first.line}.")
        qualities = _qualities(folder / "annotations")
        cases = [
            _case(person, recordings, rows.get(person), qualities[person])
            for person, recordings in _recordings(folder).items()
        ]
        # The first label of the first case is the default target.
        return sorted(cases, key=lambda case: ("covid" not in case.labels, case.id))


def _days(folder: Path) -> list[Path]:
    inside = (*folders_in(folder / "Extracted_data"), *folders_in(folder))
    return [day for day in inside if _DATE.fullmatch(day.name)]


def _extracted(day: Path) -> bool:
    return any(path.stem in SOUNDS for path in files_under(day, (".wav",), 2))


def _archive(day: Path) -> list[Path]:
    """The parts of a day's archive, or else the one file that they were joined into."""
    packed = [path for path in files_in(day) if ".tar.gz" in path.name]
    parts = [path for path in packed if path.suffix[1:] in _PART_ENDINGS and path.stem.endswith(".tar.gz")]
    return parts or [path for path in packed if path.name.endswith(".tar.gz")][:1]


def _recordings(folder: Path) -> dict[str, tuple[Recording, ...]]:
    days = _days(folder)
    extracted = [day for day in days if _extracted(day)]
    done = {day.name for day in extracted}
    archives = [parts for day in days if day.name not in done and (parts := _archive(day))]
    for parts in archives:
        for part, ending in zip(parts, _PART_ENDINGS, strict=False):
            if part.suffix not in (".gz", f".{ending}"):
                raise InputError(f"{part.with_suffix(f'.{ending}')} is not there. Download it again.")
    found: dict[str, dict[str, Recording]] = defaultdict(dict)
    for place in (*extracted, *unpacked(archives)):
        for path in files_under(place, (".wav",), 3):
            if path.stem in SOUNDS:
                found[path.parent.name].setdefault(path.stem, Recording(path, path.stem))
    return {person: tuple(sounds.values()) for person, sounds in found.items()}


def _qualities(annotations: Path) -> dict[str, dict[str, Value]]:
    found: dict[str, dict[str, Value]] = defaultdict(dict)
    for sound in SOUNDS:
        path = table_in(annotations, f"{sound}_labels")
        for row in table_with(path, "FILENAME", "QUALITY").rows if path else ():
            person = row.cells["filename"].rpartition("_")[0]
            found[person] |= known({field_name(f"quality {sound}"): row.number("quality")})
    return found


def _case(person: str, recordings: tuple[Recording, ...], row: Row | None, quality: dict[str, Value]) -> Case:
    if row is None:
        return Case(person, person, recordings=recordings, record=quality, fault="not in the table")
    status = Table.fold(row.text("covid_status") or "")
    record = {
        "age": cells.age(row, "a"),
        "sex": cells.sex(row, "g"),
        # These are tick boxes: an empty cell is a box that was not ticked.
        **{field: yes_or_no(row, column) or "no" for field, column in _TICKED.items() if column in row.cells},
        "country": row.text("l_c"),
        "state": row.text("l_s"),
        "device": _device(recordings[0].path.with_name("metadata.json")),
    }
    return Case(
        id=person,
        subject=person,
        labels={name: label for name, label in (("covid", _COVID.get(status)), ("status", status)) if label},
        recordings=recordings,
        record=known(record) | quality,
        origin=row.where,
    )


def _device(metadata: Path) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(metadata.read_bytes())["dT"])
    return None
