"""What a model takes: a file for each recording, and an answer for each field of the record."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from phonia import InputError, RecordingModality, Row, Sensors, Value, suggest
from phonia_plugins.cautions.records import UnusualRecord
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.sensors import SOUND
from phonia_plugins.modalities.record_encoding import Coding, EncodeAnswers
from phonia_plugins.modalities.record_fields import field_key

if TYPE_CHECKING:
    from phonia import Model

_READERS = {"age": cells.age, "sex": cells.sex}


@dataclass(frozen=True)
class FileInput:
    """One recording."""

    name: str
    """As a table's column is named."""
    recording: str
    modality: RecordingModality
    """The first that reads it."""


@dataclass(frozen=True)
class FieldInput:
    """One field of the record."""

    name: str
    choices: tuple[str, ...] | None = None
    """The categories that the model learnt."""
    is_number: bool = False
    only_flagged: bool = False
    """The model does not read it, but knows its values in training."""

    def value(self, written: str) -> Value | None:
        """As a table's cell is read. Raises `InputError`."""
        row = Row(0, {self.name: written.strip()}, "The form")
        value: Value | None = _READERS.get(self.name, Row.text)(row, self.name)
        return value


class Form:
    """A model's inputs. Any of them may be left out."""

    def __init__(self, model: Model) -> None:
        codings = {
            coding["field"]: coding
            for chain in model.network.chains.values()
            for node in chain.nodes
            if isinstance(node.step, EncodeAnswers) and node.step.state
            for coding in node.step.state["codings"]
        }
        files: dict[str, FileInput] = {}
        fields: dict[str, FieldInput] = {}
        for modality in model.spec.modalities():
            if isinstance(modality, RecordingModality):
                recording = modality.recording or SOUND
                name = _column(recording, modality.sensor)
                files.setdefault(name.casefold(), FileInput(name, recording, modality))
            elif names := modality.record_fields:
                fields |= {name: _field(name, codings.get(name)) for name in names}
            else:
                raise InputError(
                    f"The input '{modality.name}' cannot be served: it reads no recording, and does not list"
                    " what it reads of the record in `record_fields`."
                )
        for name, usual in model.learnt.cautions.get(UnusualRecord.name, {}).items():
            field = _field(name, usual["coding"]) if "coding" in usual else FieldInput(name, is_number=True)
            fields.setdefault(name, replace(field, only_flagged=True))
        self.files, self.fields = list(files.values()), list(fields.values())
        inputs: list[FileInput | FieldInput] = [*self.files, *self.fields]
        self._names = {each.name: each for each in inputs}
        if len(self._names) < len(inputs):
            shared = next(file.name for file in self.files if file.name in fields)
            raise InputError(f"This model cannot be served: '{shared}' is both a recording and a field.")
        # As in `predict`, a recording that has no name is the model's only one.
        lone = len({file.recording.casefold() for file in self.files}) == 1
        self._keys: dict[str, FileInput | FieldInput] = {
            field_key(file.modality.sensor): file for file in self.files if lone
        }
        # A table's column needs no sensor in its name where the files' ending tells it.
        uses = Counter(field_key(file.recording) for file in self.files)
        for file in self.files:
            if uses[key := field_key(file.recording)] == 1 and not _may_be_sound(file.modality):
                self._keys[key] = file
        self._keys |= {field_key(each.name): each for each in inputs}

    def named(self, name: str) -> FileInput | FieldInput:
        """Raises `InputError` for a name that the model does not take."""
        if found := self._names.get(name) or self._keys.get(field_key(name)):
            return found
        raise InputError(f"The model has no input '{name[:80]}'. {suggest(name[:80], self._names)}")


def _may_be_sound(modality: RecordingModality) -> bool:
    return not set(modality.suffixes).isdisjoint(Sensors().endings([SOUND]))


def _column(recording: str, sensor: str) -> str:
    return recording if sensor == SOUND else sensor if recording == SOUND else f"{recording}_{sensor}"


def _field(name: str, coding: Coding | None) -> FieldInput:
    if coding is None:
        return FieldInput(name)
    if coding["yes_no"]:
        return FieldInput(name, tuple(dict.fromkeys(["yes", "no", *(coding["categories"] or ())])))
    if coding["categories"] is None:
        return FieldInput(name, is_number=True)
    return FieldInput(name, tuple(coding["categories"]))
