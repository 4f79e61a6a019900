"""Dates in a table that a spreadsheet may have saved in its own locale."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from phonia import InputError, Row

_DAY_NUMBER = "Excel's count of days"
_FORMATS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%d{mark}%m{mark}{year}" for mark in "./-" for year in ("%Y", "%y")),
    *(f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%Y", "%y")),
    "%d-%b-%Y",
    "%d-%b-%y",
    _DAY_NUMBER,
)
_TIME = re.compile(r"[ T]\d+:\d\d.*")


def ages_at(rows: Sequence[Row], born: str, seen: str) -> list[float | None]:
    """Each row's completed years from one date column to another. The table must spell dates in one way."""
    spelling, dates = _dates(rows, (born, seen))
    ages: list[float | None] = []
    for row in rows:
        birth, visit = dates.get(row.text(born) or ""), dates.get(row.text(seen) or "")
        if birth is None or visit is None:
            ages.append(None)
            continue
        years = visit.year - birth.year - ((visit.month, visit.day) < (birth.month, birth.day))
        if "%y" in spelling:
            years %= 100  # the century is lost
        if years < 0:
            raise row.error(born, f"is after the {seen}.")
        ages.append(float(years))
    return ages


def _dates(rows: Sequence[Row], columns: Sequence[str]) -> tuple[str, dict[str, date]]:
    """The one spelling that fits every cell, and what each cell then means."""
    places = {cell: (row, column) for row in rows for column in columns if (cell := row.text(column))}
    readings: dict[str, dict[str, date]] = {spelling: {} for spelling in _FORMATS}
    for cell, (row, column) in places.items():
        for spelling in list(readings):
            try:
                readings[spelling][cell] = _parsed(_TIME.sub("", cell), spelling)
            except (ValueError, OverflowError):
                del readings[spelling]
        if not readings:
            raise row.error(column, "is not a date, or is spelt unlike those above. Write it as 1997-11-20.")
    (spelling, dates), *others = readings.items()
    if any(other != dates for _, other in others):
        raise InputError(
            f"{rows[0].source}: its dates could be day or month first. Write them as 1997-11-20."
        )
    return spelling, dates


def excel_date(days: float) -> date:
    """The day that a spreadsheet stores as this number."""
    return date(1899, 12, 30) + timedelta(days=days)


def _parsed(written: str, spelling: str) -> date:
    if spelling == _DAY_NUMBER:
        return excel_date(int(written))
    return datetime.strptime(written, spelling).date()
