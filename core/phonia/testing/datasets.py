"""Checks of a `Dataset`, on paths that hold no corpus and on a sample of its own."""

import inspect
from collections import Counter
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from phonia import Case, Dataset, InputError, some
from phonia.cases.vetting import vetted
from phonia.testing.comparing import require, seeded
from phonia.testing.samples import Sample

_STRAY_FILES = ("a.csv", "a.xlsx", "a.json", "a.txt", "a.wav", "a.zip", "a")


def recognises_safely(dataset: Dataset) -> None:
    """Every dataset is asked about every `--data`, so none may raise, or claim a path with nothing in it."""
    on_the_class = isinstance(inspect.getattr_static(dataset, "recognises"), classmethod | staticmethod)
    require(on_the_class, "`recognises` is not a classmethod")
    with TemporaryDirectory() as name:
        folder = Path(name)
        require(not dataset.recognises(folder), "it recognises an empty folder")
        require(not dataset.recognises(folder / "absent"), "it recognises a path that does not exist")
        files = [folder / file for file in _STRAY_FILES]
        for content in (b"", bytes(range(256))):
            for file in files:
                file.write_bytes(content)
            for path in (folder, *files, files[0] / "below"):
                require(isinstance(dataset.recognises(path), bool), "`recognises` does not return a bool")


def refuses_a_wrong_path(dataset: Dataset) -> None:
    """A wrong `--data` gets a message, not a traceback or an empty corpus."""
    with TemporaryDirectory() as name:
        for what, path in {"an empty folder": Path(name), "a missing path": Path(name, "absent")}.items():
            try:
                dataset.cases(path)
            except InputError:
                continue
            except OSError as error:
                raise AssertionError(f"`cases` raises no InputError for {what}, but {error!r}") from error
            raise AssertionError(f"`cases` raises no InputError for {what}")


def recognises_its_sample(dataset: Dataset, sample: Sample) -> None:
    """`--data` finds it without `dataset.use`."""
    with sample.path() as path:
        require(dataset.recognises(path), f"it does not recognise the sample, {path}")


def gives_well_formed_cases(dataset: Dataset, sample: Sample) -> None:
    """A list of cases with the declared types, each with its own id and a subject."""
    with sample.path() as folder:
        cases = dataset.cases(folder)
    require(isinstance(cases, list), f"`cases` gives a {type(cases).__name__}, not a list")
    require(cases, "it finds no case in the sample")
    for case, mended in zip(cases, vetted(cases, dataset.name), strict=True):
        for path in (recording.path for recording in case.recordings):
            require(isinstance(path, Path), f"the case {case.id}: {path!r} is not a pathlib.Path")
        for name, value in case.record.items():
            require(
                isinstance(value, str | int | float),
                f"the case {case.id}: `{name}` is {value!r}, not a str or a float",
            )
        for name in (field.name for field in fields(Case)):
            given, wanted = getattr(case, name), getattr(mended, name)
            require(given == wanted, f"the case {case.id}: `{name}` is {given!r}, and should be {wanted!r}")
        require(case.id and case.subject, f"a case has the id {case.id!r} and the subject {case.subject!r}")
        sex, age = case.record.get("sex", "female"), case.record.get("age", 0)
        require(sex in ("female", "male"), f"the case {case.id}: `sex` is {sex!r}, not 'female' or 'male'")
        require(not isinstance(age, str), f"the case {case.id}: `age` is {age!r}, not a number")
    repeated = [name for name, count in Counter(case.id for case in cases).items() if count > 1]
    require(not repeated, f"several cases have the same id: {some(repeated)}")


def names_its_files(dataset: Dataset, sample: Sample) -> None:
    """Each recording is there, and a branch can choose it by its name and sensor."""
    with sample.path() as path:
        for case in vetted(dataset.cases(path), dataset.name):
            for recording in () if case.fault else case.recordings:
                for file in (recording.path, *recording.companions):
                    advice = "" if file.is_absolute() else ". Join it to the path that `cases` is given"
                    require(file.is_file(), f"the case {case.id}: {file} is not there{advice}")
            for (name, sensor), count in Counter((r.name, r.sensor) for r in case.recordings).items():
                require(
                    count == 1,
                    f"the case {case.id} has {count} {sensor} recordings named '{name}', and only the first"
                    " would be read. Give each its own name, or its own case",
                )


def is_repeatable(dataset: Dataset, sample: Sample) -> None:
    """Folds are dealt from the cases in their order."""
    with sample.path() as path:
        first = vetted(dataset.cases(path), dataset.name)
        with seeded(1):
            require(first == vetted(dataset.cases(path), dataset.name), "its cases or their order change")


CHECKS = (recognises_safely, refuses_a_wrong_path)
SAMPLE_CHECKS = (recognises_its_sample, gives_well_formed_cases, names_its_files, is_repeatable)
