"""What stands beside a prediction: activation maps, effects, pictures and voice measures."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from phonia import Case, Example, Recording, Signal, Task, compute_example
from phonia_plugins.analyses.explaining.maps import Map
from phonia_plugins.analyses.explaining.new_cases import ONLY_CLASSES, grounds_of
from phonia_plugins.checks.sensors import VOICED_PERIODICITY
from phonia_plugins.measuring.pictures import pipelines_for
from phonia_plugins.measuring.plan import pipeline, plan_for
from phonia_plugins.measuring.readings import readings_of
from phonia_plugins.measuring.takes import Take
from phonia_plugins.measuring.wording import shown, title_of
from phonia_plugins.modalities.voicing import voicing
from phonia_plugins.serving import drawing
from phonia_plugins.serving.answers import Json

if TYPE_CHECKING:
    from phonia import Model

_MEASURED = ("audio", "egg")
"""The sensors that `phonia measure` reads."""
_MOST_SAMPLES, _HIGHEST_RATE = 3_000_000, 192_000
"""Praat would take minutes over more."""


@dataclass
class Explanation:
    """Built part by part. A part that fails leaves a note, and costs no other."""

    pictures: list[Json] = field(default_factory=list)
    effects: list[Json] = field(default_factory=list)
    measures: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def ask(self, model: Model, example: Example, predicted: str) -> list[Map]:
        """The part that uses the network."""
        if type(model.learnt.task) is not Task:
            self.notes.append(ONLY_CLASSES)
            return []
        with self._attempt("The model could not be explained"):
            maps, effects = grounds_of(model, example, predicted, detailed=True)
            self.effects += [dict(zip(("branch", "input", "effect"), row, strict=True)) for row in effects]
            if not maps and any(sensor.output_shape().form != "vector" for sensor in model.spec.modalities()):
                self.notes.append(
                    "There is no activation map: no score can be traced back to frames in time."
                )
            return maps
        return []

    def draw(self, found: Map, predicted: str) -> None:
        """Add a map's picture."""
        with self._attempt("An activation map could not be drawn"):
            title = f"Activation map of {found.branch}: evidence for {predicted}"
            self.pictures.append({"title": title, **drawing.drawn(drawing.of_map, found)})

    def show(self, model: Model, case: Case) -> None:
        """Add each recording's picture and, where it is voiced, its measures."""
        takes: dict[str, dict[str, Recording]] = {}
        for modality in model.spec.modalities():
            if isinstance(read := modality.select(case), Recording) and read.sensor in _MEASURED:
                takes.setdefault(read.name, {}).setdefault(read.sensor, read)
        for name, recordings in takes.items():
            with self._attempt(f"The recording '{name}' could not be measured or drawn"):
                self._show(Take(name, "", None, name, recordings))

    def _show(self, take: Take) -> None:
        case = take.case()
        plain = _signals(compute_example(case, {sensor: pipeline(sensor) for sensor in take.recordings}))
        if not plain:
            return
        signals = {"sound": plain["audio"]} if "audio" in plain else {}
        if why := _not_to_measure(plain):
            self.notes.append(f"The recording '{take.name}' has no voice measures: {why}.")
        else:
            plan = plan_for((), {}, set(plain))
            with self._attempt(f"The recording '{take.name}' could not be measured"):
                found = readings_of(take, compute_example(case, plan.pipelines), plan)
                values = [
                    {"name": n, "title": title_of(n), "value": v if v == v else None, "text": shown(n, v)}
                    for n, v in found.values.items()
                ]
                self.measures.append({"recording": take.name, "values": values, "reason": found.reason})
                signals = _signals(compute_example(case, pipelines_for(plan)))
        if signals:
            title = "The recording" if take.name == "audio" else f"The recording {take.name}"
            self.pictures.append({"title": title, **drawing.drawn(drawing.of_recording, signals)})

    @contextmanager
    def _attempt(self, failure: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # its own text could hold a path
            self.notes.append(f"{failure} ({type(error).__name__}).")


def _signals(example: Example) -> dict[str, Signal]:
    return {name: signal for name, steps in example.signals.items() for signal in steps.values()}


def _not_to_measure(signals: dict[str, Signal]) -> str:
    if any(each.values.size > _MOST_SAMPLES or (each.rate or 0) > _HIGHEST_RATE for each in signals.values()):
        return f"it has over {_MOST_SAMPLES:,} samples, or a rate over {_HIGHEST_RATE:,} Hz"
    if all(voicing(each).get("periodicity", 0) <= VOICED_PERIODICITY for each in signals.values()):
        return "it is not voiced"
    return ""
