"""Checks of a `Caution`, on made-up cases."""

import numpy as np

from phonia import Case, Caution, Example, Seen
from phonia.testing.comparing import require, through_json, untouched


def _seen(count: int, scale: float) -> Seen:
    """Every third case has no record, and the last lacks a branch."""
    cases = [
        Case(str(n), str(n // 2), record={"age": scale * (20 + n), "sex": "female"} if n % 3 else {})
        for n in range(count)
    ]
    voice, glottis = scale * np.random.default_rng(count).standard_normal((2, count, 8), np.float32)
    glottis[-1] = np.nan
    return Seen([], cases, [Example()] * count, {"voice": voice, "glottis": glottis})


def flags_each_case_alone(caution: Caution) -> None:
    """Phrases for each case, from a state that JSON holds, whatever is predicted with it."""
    for training in (_seen(2, 1), _seen(40, 1)):
        new = _seen(5, 3)
        with untouched(*training.embeddings.values(), *new.embeddings.values()):
            fitted = caution.given(through_json(caution.fit(training)))
            flags = fitted.flags(new)
        valid = all(isinstance(own, list) and all(isinstance(f, str) and f for f in own) for own in flags)
        require(valid and len(flags) == len(new.cases), "it does not give each case a list of phrases")
        for row, own in enumerate(flags):
            embeddings = {branch: values[[row]] for branch, values in new.embeddings.items()}
            alone = Seen(new.inputs, [new.cases[row]], [new.examples[row]], embeddings)
            require(fitted.flags(alone) == [own], "a case's flags depend on the other cases")
