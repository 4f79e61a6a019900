"""A patient's medical record."""

import hashlib
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from phonia import Case, FeatureExtractor, FeatureShape, Modality, OneOrMore, Recording, Signal, Source, Table
from phonia_plugins.features.standardise import ANSWERS, Scale
from phonia_plugins.modalities.record_answers import as_number
from phonia_plugins.modalities.record_encoding import SUBJECT, EncodeAnswers
from phonia_plugins.modalities.record_fields import field_key, has_value, settled_fields

DEFAULT_FIELDS = ("age", "sex")


class Record(Modality):
    """Numbers, categories and yes/no answers from a case's record, as a vector.

    The categories, the filling of unknown values and the scaling are learnt from the training cases. A
    category that fewer than five of their subjects share is unknown, like one first met in prediction.
    """

    name = "record"

    fields: OneOrMore[str] | None = Field(
        None,
        min_length=1,
        description='The fields to read; "*" is all that describe the patient. By default age and sex.',
    )
    scale: Scale = Field("z-score", description="By the training cases' mean and deviation, or their range.")

    @property
    def record_fields(self) -> tuple[str, ...]:
        return self.fields or DEFAULT_FIELDS

    def settle(self, cases: Sequence[Case]) -> Self:
        return self.model_copy(update={"fields": tuple(settled_fields(self.fields, cases, DEFAULT_FIELDS))})

    def select(self, case: Case) -> Source | None:
        by_key = {field_key(name): value for name, value in case.record.items()}
        given = {name: case.record.get(name, by_key.get(field_key(name), "")) for name in self.record_fields}
        answers = {name: value for name, value in given.items() if has_value(value)}
        subject = hashlib.sha256(Table.fold(case.subject).encode()).hexdigest()
        return answers | {SUBJECT: subject} if answers else None

    @classmethod
    def load(cls, source: Source) -> Signal:
        """Every answer is in `notes` as text. Those that are numbers are in `values` too."""
        assert not isinstance(source, Recording)
        notes = {name: str(value).strip() for name, value in source.items()}
        return _vector([name for name in notes if name != SUBJECT], notes)

    def prepare(self, signal: Signal) -> Signal:
        return _vector(self.record_fields, dict(signal.notes))

    def output_shape(self) -> FeatureShape:
        return FeatureShape("vector", len(self.record_fields))

    def follow_up(self) -> FeatureExtractor:
        return EncodeAnswers(fields=self.record_fields, scale=self.scale)


def _vector(names: Sequence[str], notes: dict[str, str]) -> Signal:
    numbers = [as_number(notes.get(name, "")) for name in names]
    values = np.array([np.nan if number is None else number for number in numbers], np.float32)
    return Signal(values, names=tuple(names), unit=ANSWERS, notes=notes)
