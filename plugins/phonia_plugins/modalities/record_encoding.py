"""From a record's answers to scaled numbers, by what the training cases answered."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from pydantic import Field

from phonia import FeatureExtractor, FeatureShape, Nature, Signal, State, Unusable
from phonia_plugins.datasets.answers import as_yes_or_no, is_code
from phonia_plugins.features.standardise import Scale, Standardise
from phonia_plugins.modalities.record_answers import as_category, as_number, is_blank_number

FEWEST_SUBJECTS = 5
"""A rarer category could identify someone, and a network could learn nothing from it."""
SUBJECT = ""
"""The note that tells subjects apart, so that one person's many cases count once. No field has this name."""
_NAME_NOBODY = {"female", "male", "yes", "no"}
_TRUTH = {"yes": 1.0, "no": 0.0}


class Coding(TypedDict):
    """How one field becomes numbers."""

    field: str
    categories: list[str] | None
    """None for a number."""
    yes_no: bool
    """Whether all the spellings of yes, and of no, are one answer."""


class EncodeAnswers(FeatureExtractor):
    """Gives a record a value for each number, yes/no answer and category, and standardises them."""

    name = "encode-answers"

    fields: tuple[str, ...] = Field(description="The record's fields.")
    scale: Scale = Field(description="As for `standardise`.")

    @property
    def nature(self) -> Nature:
        return "fitted"

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        return FeatureShape("vector", len(_names(self.state["codings"])) if self.state else len(self.fields))

    def fit(self, examples: Sequence[Sequence[Signal]]) -> State:
        notes = [signal.notes for (signal,) in examples]
        codings = [
            coding_of(field, {(each.get(SUBJECT), each[field]) for each in notes if field in each})
            for field in self.fields
        ]
        scaling = Standardise(scale=self.scale).fit([[_encoded(codings, signal)] for (signal,) in examples])
        return {"codings": codings, "scaling": scaling}

    def extract(self, *sources: Signal) -> Signal:
        assert self.state is not None
        scaler = Standardise(scale=self.scale).given(self.state["scaling"])
        return scaler.extract(_encoded(self.state["codings"], *sources))


def coding_of(field: str, given: set[tuple[str | None, str]]) -> Coding:
    """From each subject's answers."""
    answers = {answer for _, answer in given}
    filled = {answer for answer in answers if not is_blank_number(answer)}
    truths = {answer for answer in filled if as_yes_or_no(answer)}
    if filled and all(as_number(answer) is not None and not is_code(answer) for answer in filled):
        return Coding(field=field, categories=None, yes_no=truths == filled)
    if truths and truths == filled:
        return Coding(field=field, categories=["yes"], yes_no=True)
    # Among other categories, a lone `n` or `1` need not mean no or yes.
    yes_no = any(answer.isalpha() and len(answer) > 1 for answer in truths)
    subjects = Counter(category for _, category in {(who, _category(a, yes_no)) for who, a in given})
    kept = [name for name, count in subjects.items() if count >= FEWEST_SUBJECTS or name in _NAME_NOBODY]
    return Coding(field=field, categories=sorted(kept), yes_no=yes_no)


def is_learnt(coding: Coding, answer: str) -> bool:
    """Whether the answer is one that the coding knows."""
    return not np.isnan(_values(coding, answer)).any()


def _category(answer: str, yes_no: bool) -> str:
    return (yes_no and as_yes_or_no(answer)) or as_category(answer)


def _names(codings: Sequence[Coding]) -> tuple[str, ...]:
    return tuple(
        name
        for coding in codings
        for name in [f"{coding['field']}={each}" for each in coding["categories"] or ()] or [coding["field"]]
    )


def _encoded(codings: Sequence[Coding], signal: Signal) -> Signal:
    values = [value for coding in codings for value in _values(coding, signal.notes.get(coding["field"]))]
    return Signal(np.array(values), names=_names(codings))


def _values(coding: Coding, answer: str | None) -> list[float]:
    categories = coding["categories"]
    if answer is not None and categories is None:
        return [_number(coding, answer)]
    if answer is not None and categories:
        category = _category(answer, coding["yes_no"])
        if category in categories or (coding["yes_no"] and category in _TRUTH):
            return [float(category == each) for each in categories]
    return [np.nan] * max(1, len(categories or ()))


def _number(coding: Coding, answer: str) -> float:
    if (number := as_number(answer)) is not None:
        return number
    if coding["yes_no"] and (truth := as_yes_or_no(answer)):
        return _TRUTH[truth]
    if is_blank_number(answer):
        return np.nan
    raise Unusable(f"{coding['field']} '{answer[:40]}' is not a number, as it was in training")
