"""The fields and measures in a model's vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonia import Example

if TYPE_CHECKING:
    from phonia import Inspection

MOST_NAMED = 200
"""A step with more fields or measures counts as one input."""


@dataclass(frozen=True)
class Input:
    """A field with all its categories, a measure, or a whole embedding."""

    branch: str
    name: str
    columns: list[int]

    def replaced(
        self, vectors: NDArray[np.float32], others: NDArray[np.float32]
    ) -> dict[str, NDArray[np.float32]]:
        """For `Inspection.probabilities`: the vectors, with this input from others."""
        changed = vectors.copy()
        changed[:, self.columns] = others[:, self.columns]
        return {self.branch: changed}


def inputs_of(cases: Inspection, examples: Sequence[Example]) -> list[Input]:
    """Those of the branches that any case has. `examples` are the cases before their fitted steps."""
    inputs = []
    for branch in (b for b, shape in cases.shapes.items() if shape.form == "vector" and cases.has(b).any()):
        fields = {
            name for each in examples for s in each.signals.get(branch, {}).values() for name in s.names
        }
        found: dict[str, list[int]] = {}
        for step, part in cases.parts(branch).items():
            signals = (each.signals.get(branch, {}).get(step) for each in cases.examples)
            names = [_field(name, fields) for name in next((s.names for s in signals if s and s.names), ())]
            if len(names) != part.stop - part.start or len(set(names)) > MOST_NAMED:
                names = [f"all of {step.partition('/')[0]}"] * (part.stop - part.start)
            taken = set(found)
            for column, name in enumerate(names, part.start):
                found.setdefault(f"{name} ({step})" if name in taken else name, []).append(column)
        inputs += [Input(branch, name, columns) for name, columns in found.items()]
    return inputs


def weights_of(cases: Inspection, branch: str) -> NDArray[np.float64]:
    """Each column's mean square weight in the first dense layer or a linear head, or NaN without one."""
    from torch import nn

    from phonia_plugins.heads.fitted.modules import Linear

    if reader := cases.reader(branch):
        module, columns = reader
        for layer in module.modules():
            if isinstance(layer, nn.Linear | Linear):
                matrix = layer.weights.T if isinstance(layer, Linear) else layer.weight
                if matrix.shape[1] >= columns.stop:
                    return matrix[:, columns].detach().square().mean(0).cpu().double().numpy()
                break
    return np.full(cases.shapes[branch].channels, np.nan)


def _field(name: str, fields: set[str]) -> str:
    """`sex` for `sex=male`. A field's own name may hold the sign too."""
    ends = [len(name), *(place for place in reversed(range(len(name))) if name[place] == "=")]
    return next((name[:end] for end in ends if name[:end] in fields), name.partition("=")[0])
