"""Fit new cases to the inputs that a model was trained on."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from phonia.cases.names import short_names
from phonia.cases.sensors import SOUND
from phonia.components.cases import Case, Recording
from phonia.components.inputs import Modality, RecordingModality
from phonia.errors import InputError, some, suggest

_log = logging.getLogger("phonia")


def renamed(cases: Sequence[Case], names: Mapping[str, str], *, required: bool) -> list[Case]:
    """The cases, with each recording that `names` has as a value under its keys instead."""
    held = {recording.name.casefold(): recording.name for case in cases for recording in case.recordings}
    for name, source in names.items():
        if required and source.casefold() not in held:
            raise InputError(
                f"recordings.{name}: the data has no recording '{source}'. {suggest(source, held.values())}"
            )
    pairs = [(name, source.casefold()) for name, source in names.items() if source.casefold() in held]
    gone = {each.casefold() for pair in pairs for each in pair}

    def recordings(case: Case) -> tuple[Recording, ...]:
        new = (
            replace(r, name=name)
            for name, source in pairs
            for r in case.recordings
            if r.name.casefold() == source
        )
        return (*new, *(r for r in case.recordings if r.name.casefold() not in gone))

    return [replace(case, recordings=recordings(case)) if pairs else case for case in cases]


def as_visits(modalities: Sequence[Modality], cases: list[Case]) -> list[Case]:
    """For a model of several sounds, a folder's loose files that are named after them become one case."""
    sounds = (m for m in modalities if isinstance(m, RecordingModality) and m.sensor == SOUND)
    names = {(m.recording or SOUND).casefold() for m in sounds}
    if len(names) < 2 or SOUND in names:
        return cases
    folders: dict[Path, dict[str, Case]] = defaultdict(dict)
    for case in cases:
        described = case.origin or case.labels or case.record
        loose = not described and {recording.name for recording in case.recordings} == {SOUND}
        if loose and (name := case.recordings[0].path.stem.casefold()) in names:
            folders[case.recordings[0].path.parent].setdefault(name, case)
    titles = short_names({folder / "_" for folder in folders})
    joined: dict[str, Case | None] = {}
    for folder, named in folders.items():
        title = titles[folder / "_"].rpartition("/")[0] or folder.name
        recordings = tuple(replace(r, name=name) for name, case in named.items() for r in case.recordings)
        first, *others = (case.id for case in named.values())
        joined |= {first: Case(title, title, recordings=recordings), **dict.fromkeys(others)}
    return [kept for case in cases if (kept := joined.get(case.id, case))]


def matched_to(modalities: Sequence[Modality], cases: list[Case]) -> list[Case]:
    """The cases, with a recording that has no name of its own renamed to the one that the model reads.

    Logs a warning, which by default goes to standard error, if the model reads something that no case has.
    """

    def selected(candidates: Sequence[Case]) -> bool:
        readers = [modality for modality in modalities if isinstance(modality, RecordingModality)]
        return any(modality.select(case) is not None for case in candidates for modality in readers)

    wanted = {(m.sensor, m.recording or "audio") for m in modalities if isinstance(m, RecordingModality)}
    names = {name for _, name in wanted}
    if len(names) == 1:
        (name,) = names
        offered = {recording.name for case in cases for recording in case.recordings}
        # Another name, such as `speech` for a model of `vowel`, says that it is another kind of recording.
        unnamed = offered if len(offered) == 1 and name == "audio" else {"audio"}
        cases = [
            case
            if selected([case])
            else replace(
                case,
                recordings=tuple(replace(r, name=name) if r.name in unnamed else r for r in case.recordings),
            )
            for case in cases
        ]
    else:
        sensors = Counter(sensor for sensor, _ in wanted)
        cases = [_named(case, {s: name for s, name in wanted if sensors[s] == 1}) for case in cases]
    if wanted and any(case.recordings for case in cases) and not selected(cases):
        raise InputError(
            f"The model reads the recordings {some(sorted(names), 20)}, and the input has none of them."
            " Give a table with a column of that name for each, or a folder whose files have those names. To"
            " `evaluate`, add recordings.NAME=ITS_NAME."
        )
    if lacking := [*_lacking_recordings(modalities, cases), *_lacking_fields(modalities, cases)]:
        _log.warning("Warning: the model reads inputs that no case has: %s.", some(lacking, 50))
    return cases


def _named(case: Case, names: Mapping[str, str]) -> Case:
    """A sensor's unnamed recording is the only one that the model reads of it, unless the case has that."""
    held = {(r.sensor, r.name.casefold()) for r in case.recordings}
    lacking = {sensor: name for sensor, name in names.items() if (sensor, name.casefold()) not in held}
    named = (
        replace(r, name=lacking.get(r.sensor, r.name)) if r.name == "audio" else r for r in case.recordings
    )
    return replace(case, recordings=tuple(named))


def _lacking_recordings(modalities: Sequence[Modality], cases: Sequence[Case]) -> Iterator[str]:
    readers = [modality for modality in modalities if isinstance(modality, RecordingModality)]
    read = {r.name for case in cases for reader in readers if (r := reader.select(case))}
    unread = {r.name for case in cases for r in case.recordings} - read
    absent = ((m.sensor, m.recording or "audio") for m in readers if not any(map(m.select, cases)))
    for sensor, name in dict.fromkeys(absent):
        if name == "audio":  # a table's column for it has the sensor's name
            yield f"the {sensor} recording{_perhaps(sensor, unread)}"
        else:
            yield f"the {sensor} recording '{name}'{_perhaps(name, unread)}"


def _lacking_fields(modalities: Sequence[Modality], cases: Sequence[Case]) -> Iterator[str]:
    wanted: dict[str, None] = {}
    found: set[str] = set()
    for modality in modalities:
        if fields := modality.record_fields:
            wanted |= dict.fromkeys(fields)
            sources = (modality.select(case) for case in cases)
            found.update(name for source in sources if isinstance(source, Mapping) for name in source)
    unread = {name for case in cases for name in case.record} - set(wanted)
    yield from (f"the field '{name}'{_perhaps(name, unread)}" for name in wanted if name not in found)


def _perhaps(name: str, unread: Collection[str]) -> str:
    """Points to a name in the data that may be a misspelling of this one."""
    nearest = get_close_matches(name, unread, n=1)
    return f" (the data has {nearest[0]!r})" if nearest else ""
