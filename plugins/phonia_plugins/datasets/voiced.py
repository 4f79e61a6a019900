"""VOICED: sustained /a/ from a voice clinic in Naples, with each speaker's habits and scores."""

import re
from pathlib import Path

from phonia import Case, InputError, Recording, Row, Table
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import known
from phonia_plugins.datasets.corpus import HEALTHY, PATHOLOGICAL, Corpus
from phonia_plugins.datasets.listing import files_in
from phonia_plugins.datasets.plain_text import numbered_lines

_NAME = re.compile(r"voice\d{3}")
_GROUPS = (HEALTHY, "hyperkinetic dysphonia", "hypokinetic dysphonia", "reflux laryngitis")
_SCORES = {"vhi": "voice handicap index (vhi) score", "rsi": "reflux symptom index (rsi) score"}
_DAILY = {
    "cigarettes": "number of cigarettes smoked per day",
    "alcohol_glasses": "number of glasses containing alcoholic beverage drinked in a day",
    "water_litres": "amount of water's litres drink every day",
    "carbonated_glasses": "amount of glasses drinked in a day",
    "coffee_cups": "number of cups of coffee drinked in a day",
}
_WORDS = {
    "occupation": "occupation status",
    "smoker": "smoker",
    "alcohol": "alcohol consumption",
    "carbonated": "carbonated beverages",
    "tomatoes": "tomatoes",
    "coffee": "coffee",
    "chocolate": "chocolate",
    "soft_cheese": "soft cheese",
    "citrus": "citrus fruits",
}
_AMOUNT = re.compile(r"(?P<low>\d+(\.\d+)?)(-(?P<high>\d+))?( (per|for) (?P<period>week|mou?nth))?")
_DAYS = {None: 1, "week": 7, "month": 30, "mounth": 30}


class Voiced(Corpus):
    """VOICED: 208 recordings of /a/ with medical histories (Cesari et al. 2018).

    The targets are `health` (healthy, pathological) and `diagnosis` (healthy, hyperkinetic dysphonia,
    hypokinetic dysphonia, reflux laryngitis). The record has `age`, `sex`, `vhi`, `rsi`, `smoker` and habits.
    """

    name = "voiced"
    title = "VOICED"
    layout = "voice001.hea, voice001.dat, voice001-info.txt and so on"

    @classmethod
    def is_at(cls, folder: Path) -> bool:
        return any((folder / f"{name}-info.txt").is_file() for name in _names(folder))

    def read(self, folder: Path) -> list[Case]:
        return [_case(folder, name) for name in _names(folder)]


def _names(folder: Path) -> list[str]:
    """Going by both files, one that is missing is reported, not skipped."""
    return sorted({path.stem for path in files_in(folder, (".hea", ".dat")) if _NAME.fullmatch(path.stem)})


def _case(folder: Path, name: str) -> Case:
    info = folder / f"{name}-info.txt"
    answers = _read_answers(info)
    unasked = Row(0, {})
    # The finding in brackets after the group would give the label away, so it is no record field.
    group = (_words(answers.get("diagnosis", unasked), "diagnosis") or "").partition("(")[0].strip()
    if group not in _GROUPS:
        raise InputError(f"{info}: the diagnosis '{group}' is not one of {', '.join(_GROUPS)}.")
    record = known(
        {
            "age": cells.age(answers.get("age", unasked), "age"),
            "sex": cells.sex(answers.get("gender", unasked), "gender"),
            **{field: answers.get(key, unasked).number(key) for field, key in _SCORES.items()},
            **{field: _words(answers.get(key, unasked), key) for field, key in _WORDS.items()},
            **{field: _daily(answers.get(key, unasked), key) for field, key in _DAILY.items()},
        }
    )
    if record.get("smoker") == "casual smoker":
        record["smoker"] = "casual"
    return Case(
        id=name,
        subject=name,
        labels={"health": HEALTHY if group == HEALTHY else PATHOLOGICAL, "diagnosis": group},
        recordings=(Recording(folder / f"{name}.hea", companions=(folder / f"{name}.dat",)),),
        record=record,
        origin=info.name,
    )


def _read_answers(path: Path) -> dict[str, Row]:
    """Each question's line, as a row of one cell. `NU` means not given."""
    answers = {}
    for number, line in numbered_lines(path):
        question, _, answer = line.partition("\t" if "\t" in line else ":")
        key = Table.fold(question).removesuffix(":")
        if answer.strip().upper() != "NU":
            answers[key] = Row(number, {key: answer.strip()}, path.name)
    return answers


def _words(row: Row, key: str) -> str | None:
    return Table.fold(row.text(key) or "") or None


def _daily(row: Row, key: str) -> float | None:
    written = _words(row, key)
    if written is None:
        return None
    amount = _AMOUNT.fullmatch(written.replace(",", ".").replace("1/2", "0.5"))
    if amount is None:
        raise row.error(key, "is not an amount such as 1,5 or 2 per week.")
    return (float(amount["low"]) + float(amount["high"] or amount["low"])) / 2 / _DAYS[amount["period"]]
