"""Interfaces that bring data in: `Dataset` and `Modality`."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

from pydantic import Field

from phonia.components.base import Component
from phonia.components.cases import Case, Recording, Value
from phonia.components.features import Step
from phonia.components.signals import FeatureShape, Signal
from phonia.errors import InputError, some, suggest

Source = Recording | Mapping[str, Value]
"""All that a modality reads for one case. Its content is the root of every cache key."""


class Dataset(Component):
    """Describes the cases of a corpus. It decodes no audio."""

    kind = "dataset"
    general: ClassVar[bool] = False
    """True if it reads anyone's data. It is then chosen only where no corpus's own reader fits."""
    usual_recipe: ClassVar[str | None] = None
    """The recipe that a starter spec for this corpus extends."""

    @classmethod
    @abstractmethod
    def recognises(cls, path: Path) -> bool:
        """Whether `path` has this dataset's layout. Quick, and never raises."""

    @abstractmethod
    def cases(self, path: Path) -> list[Case]:
        """Every case, in a fixed order. Raises `InputError` for a fault in the corpus's description."""

    def cases_to_predict(self, path: Path) -> list[Case]:
        """The cases of new data, whose labels and subjects need not be known. `recognises` must accept it."""
        return self.cases(path)

    def advice(self, path: Path) -> dict[str, str]:
        """By topic, a sentence on an option that seems to need setting. `check` and `init` show them all.

        That on `label` is added to the message about absent labels, and that on `folder` to missing files.
        """
        return {}

    def shareable(self) -> Self:
        """The options that a saved model keeps: none that could hold a path or a patient's name."""
        fields = type(self).model_fields
        return self.model_copy(
            update={n: f.get_default(call_default_factory=True) for n, f in fields.items()}
        )


class Modality(Step):
    """Loads one kind of input as a `Signal`, or says why it is absent or unusable."""

    kind = "modality"

    @property
    def record_fields(self) -> tuple[str, ...]:
        """The fields of a case's record that it reads."""
        return ()

    def settle(self, cases: Sequence[Case]) -> Self:
        """Fill in options that depend on the corpus, or raise `InputError` if it has no such input."""
        return self

    @abstractmethod
    def select(self, case: Case) -> Source | None:
        """The part of a case to load, or None where the case has none."""

    @classmethod
    @abstractmethod
    def load(cls, source: Source) -> Signal:
        """The signal as it is stored; raises `Unusable`. It sees no options, so branches share one call."""

    def prepare(self, signal: Signal) -> Signal:
        """Apply the options, such as a rate, to a loaded signal."""
        return signal

    @abstractmethod
    def output_shape(self) -> FeatureShape:
        """The shape of what `prepare` returns."""


class RecordingModality(Modality):
    """A modality that reads one of a case's recordings."""

    sensor: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    """File endings, in lower case, by which to find its files in a folder."""

    recording: str | None = Field(None, description="Which recording, where cases have several.")

    @classmethod
    def companions(cls, path: Path) -> tuple[Path, ...]:
        """Other files that loading `path` reads, which then count in the cache key. Never raises."""
        return ()

    @classmethod
    def facts(cls, signal: Signal) -> dict[str, float]:
        """Finite numbers about a loaded signal, for checks, beside those that every recording has."""
        return {}

    def settle(self, cases: Sequence[Case]) -> Self:
        names = sorted({r.name for case in cases for r in case.recordings if r.sensor == self.sensor})
        if not names:
            how = f"A table names its files in a column `{self.sensor}`, or finds them with `dataset.pattern`"
            raise InputError(f"the data has no {self.sensor} recordings. {how}.")
        if self.recording is None and len(names) > 1 and "audio" not in names:
            raise InputError(f"cases have several recordings. Set `recording` to one of: {some(names, 20)}.")
        wanted = self.recording or ("audio" if "audio" in names else names[0])
        for name in names:
            if name.casefold() == wanted.casefold():
                return self.model_copy(update={"recording": name})
        raise InputError(f"the data has no {self.sensor} recording '{wanted}'. {suggest(wanted, names)}")

    def select(self, case: Case) -> Recording | None:
        wanted = (self.sensor, (self.recording or "audio").casefold())
        return next((r for r in case.recordings if (r.sensor, r.name.casefold()) == wanted), None)
