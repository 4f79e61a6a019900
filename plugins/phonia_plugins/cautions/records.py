"""A person of a kind that the model has not met."""

import math
from collections import defaultdict
from collections.abc import Sequence

from phonia import Case, Caution, Modality, Recording, Seen, State
from phonia_plugins.modalities.record import DEFAULT_FIELDS, Record
from phonia_plugins.modalities.record_answers import as_number
from phonia_plugins.modalities.record_encoding import FEWEST_SUBJECTS, SUBJECT, coding_of, is_learnt


class UnusualRecord(Caution):
    """Flags a number outside its range in training, and a category that was rare or absent there.

    It looks at the fields that the model reads, and at age and sex whether it reads them or not, since they
    change the sound. A range is rounded outwards, so that the model holds nobody's own value.
    """

    name = "unusual-record"

    def fit(self, training: Seen) -> State:
        given: dict[str, set[tuple[str | None, str]]] = defaultdict(set)
        reader = _reader(training.inputs)
        for case in training.cases:
            for field, answer in _answers(reader, case).items():
                given[field].add((case.subject, answer))
        state: State = {}
        for field, answers in given.items():
            if len({subject for subject, _ in answers}) >= FEWEST_SUBJECTS:
                coding = coding_of(field, answers)
                numbers = [number for _, answer in answers if (number := as_number(answer)) is not None]
                if coding["categories"] is None:
                    state[field] = {"range": _rounded(numbers)}
                elif coding["categories"]:  # else it is free text
                    state[field] = {"coding": coding}
        return state

    def flags(self, new: Seen) -> list[list[str]]:
        usual, reader = self.state or {}, _reader(new.inputs)
        return [
            [
                flag
                for field, answer in _answers(reader, case).items()
                if field in usual and (flag := _flag(field, answer, usual[field]))
            ]
            for case in new.cases
        ]


def _reader(inputs: Sequence[Modality]) -> Record:
    read = [field for each in inputs for field in each.record_fields]
    spelt = {field.casefold(): field for field in (*DEFAULT_FIELDS, *read)}
    return Record(fields=tuple(spelt.values()))


def _answers(reader: Record, case: Case) -> dict[str, str]:
    source = reader.select(case) or {}
    assert not isinstance(source, Recording)
    return {field: str(answer).strip() for field, answer in source.items() if field != SUBJECT}


def _rounded(numbers: Sequence[float]) -> tuple[float, float]:
    """Outwards, to a round step of at most a tenth of the range."""
    low, high = min(numbers), max(numbers)
    if low == high:
        return low, high
    power = 10.0 ** math.floor(math.log10((high - low) / 10))
    step = max(each * power for each in (1, 2, 5) if each == 1 or each * power <= (high - low) / 10)
    return min(math.floor(low / step) * step, low), max(math.ceil(high / step) * step, high)


def _flag(field: str, answer: str, usual: State) -> str:
    if "coding" in usual:
        return "" if is_learnt(usual["coding"], answer) else f"{field} '{answer[:40]}' was rare or absent"
    number, (low, high) = as_number(answer), usual["range"]
    inside = number is None or low <= number <= high
    return "" if inside else f"{field} is {number:g} (in training {low:g} to {high:g})"
