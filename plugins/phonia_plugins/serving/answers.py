"""A prediction as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from phonia import Diagnoses, Numbers
from phonia_plugins.modalities.decoding import CHOOSE_A_CHANNEL

if TYPE_CHECKING:
    from phonia import Model, Predicted

Json = dict[str, Any]


def answer_of(model: Model, predicted: Predicted) -> Json:
    """The keys are the same for every case. One that cannot be used has null, and empty collections."""
    task, (row,) = model.learnt.task, predicted.table.to_dict("records")
    told = row["predicted"] is not None and row["predicted"] == row["predicted"]
    names = task.classes if told else ()
    # The table's reason repeats the cautions, which only a case with a prediction has.
    reason = predicted.examples[0].reason if told else row["reason"]
    answer: Json = {
        "predicted": row["predicted"] if told else None,
        "probabilities": {name: row[c] for name, c in zip(names, task.probability_columns, strict=False)},
        "reason": reason.replace(CHOOSE_A_CHANNEL, "send only one"),
        "cautions": predicted.cautions[0],
    }
    if isinstance(task, Numbers):
        answer["numbers"] = {name: row.get(f"predicted_{name}", row["predicted"]) for name in names}
    if isinstance(task, Diagnoses):
        answer["diagnoses"] = [name for name in names if row[f"predicted_{name}"] == 1]
    if model.spec.head.finds:
        answer["events"] = predicted.events.drop(columns="case").to_dict("records")
    return answer
