"""Fill in what a spec leaves to the data, and refuse one that the data cannot serve."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, product

from phonia.cases.events import kinds_of_event
from phonia.cases.labelling import HEALTHY_NAMES, advice_on
from phonia.cases.selection import field_named, identity
from phonia.components.cases import Case, Recording
from phonia.components.features import Augmenter, FeatureExtractor
from phonia.components.inputs import Modality, RecordingModality
from phonia.errors import InputError, some, suggest
from phonia.spec.branches import Branch
from phonia.spec.messages import validated
from phonia.spec.schema import Spec

EVERY_RECORDING = "*"


def settled(spec: Spec, cases: Sequence[Case]) -> Spec:
    """With each input, the head and the matched fields as these cases decide them."""
    spec = with_every_recording(spec, cases)
    content = spec.model_dump(mode="json")
    content["training"]["match"] = [
        field_named(name, cases, "training.match") for name in spec.training.match
    ]
    if targets := set(content["training"]["match"]) & set(spec.targets()):
        raise InputError(f"training.match: the classes cannot be alike in their own target, {some(targets)}.")
    healthy = HEALTHY_NAMES | {identity(spec.healthy or "")}
    kinds = [kind for kind in kinds_of_event(cases) if identity(kind) not in healthy]
    content["head"] = spec.head.settle(kinds).model_dump(mode="json")
    for stage, own in zip(spec.training.stages, content["training"]["stages"], strict=True):
        own["head"] = stage.head and stage.head.settle(kinds).model_dump(mode="json")
    for name, inputs in settled_inputs(spec, cases).items():
        content["branches"][name]["input"] = inputs
    spec = validated(content, "spec")
    _require_true_times(spec, marked=any(case.events for case in cases))
    return spec


def _require_true_times(spec: Spec, *, marked: bool) -> None:
    """Refuse a step that would part the frames from the events that a head learns. Vectors have no frames."""
    timed = [branch for branch in spec.branches.values() if branch.chain().shape.form != "vector"]
    for stage, branch in product(spec.training.rounds(), timed):
        head = stage.head or spec.head
        if not (head.finds and (marked or stage.data)):
            continue
        augmenters = branch.augment if stage.augment is None else stage.augment
        steps: list[FeatureExtractor | Augmenter] = [*branch.features, *branch.encoder.first_steps()]
        steps += chain(augmenters, *branch.copies)
        for step in steps:
            if step.moves_time:
                raise InputError(
                    f"head: {head.name} learns when events occur, but {step.name} moves the sound in time and"
                    " leaves the events where they were. Remove that step, or choose another head."
                )


def with_every_recording(spec: Spec, cases: Sequence[Case]) -> Spec:
    """The spec, with a copy of each branch that reads `recording: "*"` for each recording that there is."""

    def open_inputs(branch: Branch) -> list[RecordingModality]:
        return [
            m for m in branch.input if isinstance(m, RecordingModality) and m.recording == EVERY_RECORDING
        ]

    branches = {}
    for name, branch in spec.branches.items():
        sensors = {modality.sensor for modality in open_inputs(branch)}
        held = sorted({r.name for case in cases for r in case.recordings if r.sensor in sensors})
        for recording in held or [EVERY_RECORDING]:
            inputs = [
                m.model_copy(update={"recording": recording}) if m in open_inputs(branch) else m
                for m in branch.input
            ]
            own = f"{name}-{recording}".replace(".", "_") if len(held) > 1 else name
            branches[own] = branch.model_copy(update={"input": tuple(inputs)})
    return spec.model_copy(update={"branches": branches})


def settled_inputs(spec: Spec, cases: Sequence[Case]) -> dict[str, list[Modality]]:
    """Each branch's inputs, with the options that the data decides."""
    inputs = {}
    for name, branch in spec.branches.items():
        try:
            inputs[name] = [modality.settle(cases) for modality in branch.input]
        except InputError as error:
            raise InputError(f"branches.{name}.input: {error}") from None
    return inputs


def require_read(names: Iterable[str], modalities: Sequence[Modality]) -> None:
    """Refuse a key of `recordings` that would change nothing."""
    read = {m.recording or "audio" for m in modalities if isinstance(m, RecordingModality)}
    for name in names:
        if name.casefold() not in map(str.casefold, read):
            raise InputError(f"recordings.{name}: no branch reads it. {suggest(name, sorted(read))}")


def require_files(spec: Spec, cases: Sequence[Case]) -> None:
    """Refuse cases that name a file which the spec reads and which is not there."""
    modalities = spec.modalities()
    missing = {
        path: case
        for case in cases
        for source in (modality.select(case) for modality in modalities)
        if isinstance(source, Recording)
        for path in (source.path, *source.companions)
        if not os.path.exists(path)  # noqa: PTH110 - Path's raises for a name that no file can have
    }
    if missing:
        listed = [f"{case.origin or case.id}: {path}" for path, case in list(missing.items())[:10]]
        more = [f"and {len(missing) - len(listed):,} more"] if len(missing) > len(listed) else []
        count = "A file is" if len(missing) == 1 else f"{len(missing):,} files are"
        path, case = next(iter(missing.items()))
        remedies = advice_on("folder", spec) or [
            "Mend the path, blank its cell in the table, or leave the case out with `where`, as in"
            f' "where.case.not={case.id}".'
        ]
        fault = "\n  ".join([f"{count} not there:", *listed, *more])
        raise InputError("\n".join([fault, *remedies])) from FileNotFoundError(path)  # `init` asks the cause
