"""The finished jobs of an unfinished run."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from phonia.errors import writing
from phonia.features.keys import code_key, digest, source_key, step_key
from phonia.predictions.storage import stored_weights
from phonia.runs.folder import JOBS
from phonia.runs.packing import pack, unpack
from phonia.runs.preparing import Material, Prepared
from phonia.spec.branches import Phase


class Shelf:
    """Keeps each job's result under a hash of all that it came from, so another run never takes it."""

    def __init__(self, workspace: Path, prepared: Prepared, classes: Iterable[type]) -> None:
        """`classes` are the dataclasses that results hold."""
        self._run, self._folder, self._classes = workspace.parent, workspace / JOBS, list(classes)
        self._key = _key(prepared)

    def get(self, number: int) -> Any:
        """None if it is absent or damaged."""
        with (
            suppress(OSError, BadZipFile, EOFError, ValueError, KeyError),
            self._path(number).open("rb") as file,
        ):
            return unpack(file, self._classes)
        return None

    def put(self, number: int, result: object) -> None:
        """Whole or not at all. One that holds a plugin's own objects is not kept, and is trained again."""
        partial = self._folder / "partial"
        with writing(self._run), suppress(TypeError):
            self._folder.mkdir(exist_ok=True)
            try:
                with partial.open("wb") as file:
                    pack(result, file)
                partial.replace(self._path(number))
            finally:
                partial.unlink(missing_ok=True)

    def holds_others(self) -> bool:
        """Whether there are results of a run with another spec, other data or other code."""
        return any(not path.name.startswith(self._key) for path in self._folder.glob("*.npz"))

    def _path(self, number: int) -> Path:
        return self._folder / f"{self._key}-{number}.npz"


def _key(prepared: Prepared) -> str:
    spec, start = prepared.main.cohort.spec, prepared.start
    heads = [material.cohort.spec.head for material, _ in prepared.stages]
    staged = [part for s in spec.training.stages for part in (s.segments, *(s.augment or ())) if part]
    steps = [
        n.step for branch in spec.branches.values() for n in branch.chain().nodes if n.phase != Phase.PER_FOLD
    ]
    return digest(
        source_key("phonia"),
        [code_key(type(each)) for each in (*spec.needed_to_predict(), *heads, *staged, *spec.analyses)],
        [step_key(step) for step in steps],  # such as a pretrained model's weights
        # The data counts by its content, so it may be moved or named in another way.
        spec.model_dump(mode="json", exclude={"data": True, "comparisons": True, "evaluation": {"folds"}}),
        [_content(material) for material in (prepared.main, *(each for each, _ in prepared.stages))],
        [
            (job.name, job.train.tolist(), job.validation.tolist(), job.test.tolist())
            for job in prepared.plan.jobs
        ],
        [split.cases.tolist() for _, split in prepared.stages],
        start and (sha256(stored_weights(start.model.network)).hexdigest(), start.states),
    )[:16]


def _content(material: Material) -> list[object]:
    cohort = material.cohort
    cases = [
        [c.id, c.subject, dict(c.record), repr(c.events), e.reason, e.unread]
        + [(t.recording.name, t.recording.sensor, t.recording.start, t.samples, t.file) for t in e.traces]
        for c, e in zip(cohort.cases, material.examples, strict=True)
    ]
    return [cases, cohort.task.classes, cohort.labels.tolist(), material.groups.tolist()]
