"""Questionnaire answers as record fields."""

import re
from collections.abc import Mapping

from phonia import Row, Table, Value

# The words, and then the truth values that Excel saves in its own language.
_SPELLINGS = {
    "yes": "yes y 1 ja j oui si sí sì sim tak да 是 有 はい"
    " true wahr vrai verdadero verdadeiro vero waar sant sand tosi prawda истина",
    "no": "no n 0 nein nee non não nie нет 否 无 無 いいえ"
    " false falsch faux falso onwaar falskt falsk usann epätosi fałsz ложь",
}
_ANSWERS = {spelling: answer for answer, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_CODE = re.compile(r"0\d+")


def as_yes_or_no(answer: str) -> str | None:
    """`yes`, `no`, or None for any other answer."""
    return _ANSWERS.get(Table.fold(answer).removesuffix(".0").removesuffix(",0"))


def yes_or_no(row: Row, column: str) -> str | None:
    """`yes`, `no`, or None where there is no answer."""
    written = row.text(column)
    if written is None:
        return None
    if (answer := as_yes_or_no(written)) is None:
        raise row.error(column, "is not yes or no.")
    return answer


def is_code(answer: str) -> bool:
    """Whether it is written like `007`."""
    return bool(_CODE.fullmatch(answer))


def field_name(question: str) -> str:
    """`Sore throat` as `sore_throat`."""
    return "_".join(re.findall(r"[^\W_]+", Table.fold(question)))


def known(fields: Mapping[str, Value | None]) -> dict[str, Value]:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}
