"""Problems that the table shows, without opening a recording."""

import re
from collections import defaultdict
from collections.abc import Mapping

from phonia import Case, DataCheck, Finding, Problem, Survey, Table, Value
from phonia_plugins.checks.misspellings import misspelt
from phonia_plugins.datasets.dates import excel_date

MOST_YEARS_APART = 10
"""People age between visits, and the order of the rows need not be that of the visits."""
_DATE_FIELD = re.compile(r"(\b|_)(dates?|dob|born|birth(day|date)?|fecha|visit)(\b|_)|datum|日期")
_DAY_NUMBER = re.compile(r"[1-5]\d{4}([.,]\d+)?")  # from 1927 to 2064


class Classes(DataCheck):
    """Cases without a class, data with only one, and labels that seem misspelt."""

    name = "classes"

    def problems(self, survey: Survey) -> list[Problem]:
        unlabelled = [_about(c) for c in survey.cases if c.id not in survey.classes and not c.fault]
        one_of_each = {survey.classes[c.id]: c for c in reversed(survey.cases) if c.id in survey.classes}
        return [
            Problem(
                "There is only one class, that of this case. A model needs two.",
                [_about(case, name) for name, case in one_of_each.items() if len(one_of_each) == 1],
            ),
            Problem(
                "Cases with no label, or with labels of several classes. A run leaves them out.", unlabelled
            ),
            Problem(
                "Rare labels that may be misspelt. Mend them, or join them to the other in `classes`.",
                _misspelt(survey),
            ),
        ]


def _misspelt(survey: Survey) -> list[Finding]:
    having = defaultdict(list)
    for case in survey.cases:
        for label in survey.classes.get(case.id, "").split("; "):
            having[label].append(case)
    slips = misspelt({label: len({case.subject for case in cases}) for label, cases in having.items()})
    return [
        Finding(case, detail=f"'{label}' is nearly '{meant}'")
        for label, meant in slips.items()
        for case in having[label]
    ]


class Conflicts(DataCheck):
    """One subject with two sexes, or with ages more than ten years apart."""

    name = "conflicts"

    def problems(self, survey: Survey) -> list[Problem]:
        sexes = [f for cases in _by_subject(survey, "sex") if len(cases) > 1 for f in _each(cases)]
        ages = []
        for cases in _by_subject(survey, "age"):
            years = [age for age in cases if not isinstance(age, str)]
            if years and max(years) - min(years) > MOST_YEARS_APART:
                ages += _each(cases)
        advice = "An entry is wrong, or two people share a name"
        return [
            Problem(f"Subjects with two sexes. {advice}.", sexes),
            Problem(
                f"Subjects whose ages are over {MOST_YEARS_APART} years apart. {advice}."
                " It is right if their visits were that far apart.",
                ages,
            ),
        ]


class Spellings(DataCheck):
    """Subjects whose names differ only in punctuation, accents, zeros or word order, and unreadable sexes."""

    name = "spellings"

    def problems(self, survey: Survey) -> list[Problem]:
        alike = defaultdict(list)
        for case in {Table.fold(case.subject): case for case in survey.cases}.values():
            alike[Table.gist(case.subject)].append(case)
        found = [_about(case, case.subject) for cases in alike.values() if len(cases) > 1 for case in cases]
        message = "Subjects that may be one person, spelt in two ways. A run keeps them in one fold."
        sexes = ((case, case.record.get("sex", "female")) for case in survey.cases)
        odd = [Finding(case, detail=str(sex)) for case, sex in sexes if sex not in ("female", "male")]
        return [
            Problem("Sexes other than `female` and `male`, which the counts by sex leave out.", odd),
            Problem(message, found),
        ]


class DayNumbers(DataCheck):
    """Dates that have lost their format in a spreadsheet, such as 45123."""

    name = "day-numbers"

    def problems(self, survey: Survey) -> list[Problem]:
        dated = set(filter(_DATE_FIELD.search, {name for case in survey.cases for name in case.record}))
        found = [
            Finding(case, detail=f"{name} {written[0]} is {excel_date(int(written[0][:5]))}")
            for case in survey.cases
            for name, value in case.record.items()
            if name in dated and (written := _DAY_NUMBER.fullmatch(str(value).removesuffix(".0")))
        ]
        message = "Dates that seem to be Excel's count of days, and are not read as dates. Format the column."
        return [Problem(message, found)]


def _by_subject(survey: Survey, field: str) -> list[dict[Value, list[Case]]]:
    """Each subject's cases, by their value of a field."""
    found: dict[str, dict[Value, list[Case]]] = defaultdict(lambda: defaultdict(list))
    for case in survey.cases:
        if field in case.record:
            found[Table.fold(case.subject)][case.record[field]].append(case)
    return list(found.values())


def _each(by_value: Mapping[Value, list[Case]]) -> list[Finding]:
    return [
        _about(case, f"{case.subject} is {value if isinstance(value, str) else f'{value:.3g}'}")
        for value, cases in by_value.items()
        for case in cases
    ]


def _about(case: Case, detail: str = "") -> Finding:
    return Finding(case, case.recordings[0] if case.recordings else None, detail)
