"""A study's folder: `neck-study.csv` has a row a visit, and `SUBJECT/VISIT.wav` and `.acc` are its files."""

from pathlib import Path

from phonia import Case, Dataset, InputError, Recording, Row, read_table

INDEX = "neck-study.csv"
COLUMNS = ("subject", "visit", "diagnosis", "age", "sensor_worn")


class NeckStudy(Dataset):
    """A vowel at each visit, from a microphone and, where it was worn, a neck accelerometer.

    The target is `diagnosis`, and the record has `age`.
    """

    name = "neck-study"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return (path / INDEX).is_file()

    def cases(self, path: Path) -> list[Case]:
        if not self.recognises(path):
            raise InputError(f"{path} is not a neck study. Give the folder that has {INDEX}.")
        table = read_table(path / INDEX, COLUMNS)
        if lacking := [column for column in COLUMNS if column not in table.columns]:
            raise InputError(f"{table.path} has no column named {' or '.join(lacking)}.")
        return [_case(row, path) for row in table.rows]


def _case(row: Row, folder: Path) -> Case:
    subject, visit, diagnosis = row.text("subject"), row.text("visit"), row.text("diagnosis")
    if subject is None or visit is None:
        raise InputError(f"{row.where}: a visit needs both `subject` and `visit`.")
    if row.text("sensor_worn") not in ("yes", "no"):
        raise row.error("sensor_worn", "is not yes or no.")
    recordings = [Recording(folder / subject / f"{visit}.wav", "vowel")]
    if row.text("sensor_worn") == "yes":
        recordings.append(Recording(folder / subject / f"{visit}.acc", "vowel", sensor="accelerometer"))
    return Case(
        id=f"{subject}/{visit}",
        subject=subject,
        labels={} if diagnosis is None else {"diagnosis": diagnosis},
        recordings=tuple(recordings),
        record={} if (age := row.number("age")) is None else {"age": age},
        origin=row.where,
    )
