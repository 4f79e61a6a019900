"""pydantic's schema of the options, widened by the shorthands that a written spec may use."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from phonia import Component, DataCheck, Options, Recipe, Spec, registry

_NULL = {"type": "null"}
_WORD = {"type": ["string", "number", "boolean"]}
"""A label such as `1` or `true` is text to phonia, and not to an editor."""
_WORDS = {"type": "array", "items": _WORD}
_FLAG = {"anyOf": [{"type": "boolean"}, {"type": "string", "pattern": "^([Yy]es|[Nn]o|[Oo]n|[Oo]ff)$"}]}
_KIND = "x-kind"
"""Stands for a reference until pydantic has finished: it refuses one to a definition that it did not make."""


class AsWritten(GenerateJsonSchema):
    """No key is required, since it may be inherited, and null deletes any."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def spec(self) -> JsonSchemaValue:
        """The whole, with a definition for each component and each kind."""
        components = [each for each in registry().all(Component) if not issubclass(each, Recipe | DataCheck)]
        models: list[type[Options]] = [Spec, *components]
        for model in models:
            model.model_rebuild()  # they are built on first use
        refs, made = self.generate_definitions(
            [(m, "validation", m.__pydantic_core_schema__) for m in models]
        )
        definitions: dict[str, Any] = {str(name): each for name, each in made.items()}
        root = definitions.pop(refs[Spec, "validation"]["$ref"].rpartition("/")[2])
        del root["title"]
        root["properties"]["extends"] = _extends()
        kinds: dict[str, dict[type[Component], JsonSchemaValue]] = defaultdict(dict)
        for component in components:
            kinds[component.kind][component] = refs[component, "validation"]
        definitions |= {f"any-{kind}": _one_of(members) for kind, members in kinds.items()}
        linked: JsonSchemaValue = _linked(root | {"$defs": definitions})
        return linked

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        made, model = super().model_schema(schema), schema["cls"]
        made.pop("required", None)
        properties = made["properties"] = {key: _or_null(each) for key, each in made["properties"].items()}
        if issubclass(model, Component):
            properties["use"] = {"description": model.summary()}
        elif "classes" in properties:  # a list of labels is short for a class of each
            properties["classes"]["anyOf"].append(_WORDS)
        elif "is" in properties:  # a condition may be just its values
            return {"anyOf": [made, _WORD, _WORDS]}
        return made

    def function_plain_schema(self, schema: core_schema.PlainValidatorFunctionSchema) -> JsonSchemaValue:
        kind = schema.get("metadata", {}).get("kind")
        return {_KIND: kind} if kind else super().function_plain_schema(schema)

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        """What a validator before a list does is to accept a lone item."""
        return _or_one(super().function_before_schema(schema))

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        made = super().dict_schema(schema)
        if isinstance(values := made.get("additionalProperties"), dict):
            made["additionalProperties"] = _or_null(values)
        return made

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        made = super().tuple_schema(schema)
        return {"items" if key == "prefixItems" else key: value for key, value in made.items()}

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | _WORD

    def lax_or_strict_schema(self, schema: core_schema.LaxOrStrictSchema) -> JsonSchemaValue:
        """A path is not a number, or `folds: 1` would pass for one."""
        made = super().lax_or_strict_schema(schema)
        return made | {"type": "string"} if made == _WORD else made

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return dict(_FLAG)

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def handle_invalid_for_json_schema(self, schema: object, error_info: str) -> JsonSchemaValue:
        """An option of a plugin's own type takes any value."""
        return {}


def _or_null(schema: JsonSchemaValue) -> JsonSchemaValue:
    about = {key: schema[key] for key in ("description", "default") if key in schema}
    rest = {key: value for key, value in schema.items() if key not in about}
    choices = rest["anyOf"] if rest.keys() == {"anyOf"} else [rest]
    return about | {"anyOf": [*(each for each in choices if each != _NULL), _NULL]}


def _or_one(schema: JsonSchemaValue) -> JsonSchemaValue:
    if "anyOf" in schema:
        return schema | {"anyOf": [_or_one(each) for each in schema["anyOf"]]}
    if not isinstance(schema.get("items"), dict):
        return schema
    item = _or_one(schema["items"])
    return {"anyOf": [item, schema | {"items": item}]}


def _names(components: list[type[Component]]) -> JsonSchemaValue:
    about = {each.name: each.summary() for each in components}
    return {"enum": list(about), "enumDescriptions": list(about.values())}


def _one_of(members: Mapping[type[Component], JsonSchemaValue]) -> JsonSchemaValue:
    """A bare name, a name with its options, or options for whichever component is inherited."""
    names = _names(list(members))
    node = {
        "type": "object",
        "properties": {"use": {"anyOf": [names, _NULL]}},
        "if": {"required": ["use"], "properties": {"use": {"type": "string"}}},
        "then": {
            "allOf": [
                {"if": {"properties": {"use": {"const": component.name}}}, "then": ref}
                for component, ref in members.items()
            ]
        },
        "else": {"anyOf": list(members.values())},
    }
    return {"anyOf": [node, names]}


def _extends() -> JsonSchemaValue:
    one = {"anyOf": [_names(list(registry().all(Recipe))), {"type": "string", "pattern": r"[./\\]"}]}
    about = "A recipe, a spec's file, or a list of them, to start from."
    return {"description": about, "anyOf": [one, {"type": "array", "items": one}, _NULL]}


def _linked(node: Any) -> Any:
    if isinstance(node, list):
        return [_linked(each) for each in node]
    if not isinstance(node, dict):
        return node
    if _KIND in node:
        return {"$ref": f"#/$defs/any-{node[_KIND]}"}
    return {key: _linked(value) for key, value in node.items()}
