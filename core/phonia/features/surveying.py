"""Gather what checks look at, and run them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from phonia.components.cases import Case, Recording
from phonia.components.checks import DataCheck, Problem, Reading, Survey
from phonia.components.inputs import Modality, RecordingModality
from phonia.components.registry import registry
from phonia.errors import Unusable
from phonia.execution.executor import Executor
from phonia.execution.local import Local
from phonia.features.cache import Cache
from phonia.features.copies import copies_among
from phonia.features.extraction import Example
from phonia.features.keys import FileKeys
from phonia.features.reading import Reader, Trace
from phonia.progress import Progress

Chosen = Mapping[Recording, Modality | None]
Opened = tuple[Reading, Trace | None]


def survey_files(cases: Sequence[Case], classes: Mapping[str, str], inputs: Sequence[Modality]) -> Survey:
    """Open the recordings that these inputs select or, without any inputs, all of them."""
    by_sensor = _modalities_by_sensor()

    def chosen(index: int) -> Chosen:
        if inputs:
            return {source: m for m in inputs if isinstance(source := m.select(cases[index]), Recording)}
        return {recording: by_sensor.get(recording.sensor) for recording in cases[index].recordings}

    return _survey(cases, classes, [opened for _, opened in _open_all(cases, chosen, Local())])


def unread_traces(
    cases: Sequence[Case], examples: Sequence[Example], executor: Executor, sensors: Collection[str] = ()
) -> list[tuple[int, Trace]]:
    """The recordings that a run's sensors made and its branches do not read, with their cases' indices.

    Two subjects who share any recording are one person, whichever recording the model hears.
    """
    by_sensor = _modalities_by_sensor()
    sensors = sensors or {trace.recording.sensor for example in examples for trace in example.traces}

    def chosen(index: int) -> Chosen:
        read = {(trace.recording.name, trace.recording.sensor) for trace in examples[index].traces}
        others = (r for r in cases[index].recordings if (r.name, r.sensor) not in read)
        return {r: by_sensor.get(r.sensor) for r in others if r.sensor in sensors}

    return [(index, trace) for index, (_, trace) in _open_all(cases, chosen, executor) if trace]


def survey_examples(cases: Sequence[Case], classes: Mapping[str, str], examples: Sequence[Example]) -> Survey:
    """The cases that a run uses. It opens nothing."""
    used = [(case, example) for case, example in zip(cases, examples, strict=True) if example.signals]
    opened = [(Reading(case, t.recording, t.facts), t) for case, example in used for t in example.traces]
    return _survey([case for case, _ in used], {case.id: classes[case.id] for case, _ in used}, opened)


def find_problems(survey: Survey) -> list[tuple[str, Problem]]:
    """What every installed check finds, each problem with its check's name."""
    return [
        (check.name, problem)
        for check in registry().all(DataCheck)
        for problem in check().problems(survey)
        if problem.findings
    ]


def _modalities_by_sensor() -> dict[str, RecordingModality]:
    return {m.sensor: m.model_construct() for m in reversed(registry().all(RecordingModality))}


def _open_all(
    cases: Sequence[Case], choose: Callable[[int], Chosen], executor: Executor
) -> list[tuple[int, Opened]]:
    cache, files = Cache(), FileKeys()
    wanted = {i: chosen for i, case in enumerate(cases) if not case.fault and (chosen := choose(i))}
    if not wanted:
        return []

    def of_case(index: int) -> list[tuple[int, Opened]]:
        return [(index, _open(cases[index], r, m, Reader(cache, files))) for r, m in wanted[index].items()]

    opened = []
    with Progress("Reading recordings", len(wanted)) as progress:
        for done, found in enumerate(executor.map(of_case, list(wanted)), 1):
            opened += found
            progress.update(done)
    return opened


def _open(case: Case, recording: Recording, modality: Modality | None, reader: Reader) -> Opened:
    if modality is None:
        return Reading(case, recording, fault=f"no installed modality reads {recording.sensor}"), None
    try:
        trace = reader.trace(modality, recording)
    except Unusable as error:
        if recording.channel is None:
            with suppress(Unusable):
                first, second = (reader.trace(modality, replace(recording, channel=n)) for n in (1, 2))
                return Reading(case, recording, first.facts, second_channel=second.facts), first
        return Reading(case, recording, fault=str(error)), None
    return Reading(case, recording, trace.facts), trace


def _survey(cases: Sequence[Case], classes: Mapping[str, str], opened: Iterable[Opened]) -> Survey:
    traces = dict(opened)
    traced = [(reading, trace) for reading, trace in traces.items() if trace]
    sets = copies_among([trace for _, trace in traced])
    return Survey(cases, classes, list(traces), [[traced[index][0] for index in each] for each in sets])
