"""How a spec picks cases: `{sex: female, age: {min: 18}, site: [p1, p2], subject: {not: P07}}`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from phonia.components.base import Options, listed


def _as_labels(given: Any) -> Any:
    return [str(value).lower() if isinstance(value, bool) else value for value in listed(given)]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_labels)]
"""A list of labels or values, or a lone one."""


def _each_its_own(given: Any) -> Any:
    return {str(label): label for label in given} if isinstance(given, list) else given


Classes = Annotated[dict[str, Names], BeforeValidator(_each_its_own)]
"""Each class's labels, or a list of labels that are classes."""
Target = str | tuple[str, ...]


class Condition(Options):
    """What one label or field must be. A value or a list alone is short for `is`."""

    is_: Names = Field((), alias="is", description="It is one of these.")
    not_: Names = Field((), alias="not", description="It is none of these, or is unknown.")
    min: float | None = Field(None, description="It is at least this.")
    max: float | None = Field(None, description="It is at most this.")

    @model_validator(mode="before")
    @classmethod
    def _accept_values(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Condition) else {"is": given}


Where = dict[str, Condition]
"""Conditions by label, record field, `subject` or `case`. All of them must hold."""
