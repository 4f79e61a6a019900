"""`phonia.init`: a short spec for someone's table or corpus, which runs as it is."""

import os
from contextlib import suppress
from pathlib import Path

from phonia import Case, InputError, Overrides, Spec, load_spec, read_corpus, registry, validate, writing
from phonia_plugins.datasets.table import advice_for
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.starting import branches, task
from phonia_plugins.starting.quoting import comments, inline
from phonia_plugins.starting.schema import SCHEMA_FILE, write_schema

DEFAULT_OUT = Path("phonia.yaml")
USUAL_RECIPE = "voice"
"""For a dataset that names none."""
_WITHOUT_SOUND = {"branches": {"record": {"input": "record", "encoder": "plain"}}}
_WHERE_TO_SET = "Write that in `dataset` above, or delete this file and add it to the `phonia init` command."


def init(
    path: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] = DEFAULT_OUT,
    recipe: str | None = None,
    overrides: Overrides = (),
) -> Path:
    """Write a commented spec, and its schema beside it. It decodes no audio. Raises `InputError`.

    Args:
        path: A corpus, a table, or a folder for each class.
        out: The spec's file, which must not be there yet.
        recipe: What to extend; by default the one that the dataset names, or `voice`.
        overrides: The target and the dataset's options: `["target=sex", "dataset.sheet=2024"]`.
    """
    file = Path(out).expanduser()
    if file.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{file}: a spec's name must end in .yaml.")
    if os.path.lexists(file):
        raise InputError(f"{file} is there already. Choose another name with --out.")
    for key in overrides:
        if key.partition("=")[0].split(".")[0].strip() not in ("dataset", "target"):
            raise InputError(f"{key}: init takes `target` and `dataset` keys. Write others in the spec.")
    lines = _lines(load_spec(_WITHOUT_SOUND, overrides, data=path), recipe, file)
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            try:
                print(*lines, sep="\n", file=stream, flush=True)
                stream.writelines(f"{line}\n" for line in _verdict(file))
            except BaseException:
                with suppress(OSError):
                    stream.close()
                file.unlink()
                raise
    if not os.path.lexists(beside := file.with_name(SCHEMA_FILE)):
        write_schema(beside)
    return file


def _verdict(file: Path) -> list[str]:
    """What the spec still needs. A missing recording is the data's fault, and does not cost the spec."""
    try:
        checked = validate(file)
    except InputError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            raise
        return ["", *comments(f"This cannot run yet. {error}")]
    lacking = checked.classes and not checked.healthy
    return ["# healthy: CLASS  # sensitivity and specificity need it"] if lacking else []


def _lines(given: Spec, recipe: str | None, file: Path) -> list[str]:
    assert given.data is not None
    assert given.dataset is not None
    cases = read_corpus(given.data, given.dataset)
    if recipe is None and branches.names_of(cases, Audio.sensor):
        recipe = given.dataset.usual_recipe or USUAL_RECIPE
    about = registry().entry("recipe", recipe).component.summary() if recipe else ""
    base = load_spec(recipe or _WITHOUT_SOUND)
    cases = task.scored_cases(cases, base)
    target = task.target_in(cases, given.targets(), lambda: advice_for(given))
    advice = advice_for(given.model_copy(update={"target": target}))
    branch_lines, cases = _branches(cases, target, base if recipe else None)
    lines = [
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "# `phonia validate` checks this file, and `phonia list KIND NAME` shows a component's options.",
        "",
        *([f"# {about}", f"extends: {inline(recipe)}"] if recipe else []),
        f"data: {inline(_relative(given.data, file))}  # from this file's folder",
        f"dataset: {inline(given.dataset.model_dump(mode='json', exclude_defaults=True))}",
        *comments("\n".join([*advice, _WHERE_TO_SET] if advice else [])),
        "",
        task.target_line(cases, target),
    ]
    if task.is_quantity(cases, target):
        lines.append("head: {use: regressor}  # the target is a number; ordinal suits a rating")
    else:
        lines += [*task.class_lines(cases, target, base), *([] if recipe else ["head: {use: logistic}"])]
    return [*lines, "", *branch_lines]


def _branches(cases: list[Case], target: str, base: Spec | None) -> tuple[list[str], list[Case]]:
    """The lines, and the cases that their live branches can read."""
    recorded, record = list(branches.recording_offers(cases)), list(branches.record_offers(cases, target))
    if base:
        read = {modality.name for modality in base.modalities()}
        offers = [each for each in (*recorded, *record) if each.branch["input"]["use"] not in read]
        lines = branches.recipe_lines(base, cases) + [x for each in offers for x in each.lines(live=False)]
        cases = [case for case in cases if branches.names_of([case], Audio.sensor)] or cases
    elif recorded:
        lines = [x for each in (*recorded, *record) for x in each.lines(live=each in recorded)]
        cases = [case for case in cases if case.recordings]
    elif record:
        lines = record[0].lines(live=True)
    else:
        raise InputError(
            "No case has a recording or a record. Name the files' column, as in"
            ' "dataset.columns.audio=HEADER", or find them by name, as in "dataset.pattern={subject}_*.wav".'
        )
    return ["branches:", *lines], cases


def _relative(data: Path, spec: Path) -> str:
    """A spec's `..` starts from where it really is. A table that is a link keeps its place and name."""
    real = data.parent.resolve() / data.name
    try:
        written = Path(os.path.relpath(real, spec.parent.resolve())).as_posix()
    except ValueError:  # on another of Windows's drives
        return real.as_posix()
    return f"./{written}" if written.startswith(("~", "$")) else written
