"""What each variant's data held when it was run, so that a sweep does not continue on edited data."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from phonia import Case, InputError, RecordingModality, Spec, read_corpus, write_whole
from phonia_plugins.sweeping.folder import ADVICE, is_finished
from phonia_plugins.sweeping.trials import Trial

HASHES = "sweep.hashes.json"


def require_same_data(out: Path, trials: Sequence[Trial]) -> None:
    """Refuse a finished run whose data has changed since, and note the data of those that are to come."""
    file, hashes = out / HASHES, _hashes(trials)
    try:
        earlier = dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (OSError, ValueError, TypeError):
        raise InputError(f"{file} is damaged, or cannot be read. {ADVICE}") from None
    for name, now in hashes.items():
        if earlier.get(name, now) != now and is_finished(out / name):
            raise InputError(
                f"{out / name} was run before a recording, label or record of its data, or the model that it"
                f" starts from, was changed. {ADVICE}"
            )
    write_whole(file, json.dumps(hashes, indent=1).encode())


def _hashes(trials: Sequence[Trial]) -> dict[str, str]:
    """By the name of each one's folder. A file is read once, however many variants use it."""
    of_file, found, hashes = cache(_file_hash), dict[str, str](), {}
    for trial in trials:
        spec = trial.spec
        stages = [stage.model_dump_json(include={"data", "dataset"}) for stage in spec.training.stages]
        key = repr([spec.data, spec.dataset, stages, spec.training.start, sorted(_readers(spec))])
        if key not in found:
            found[key] = hashlib.sha256(json.dumps(list(_contents(spec, of_file))).encode()).hexdigest()
        hashes[trial.folder.name] = found[key]
    return hashes


def _readers(spec: Spec) -> dict[str, RecordingModality]:
    return {each.sensor: each for each in spec.modalities() if isinstance(each, RecordingModality)}


def _contents(spec: Spec, of_file: Callable[[Path], str]) -> Iterator[object]:
    """As in a run, all of a sensor's recordings count, since a copy of any joins two subjects."""
    readers = _readers(spec)
    for case in _cases(spec):
        events = [(event.start, event.end, event.label) for event in case.events]
        yield case.id, case.subject, case.split, dict(case.labels), dict(case.record), events
        for each in case.recordings:
            if reader := readers.get(each.sensor):
                files = (each.path, *each.companions, *reader.companions(each.path))
                yield each.name, each.sensor, each.start, each.end, each.channel, [*map(of_file, files)]
    if spec.training.start:
        yield from map(of_file, sorted(spec.training.start.rglob("weights.safetensors")))


def _cases(spec: Spec) -> Iterator[Case]:
    for data, dataset in [(spec.data, spec.dataset), *((s.data, s.dataset) for s in spec.training.stages)]:
        if data:
            yield from read_corpus(data, dataset)


def _file_hash(path: Path) -> str:
    """Empty if it cannot be read. The run then leaves its case out, and says why."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
