"""What an answer in a record means: a number, a category or nothing."""

from phonia import InputError, Row, Table

LARGEST = 1e30
"""Leaves room within fp32."""
_UNKNOWN = {"", "?", "unknown", "missing"}


def is_known(answer: str) -> bool:
    """Whether anything was answered. `none` and `-` can be categories, so they count."""
    return Table.fold(answer) not in _UNKNOWN and _row(answer).text("") is not None


def is_blank_number(answer: str) -> bool:
    """Whether it is what people write for a number that they lack, such as `-`."""
    return _row(answer).is_number("") and not any(map(str.isdigit, answer))


def as_number(answer: str) -> float | None:
    """The number, with a decimal point or comma. None for other text, and for the ambiguous `1,200`."""
    try:
        number = _row(answer).number("")
    except InputError:
        return None
    return None if number is None else max(-LARGEST, min(number, LARGEST))


def as_category(answer: str) -> str:
    """The form in which categories meet. A sheet may have turned the code `007` into 7."""
    number = as_number(answer)
    return Table.fold(answer) if number is None else f"{number:.15g}"


def _row(answer: str) -> Row:
    return Row(0, {"": answer})
