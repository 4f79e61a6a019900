"""What every component shares: checked options, a name, and a declared way of learning."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from phonia.errors import suggest

Nature = Literal["fixed", "fitted", "random", "trainable"]
State = dict[str, Any]
"""What a fitted component learnt. It is saved as JSON."""


def listed(given: Any) -> Any:
    """A list as it is, and anything else as a list of one."""
    is_one = isinstance(given, str | Mapping | BaseModel) or not isinstance(given, Iterable)
    return (given,) if is_one else given


Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(listed)]
"""The type of an option that takes a list, or a lone item: `fields: OneOrMore[str]`."""


def key_error(key: str, message: str) -> PydanticCustomError:
    """A validation error about one key of the mapping that is being checked."""
    return PydanticCustomError("key", "{message}", {"key": key, "message": message})


class Options(BaseModel):
    """A frozen group of YAML options that refuses keys it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,  # a command pays only for the components that it uses
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # YAML reads the label 1 as a number
        serialize_by_alias=True,
        validate_by_name=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        kept = {}
        for key, value in given.items():
            if (field := fields.get(key) or cls.model_fields.get(key)) is None:
                raise key_error(str(key), f"unknown key. {suggest(str(key), fields)}")
            if value is not None or type(None) in get_args(field.annotation):  # else null means the default
                kept[key] = value
        return kept


class Component(Options):
    """A plugin part. Its fields are its YAML options; its docstring and their descriptions document it.

    Import torch and other slow libraries inside methods, so that `list` and `validate` answer at once.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    """What `use:` selects."""
    version: ClassVar[int] = 1
    """Raise it when the same options start to give other values: it is part of the cache key."""
    file_options: ClassVar[tuple[str, ...]] = ()
    """Options of a branch's part that hold a name or a path. A path is taken from the spec's folder."""
    _registration: ClassVar[str] = ""
    """Tells apart classes that one process registers in turn, whose source may look the same."""

    _state: State | None = PrivateAttr(None)

    @property
    def nature(self) -> Nature:
        """What the output depends on beside the input, which decides what the engine may cache."""
        return "fixed"

    @property
    def state(self) -> State | None:
        """What `fit` returned, once the engine has handed it back with `given`."""
        return self._state

    def given(self, state: State) -> Self:
        """A copy that holds what `fit` learnt."""
        fitted = self.model_copy()
        fitted._state = state
        return fitted

    def stored_in(self, folder: Path) -> Self:
        """Copy the outside files that it needs into a model's folder. The result's options point there."""
        return self

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the docstring, on one line."""
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())

    @model_serializer(mode="wrap")
    def _dump_with_name(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"use": self.name, **dump(self)}
