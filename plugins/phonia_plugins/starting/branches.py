"""A starter spec's branches: the recipe's own, and one for each other input that the data has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from phonia import Case, InputError, RecordingModality, Spec, registry, some
from phonia_plugins.modalities.array import Array, are_sequences
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.modalities.record import Record
from phonia_plugins.starting.quoting import inline

EVERY_RECORDING = "*"
_TO_VECTOR: dict[str, list[Any]] = {
    "waveform": ["log-mel", {"use": "statistics", "of": "log-mel"}],
    "frames": ["statistics"],
    "vector": [],
}
"""A vector needs no training, and so suits few subjects and every head."""
_OWN_MEASURES = {"egg": ["egg-measures"]}


@dataclass(frozen=True)
class Offer:
    """A branch for an input that the recipe does not read."""

    name: str
    branch: dict[str, Any]
    remark: str

    def lines(self, *, live: bool) -> list[str]:
        """Below `branches:`. If it is not live, deleting one `#` adds it."""
        return [f"  # {self.remark}", f"  {'' if live else '# '}{inline(self.name)}: {inline(self.branch)}"]


def names_of(cases: Sequence[Case], sensor: str) -> list[str]:
    """What the sensor recorded."""
    return sorted({each.name for case in cases for each in case.recordings if each.sensor == sensor})


def recipe_lines(base: Spec, cases: Sequence[Case]) -> list[str]:
    """The recipe's branches, each told which sound to read."""
    names, lines = names_of(cases, Audio.sensor), []
    for name, branch in base.branches.items():
        first, *others = branch.input
        if others or type(first) is not Audio or first.recording in names:
            lines.append(f"  {inline(name)}: {{}}  # as in the recipe")
        elif len(names) == 1:
            lines.append(f"  {inline(name)}: {inline({'input': {'recording': names[0]}})}")
        else:
            lines += [
                f"  # A branch for each of {some(map(inline, names), 20)}. One alone is quicker.",
                f"  {inline(name)}: {inline({'input': {'recording': EVERY_RECORDING}})}",
            ]
    return lines


def recording_offers(cases: Sequence[Case]) -> Iterator[Offer]:
    """For every installed sensor but the microphone."""
    by_sensor = {each.sensor: each for each in reversed(registry().all(RecordingModality))}
    for sensor in sorted(by_sensor.keys() - {Audio.sensor}):
        readers = {name: _reader(by_sensor[sensor], name, cases) for name in names_of(cases, sensor)}
        if len(readers) > 1 and len({each.output_shape() for each in readers.values()}) == 1:
            readers = {EVERY_RECORDING: next(iter(readers.values()))}
        for name, reader in readers.items():
            options = reader.model_dump(mode="json", exclude_defaults=True) | {"recording": name}
            features = _OWN_MEASURES.get(sensor) or _TO_VECTOR[reader.output_shape().form]
            having = sum(
                any(r.sensor == sensor and name in (r.name, EVERY_RECORDING) for r in case.recordings)
                for case in cases
            )
            yield Offer(
                (f"{sensor}-{name}" if len(readers) > 1 else sensor).replace(".", "_"),
                {"input": options, **({"features": features} if features else {}), "encoder": "plain"},
                f"{having:,} of the {len(cases):,} cases have this input.",
            )


def _reader(modality: type[RecordingModality], name: str, cases: Sequence[Case]) -> RecordingModality:
    reader = modality.model_construct(recording=name)
    with suppress(InputError):  # a run that reads these files says what is wrong with them
        if isinstance(reader, Array) and are_sequences(reader.shapes(cases)):
            return Array(recording=name, sequence=True)
    return reader


def record_offers(cases: Sequence[Case], target: str) -> Iterator[Offer]:
    """For the fields that describe the patient."""
    with suppress(InputError):  # there are none
        fields = [name for name in Record(fields=("*",)).settle(cases).fields or () if name != target]
        if fields:
            yield Offer(
                "record",
                {"input": {"use": Record.name, "fields": fields}, "encoder": "plain"},
                "The record. Age, or a symptom, can give the class away without any recording.",
            )
