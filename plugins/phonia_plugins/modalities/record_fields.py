"""Which of a corpus's record fields a model reads."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from phonia import Case, InputError, Table, Value, suggest
from phonia_plugins.datasets.answers import is_code
from phonia_plugins.modalities.record_answers import as_category, as_number, is_blank_number, is_known

MOST_CODES = 12
"""A field with more different numbers than this is a quantity."""
LONGEST_CATEGORY = 40
SMALLEST_ID = 10_000
FEWEST_SERIAL_NUMBERS = 10

_PERSON = re.compile(
    r"((patient|subject|first|last|family|given|full|sur|fore|vor|nach)_?)?name|nom|prénom|姓名"
)
_NO_ANSWER = re.compile(
    r"(.*_)?(name|initials|id|mrn|ssn|phone|telephone|e_?mail|address|postcode|zip|date|datum|dob|birthday"
    r"|timestamp|notes?|comments?|remarks?|diagnosis|icd\d*|label)(_.*)?"
    r"|(patient|subject|case|record|chart)_?(id|no\.?|nr\.?|number)?|no\.?|nr\.?|index|time|class|fold"
)
_ABOUT_RECORDING = re.compile(
    r"set|site|device|microphone|mode|duration|visit|session|returning|quality(_(?!of_life).*)?"
)
_DATE = re.compile(r"\d{1,4}([-/.])(\d\d?|[^\W\d]{3,})\1\d{1,4}([ T].*)?|\d{4}-\d\d|\d\d?:\d\d(:\d\d)?")


def field_key(name: str) -> str:
    """The form in which field names meet: `Sore throat` and `sore_throat`."""
    return re.sub(r"[ _-]+", "_", Table.fold(name))


def has_value(value: Value) -> bool:
    """Whether a record's entry is an answer."""
    return is_known(str(value))


def settled_fields(wanted: Sequence[str] | None, cases: Sequence[Case], default: Sequence[str]) -> list[str]:
    """The wanted fields in the data's spelling: for None, those of `default` that it has."""
    answers: dict[str, list[tuple[Case, Value]]] = defaultdict(list)
    for case in cases:
        for name, value in case.record.items():
            if has_value(value):
                answers[name].append((case, value))
    if not answers:
        raise InputError("the data has no record fields.")
    spelt = {field_key(name): name for name in answers}
    if wanted is None:
        wanted = [name for name in default if name in spelt] or default
    if "*" in wanted:
        tasks = {field_key(recording.name) for case in cases for recording in case.recordings}
        chosen = [name for name, given in answers.items() if _describes_patient(name, given, tasks)]
        wanted = [*chosen, *(name for name in wanted if name != "*")]
        if not wanted:
            raise InputError(f"no record field describes the patient. List `fields`. {suggest('', answers)}")
    fields = list(dict.fromkeys(_spelling(name, spelt) for name in wanted))
    for name in fields:
        _refuse_stray_text(name, answers[name])
    return fields


def _spelling(name: str, spelt: Mapping[str, str]) -> str:
    if field_key(name) not in spelt:
        raise InputError(f"the data has no record field '{name}'. {suggest(name, spelt.values())}")
    if _PERSON.fullmatch(field_key(name)):
        raise InputError(f"the field '{name}' holds people's names, which a model must not keep.")
    return spelt[field_key(name)]


def _describes_patient(name: str, given: Sequence[tuple[Case, Value]], tasks: set[str]) -> bool:
    key = field_key(name)
    own = {key, *(key.removeprefix(f"{task}_") for task in tasks)}  # a task's column is `vowel_duration`
    if _PERSON.fullmatch(key) or _NO_ANSWER.fullmatch(key) or any(map(_ABOUT_RECORDING.fullmatch, own)):
        return False
    answers = [answer for _, answer in {(case.subject, str(value)) for case, value in given}]
    numbers = [n for answer in answers if not is_code(answer) and (n := as_number(answer)) is not None]
    if 2 * len(numbers) > len(answers):
        return key == "age" or not _are_ids(numbers)
    dated_or_long = sum(bool(_DATE.fullmatch(answer)) or len(answer) > LONGEST_CATEGORY for answer in answers)
    different = len(set(map(as_category, answers)))
    return 2 * dated_or_long <= len(answers) and different <= max(2, len(answers) / 2)


def _are_ids(numbers: Sequence[float]) -> bool:
    """Whole numbers that are all large, as ids and Excel's dates are, or that count the subjects off."""
    if not all(number.is_integer() for number in numbers):
        return False
    counted = len(set(numbers)) == len(numbers) > (max(numbers) - min(numbers)) / 1.2
    return min(numbers) >= SMALLEST_ID or (counted and len(numbers) >= FEWEST_SERIAL_NUMBERS)


def _refuse_stray_text(name: str, given: Sequence[tuple[Case, Value]]) -> None:
    """One cell such as `about 20` would turn a quantity into categories, most of them too rare to keep."""
    texts = [(case, value) for case, value in given if isinstance(value, str) and not is_blank_number(value)]
    stray = [(case, text) for case, text in texts if as_number(text) is None]
    if 0 < 2 * len(stray) < len(texts) and len({as_number(text) for _, text in texts} - {None}) > MOST_CODES:
        case, text = stray[0]
        raise InputError(
            f"{case.origin or case.id}: {name} '{text[:80]}' is not a number, as most of its answers are."
            " Write a number, or leave the cell empty."
        )
