"""Embeddings that another program made of an image, a video or a text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from phonia import (
    Case,
    FeatureExtractor,
    FeatureShape,
    InputError,
    Recording,
    RecordingModality,
    Signal,
    Source,
    Unusable,
)
from phonia_plugins.features.standardise import Standardise
from phonia_plugins.modalities.npy_files import read_header, read_values

MAX_WIDTH = 16_384
MAX_STEPS = 100_000
_USUAL_WIDTH = 768  # lets a spec be checked before there is data


class Array(RecordingModality):
    """An embedding made elsewhere, from a `.npy` file: a vector, or a sequence of shape (steps, width).

    A vector is standardised on the training cases. A sequence goes on as it is, as frames.
    """

    name = "array"
    sensor = "array"
    suffixes = (".npy",)

    sequence: bool = Field(False, description="Each file has any number of steps, as its rows.")
    width: int | None = Field(
        None, ge=1, le=MAX_WIDTH, description="Values in a vector or a step; by default what most files have."
    )
    rate: float | None = Field(
        None, gt=0, le=1e6, description="A sequence's steps a second, by which `start` and `end` cut it."
    )

    @model_validator(mode="after")
    def _check_rate(self) -> Self:
        if self.rate and not self.sequence:
            raise ValueError("a vector has no `rate`. Set `sequence: true`, or leave the rate out")
        return self

    def settle(self, cases: Sequence[Case]) -> Self:
        settled = super().settle(cases)
        if self.width:
            return settled
        shapes = settled.shapes(cases)
        if not self.sequence and are_sequences(shapes):
            raise InputError(
                "most arrays are sequences. Set `sequence: true`, with an encoder of frames or the feature"
                " `statistics`."
            )
        widths = Counter(width if self.sequence else steps * width for steps, width in shapes)
        width, count = widths.most_common(1)[0]
        if 2 * count <= len(shapes):
            raise InputError(
                f"the arrays have no usual width: {count:,} of {len(shapes):,} have {width:,}. Save a"
                " sequence as (steps, width), or set `width` to use only the files that have it."
            )
        if width > MAX_WIDTH:
            raise InputError(f"the arrays' width, {width:,}, is over the limit of {MAX_WIDTH:,}.")
        return settled.model_copy(update={"width": width})

    def shapes(self, cases: Iterable[Case]) -> list[tuple[int, int]]:
        """The steps and width of each file that it would read, from the headers. Raises `InputError`."""
        shapes, faults = [], dict[Path, Unusable]()
        for path in dict.fromkeys(each.path for each in map(self.select, cases) if each):
            try:
                header = read_header(path)
                shapes.append((header.steps, header.width))
            except Unusable as error:
                faults[path] = error
        if not shapes:
            raise InputError("no array can be read. {}: {}.".format(*next(iter(faults.items()))))
        return shapes

    @classmethod
    def load(cls, source: Source) -> Signal:
        """Of shape (width, steps). It has no rate, so nothing that is measured of sound is measured of it."""
        assert isinstance(source, Recording)
        stretch = {"start": source.start, "end": source.end}
        return Signal(read_values(source.path), notes={k: repr(float(s)) for k, s in stretch.items() if s})

    @classmethod
    def facts(cls, signal: Signal) -> dict[str, float]:
        width, steps = signal.values.shape
        return {"width": width, "steps": steps}

    def prepare(self, signal: Signal) -> Signal:
        prepared = self._frames(signal) if self.sequence else _vector(signal)
        if self.width and len(prepared.values) != self.width:
            raise Unusable(f"has a width of {len(prepared.values):,}, not {self.width:,}")
        return prepared

    def output_shape(self) -> FeatureShape:
        width = self.width or _USUAL_WIDTH
        return (
            FeatureShape("frames", width, self.rate or 1) if self.sequence else FeatureShape("vector", width)
        )

    def follow_up(self) -> FeatureExtractor | None:
        return None if self.sequence else Standardise()

    def _frames(self, signal: Signal) -> Signal:
        values = signal.values
        if self.rate:
            steps = values.shape[1]
            first = round(float(signal.notes.get("start", 0)) * self.rate)
            last = round(float(signal.notes["end"]) * self.rate) if "end" in signal.notes else steps
            if first >= steps or last > steps + 1:  # a model's last window may fall short of the end
                raise Unusable(f"ends at {steps / self.rate:g} s, before the stretch does")
            values = values[:, first : max(last, first + 1)].copy()
            if not values.any():
                raise Unusable("all zeros")
        if values.shape[1] > MAX_STEPS:
            raise Unusable(f"has more than the limit of {MAX_STEPS:,} steps")
        return Signal(values, self.rate or 1)


def _vector(signal: Signal) -> Signal:
    if min(signal.values.shape) > 1:
        raise Unusable(f"is a sequence of {signal.values.shape[1]:,} steps, not a vector")
    return Signal(signal.values.ravel())


def are_sequences(shapes: Sequence[tuple[int, int]]) -> bool:
    """Whether most of them are more than a row or a column."""
    return 2 * sum(min(shape) > 1 for shape in shapes) > len(shapes)
