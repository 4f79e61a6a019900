"""One model's inputs and answer, for OpenAPI and for the page."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from phonia import Diagnoses, Numbers
from phonia_plugins.datasets.sensors import SOUND
from phonia_plugins.serving import limits
from phonia_plugins.serving.answers import Json
from phonia_plugins.serving.form import FieldInput, Form

if TYPE_CHECKING:
    from phonia import Model

_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_PROBABILITY = {"type": "number", "minimum": 0, "maximum": 1}
_REFUSALS = {
    400: "The form cannot be read.",
    401: "The token is missing or wrong.",
    403: "The request is from another site's page, or for another host.",
    408: f"The upload took over {limits.SENDING_SECONDS} s.",
    413: f"The upload is over {limits.MOST_MB} MB, or a recording over {limits.MOST_SECONDS} s.",
    415: "The body is not multipart/form-data.",
    422: "An input has an unknown name, is given twice or has a value that is not understood.",
    503: "Too many requests are waiting.",
}


def for_page(model: Model, form: Form, name: str) -> Json:
    """What the page builds its controls from."""
    return {
        "name": name,
        "classes": model.classes,
        "files": [
            {"name": each.name, "suffixes": each.modality.suffixes, "sound": each.modality.sensor == SOUND}
            for each in form.files
        ],
        "fields": [asdict(each) for each in form.fields],
        "flags": bool(model.spec.cautions),
        "limits": {"mb": limits.MOST_MB, "seconds": limits.MOST_SECONDS},
    }


def operation(model: Model, form: Form, *, explained: bool) -> Json:
    """The request and the responses of an OpenAPI operation."""
    files = {
        each.name: {
            "type": "string",
            "format": "binary",
            "description": f"A file from the sensor `{each.modality.sensor}`.",
        }
        for each in form.files
    }
    inputs = _object(files | {each.name: _field(each) for each in form.fields}, required=False)
    answer = _object(_answer(model) | (_explanation() if explained else {}))
    refusals = {str(code): _response(why, _object({"detail": _TEXT})) for code, why in _REFUSALS.items()}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": inputs}}},
        "responses": {"200": _response("A prediction, or the reason why there is none.", answer), **refusals},
    }


def _field(field: FieldInput) -> Json:
    schema: Json = dict(_NUMBER if field.is_number else _TEXT)
    if field.choices:
        schema |= {"examples": field.choices, "description": "Another category counts as unknown."}
    if field.only_flagged:
        schema["description"] = "Only compared with the training data. It changes no probability."
    return schema


def _answer(model: Model) -> Json:
    task = model.learnt.task
    one_number = isinstance(task, Numbers) and len(task.classes) == 1
    predicted: Json = {"type": ["number" if one_number else "string", "null"]}
    if task.form == "class":
        predicted["enum"] = [*task.classes, None]
    probable = task.classes if task.probability_columns else ()
    keys: Json = {
        "predicted": predicted,
        "probabilities": _object(dict.fromkeys(probable, _PROBABILITY), required=False),
        "reason": {**_TEXT, "description": "Why there is no prediction, or which inputs were not used."},
        "cautions": {**_list(_TEXT), "description": "How the input is unlike the training data."},
    }
    if isinstance(task, Numbers):
        keys["numbers"] = _object(dict.fromkeys(task.classes, _NUMBER), required=False)
    if isinstance(task, Diagnoses):
        keys["diagnoses"] = _list({"enum": task.classes})
    if model.spec.head.finds:
        event = {"start": _NUMBER, "end": _NUMBER, "label": _TEXT, "probability": _NUMBER}
        keys["events"] = _list(_object(event))
    return keys


def _explanation() -> Json:
    picture = {"title": _TEXT, "caption": _TEXT, "image": {**_TEXT, "description": "A `data:` address."}}
    measure = {"name": _TEXT, "title": _TEXT, "value": {"type": ["number", "null"]}, "text": _TEXT}
    return {
        "pictures": _list(_object(picture)),
        "effects": _list(_object({"branch": _TEXT, "input": _TEXT, "effect": _NUMBER})),
        "measures": _list(_object({"recording": _TEXT, "values": _list(_object(measure)), "reason": _TEXT})),
        "notes": {**_list(_TEXT), "description": "Why a part of the explanation is missing."},
    }


def _object(keys: Json, *, required: bool = True) -> Json:
    needed = {"required": list(keys)} if required else {}
    return {"type": "object", "properties": keys, "additionalProperties": False, **needed}


def _list(each: Any) -> Json:
    return {"type": "array", "items": each}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
