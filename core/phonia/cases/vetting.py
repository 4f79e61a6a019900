"""What a dataset returns, in the types that `Case` declares."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, get_args

from phonia.cases.selection import text_of
from phonia.components.cases import Case, Recording, Split, Value
from phonia.errors import InputError

_RECORDINGS = "`recordings` must be a tuple of Recording"


def vetted(cases: Iterable[Case], dataset: str) -> list[Case]:
    """Mends what can mean only one thing, such as a path as text or a label of NaN, and refuses the rest."""
    try:
        _require(isinstance(cases, Iterable), "`cases` must return a list of Case", cases)
        return [_case(case) for case in cases]
    except _Malformed as error:
        raise InputError(f"The dataset '{dataset}' is at fault: {error}.") from None


class _Malformed(Exception):
    pass


def _require(condition: bool, rule: str, given: object) -> None:
    if not condition:
        raise _Malformed(f"{rule}, not {given!r:.80}")


def _case(case: Case) -> Case:
    _require(isinstance(case, Case), "`cases` must return a list of Case", case)
    _require(case.split in (None, *get_args(Split)), "`split` must be train, test or pretrain", case.split)
    _require(isinstance(case.recordings, tuple | list), _RECORDINGS, case.recordings)
    labels = _known(case.labels, "`labels` must be a mapping such as {'diagnosis': 'polyp'}")
    record = _known(case.record, "`record` must be a mapping such as {'age': 52}")
    return replace(
        case,
        id=_name(case.id, "id"),
        subject=_name(case.subject, "subject"),
        labels={t: tuple(map(_label, v)) if isinstance(v, tuple | list) else _label(v) for t, v in labels},
        recordings=tuple(map(_recording, case.recordings)),
        record={field: _value(value, f"the record's '{field}'") for field, value in record},
    )


def _known(values: Mapping[str, Any], rule: str) -> list[tuple[str, Any]]:
    """Without None, and without NaN, which would become a class."""
    _require(isinstance(values, Mapping), rule, values)
    return [(name, v) for name, v in values.items() if not (v is None or (isinstance(v, Real) and v != v))]


def _name(name: object, what: str) -> str:
    _require(isinstance(name, str | Real) and name == name, f"a case's `{what}` must be text", name)
    return str(name)


def _value(value: Any, what: str) -> Value:
    _require(isinstance(value, str | Real), f"{what} must be text or a number", value)
    return value if isinstance(value, str | int | float) else float(value)  # JSON cannot hold numpy's


def _label(label: object) -> str:
    return label if isinstance(label, str) else text_of(_value(label, "a label"))


def _recording(recording: Recording) -> Recording:
    _require(isinstance(recording, Recording), _RECORDINGS, recording)
    if isinstance(recording.path, Path) and not recording.companions:
        return recording
    return replace(recording, path=Path(recording.path), companions=tuple(map(Path, recording.companions)))
