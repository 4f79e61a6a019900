"""The Saarbrücken Voice Database: German vowels and a sentence, each with its EGG."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from phonia import Case, Recording, Row, read_table
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import known
from phonia_plugins.datasets.corpus import (
    HEALTHY,
    PATHOLOGICAL,
    Corpus,
    has_own_data,
    mentions,
    table_in,
    table_with,
)
from phonia_plugins.datasets.dates import ages_at
from phonia_plugins.datasets.listing import files_under, folders_in

_TABLES = ("summary", "overview")
_COLUMNS = ("AufnahmeID", "AufnahmeTyp", "AufnahmeDatum", "SprecherID", "Geburtsdatum", "Geschlecht")
_SUFFIXES = (".nsp", ".egg", ".wav", ".flac")  # of two copies, the earlier kind is read
_FILE_NAME = re.compile(r"0*(?P<session>\d+)-(?P<name>[aiu]_(n|h|l|lhl)|iau|phrase)(?P<egg>-egg)?")
_HEALTH = {"n": HEALTHY, "p": PATHOLOGICAL}
_SWAPPED_SESSIONS = {"139", "141", "1697"}
_SWAPPED_RECORDINGS = {("980", "phrase")}
_FAULTS = {"713": "the published session is corrupt", "1573": "the published session is wrongly cut"}


class Svd(Corpus):
    """The Saarbrücken Voice Database (Pützer and Barry). A case is a session, and its subject is the speaker.

    The targets are `health` (healthy, pathological) and `diagnosis` (the German names). The recordings are
    `a_n`, `i_h`, `u_l`, `a_lhl` and so on, `iau` and `phrase`, each with its EGG. The record has `age`
    and `sex`.
    """

    name = "svd"
    title = "the Saarbrücken Voice Database"
    layout = "summary.csv or overview.csv, with recordings such as 1-a_n.wav or 1/vowels/1-a_n.nsp"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return bool(_tables(folder))

    def read(self, folder: Path) -> list[Case]:
        described: dict[str, tuple[Row, float | None]] = {}
        for path in _tables(folder):
            rows = table_with(path, *_COLUMNS, "Pathologien").rows
            for row, age in zip(rows, ages_at(rows, "geburtsdatum", "aufnahmedatum"), strict=True):
                first, _ = described.setdefault(_number(row, "aufnahmeid"), (row, age))
                if (_number(first, "sprecherid"), _labels(first)) != (
                    _number(row, "sprecherid"),
                    _labels(row),
                ):
                    raise row.error("aufnahmeid", f"has another speaker or diagnosis in {first.where}.")
        recorded = _recordings(folder)
        return [
            _case(session, recorded[session], *described[session])
            if session in described
            else Case(session, f"session {session}", recordings=recorded[session], fault="not in the table")
            for session in sorted(recorded, key=int)
        ]


def _tables(folder: Path) -> list[Path]:
    """The folder's table or, where an archive for each pathology was unpacked, the one in each folder."""
    if own := _table(folder):
        return [own]
    found = []
    for inner in () if has_own_data(folder) else folders_in(folder):
        if not (table := _table(inner)):
            return []
        found.append(table)
    return found


def _table(folder: Path) -> Path | None:
    found = (table_in(folder, stem) for stem in _TABLES)
    return next((path for path in found if path and _lists_sessions(path)), None)


def _lists_sessions(path: Path) -> bool:
    """A damaged CSV file counts, so that reading it says what is wrong."""
    if not mentions(path, "aufnahmeid"):
        return False
    return path.suffix != ".xlsx" or "aufnahmeid" in read_table(path, ["aufnahmeid"]).columns


def _recordings(folder: Path) -> dict[str, tuple[Recording, ...]]:
    found: dict[str, dict[tuple[str, str], Recording]] = defaultdict(dict)
    for path in sorted(files_under(folder, _SUFFIXES, 5), key=lambda p: _SUFFIXES.index(p.suffix.lower())):
        if match := _FILE_NAME.fullmatch(path.stem.lower()):
            session, name = match["session"], match["name"]
            named_egg = bool(match["egg"]) or path.suffix.lower() == ".egg"
            swapped = session in _SWAPPED_SESSIONS or (session, name) in _SWAPPED_RECORDINGS
            sensor = "egg" if named_egg != swapped else "audio"
            found[session].setdefault((name, sensor), Recording(path, name, sensor))
    return {session: tuple(each[key] for key in sorted(each)) for session, each in found.items()}


def _case(session: str, recordings: tuple[Recording, ...], row: Row, age: float | None) -> Case:
    return Case(
        id=session,
        subject=_number(row, "sprecherid"),
        labels=_labels(row),
        recordings=recordings,
        record=known({"age": age, "sex": cells.sex(row, "geschlecht")}),
        origin=row.where,
        fault=_FAULTS.get(session, ""),
    )


def _labels(row: Row) -> dict[str, str | tuple[str, ...]]:
    health = _HEALTH.get(row.cells["aufnahmetyp"].lower())
    if health is None:
        raise row.error("aufnahmetyp", "is not n (healthy) or p (pathological).")
    listed = unicodedata.normalize("NFC", row.text("pathologien") or "").split(",")
    names = (HEALTHY,) if health == HEALTHY else tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
    return {"health": health} | ({"diagnosis": names if len(names) > 1 else names[0]} if names else {})


def _number(row: Row, column: str) -> str:
    number = row.number(column)
    if number is None or not number.is_integer():
        raise row.error(column, "is not a whole number.")
    return str(int(number))
