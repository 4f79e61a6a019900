"""Checks of a `Modality`, on its author's sample or else on a case with a WAV file and a record."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from phonia import Case, Modality, Recording, RecordingModality, Signal, Source, Unusable
from phonia.features.declared import misfit
from phonia.testing import examples
from phonia.testing.comparing import require, require_repeatable, untouched
from phonia.testing.features import require_shape
from phonia.testing.samples import Sample

_RATE = 44_100
_NO_EXAMPLE = "no example input fits it. Give `checks` a file or a corpus as `data`, or a `case`."


@contextmanager
def _selected(modality: Modality, sample: Sample) -> Iterator[tuple[Modality, Source, Path]]:
    """The settled modality, its part of the first case that has one, and a folder for other files."""
    with TemporaryDirectory() as name, ExitStack() as stack:
        if sample.case is not None:
            cases = [sample.case]
        elif sample.data is not None:
            cases = _cases_at(stack.enter_context(sample.path()), modality, sample)
        else:
            cases = [_example(modality, Path(name, "example.wav"))]
        settled = modality.settle(cases)
        sources = [source for case in cases if (source := settled.select(case)) is not None]
        require(sources, _NO_EXAMPLE)
        yield settled, sources[0], Path(name)


def _cases_at(path: Path, modality: Modality, sample: Sample) -> list[Case]:
    """A corpus's or a table's or, where no dataset knows the modality, one for its first file there."""
    suffixes = modality.suffixes if isinstance(modality, RecordingModality) else ()
    is_corpus = any(reader.recognises(path) for reader in sample.readers)
    files = [] if is_corpus else [f for f in (path, *sorted(path.rglob("*"))) if f.suffix.lower() in suffixes]
    return [_case_of(modality, files[0])] if files else sample.cases(path)


def _example(modality: Modality, path: Path) -> Case:
    require(not isinstance(modality, RecordingModality) or ".wav" in modality.suffixes, _NO_EXAMPLE)
    soundfile.write(path, examples.signal(replace(examples.SHAPES[0], rate=_RATE), 0).values[0], _RATE)
    return _case_of(modality, path)


def _case_of(modality: Modality, path: Path) -> Case:
    recording = Recording(path)
    if isinstance(modality, RecordingModality):
        recording = Recording(path, modality.recording or "audio", modality.sensor)
    return Case("case", "subject", {"label": "healthy"}, (recording,), {"age": 52.0, "sex": "female"})


def _loaded(modality: Modality, source: Source) -> Signal:
    signal = modality.load(source)
    require(not (fault := misfit(signal)), f"`load`: {fault}")
    return signal


def _refuses(modality: Modality, recording: Recording, what: str) -> bool:
    try:
        modality.prepare(modality.load(recording))
    except Unusable:
        return True
    except Exception as error:
        raise AssertionError(f"it raises {error!r}, not Unusable, for a file that is {what}") from error
    return False


def gives_the_declared_shape(modality: Modality, sample: Sample) -> None:
    """Later steps are checked and built against `output_shape`."""
    with _selected(modality, sample) as (settled, source, _):
        require_shape(settled.prepare(_loaded(settled, source)), settled.output_shape())


def selects_nothing_from_a_bare_case(modality: Modality, sample: Sample) -> None:
    """That is how a branch is known to be absent."""
    with _selected(modality, sample) as (settled, _, _):
        require(settled.select(Case("bare", "subject")) is None, "it selects from a case that has nothing")


def leaves_its_input_alone(modality: Modality, sample: Sample) -> None:
    """Branches share one loaded signal."""
    with _selected(modality, sample) as (settled, source, _):
        loaded = _loaded(settled, source)
        with untouched(loaded):
            settled.prepare(loaded)


def is_repeatable(modality: Modality, sample: Sample) -> None:
    """Its result is cached."""
    with _selected(modality, sample) as (settled, source, _):
        require_repeatable(lambda: settled.prepare(_loaded(settled, source)))


def refuses_unusable_files(modality: RecordingModality, sample: Sample) -> None:
    """A silent, empty or missing file is never given a diagnosis."""
    with _selected(modality, sample) as (settled, source, folder):
        assert isinstance(source, Recording)
        files = {
            "empty": folder / f"empty{source.path.suffix}",
            "missing": folder / f"no{source.path.suffix}",
        }
        files["empty"].touch()
        if ".wav" in modality.suffixes:
            for what, samples in {"silent": _RATE, "header-only": 0}.items():
                files[what] = folder / f"{what}.wav"
                soundfile.write(files[what], np.zeros(samples), _RATE)
        for what, path in files.items():
            refused = _refuses(settled, Recording(path, source.name, source.sensor), what)
            require(refused, f"it does not raise Unusable for a file that is {what}")


def declares_its_files(modality: RecordingModality) -> None:
    """Tables and folders are searched by its sensor and suffixes."""
    require(getattr(modality, "sensor", None), "it has no `sensor`")
    suffixes = getattr(modality, "suffixes", None)
    valid = isinstance(suffixes, tuple | list) and all(s[:1] == "." and s == s.lower() for s in suffixes)
    require(valid, f"`suffixes` is {suffixes!r}, not a tuple of endings in lower case, such as ('.edf',)")


def survives_damaged_files(modality: RecordingModality, sample: Sample) -> None:
    """One bad file costs its own case, and does not stop a run."""
    with _selected(modality, sample) as (settled, source, folder):
        assert isinstance(source, Recording)
        content, file = source.path.read_bytes(), folder / f"damaged{source.path.suffix}"
        damaged = {"cut short": content[: len(content) // 2], "of another kind": bytes(range(256)) * 4}
        for what, written in damaged.items():
            file.write_bytes(written)
            _refuses(settled, replace(source, path=file), what)


def reads_only_the_stretch(modality: RecordingModality, sample: Sample) -> None:
    """Otherwise each row of a table with `start` and `end` would get the whole file. It may refuse them."""
    with _selected(modality, sample) as (settled, source, _):
        assert isinstance(source, Recording)
        whole = _loaded(settled, source)
        if whole.rate is None:
            return
        start, length = source.start or 0, whole.values.shape[-1]
        quarter = length / whole.rate / 4
        with suppress(Unusable):
            half = settled.load(replace(source, start=start + quarter, end=start + 3 * quarter))
            cut = abs(half.values.shape[-1] - length / 2) <= max(1, length / 20)
            require(cut, "`load` does not keep to the recording's `start` and `end`")


CHECKS = (gives_the_declared_shape, selects_nothing_from_a_bare_case, leaves_its_input_alone, is_repeatable)
SAMPLE_CHECKS = (survives_damaged_files, reads_only_the_stretch)
