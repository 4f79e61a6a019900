"""Checks of a `Caution`, on made-up cases."""

from dataclasses import replace

import numpy as np

from phonia import Case, Caution, Example, Seen
from phonia.testing.comparing import require, through_json, untouched


def _seen(count: int, scale: float) -> Seen:
    """Every third case has no record."""
    cases = [
        Case(str(n), str(n // 2), record={"age": scale * (20 + n), "sex": "female"} if n % 3 else {})
        for n in range(count)
    ]
    embeddings = scale * np.random.default_rng(count).standard_normal((count, 8), np.float32)
    return Seen([], cases, [Example()] * count, embeddings)


def flags_each_case_alone(caution: Caution) -> None:
    """Phrases for each case, from a state that JSON holds, whatever is predicted with it."""
    for training in (_seen(2, 1), _seen(40, 1)):
        new = _seen(5, 3)
        with untouched(training.embeddings, new.embeddings):
            fitted = caution.given(through_json(caution.fit(training)))
            flags = fitted.flags(new)
        valid = all(isinstance(own, list) and all(isinstance(f, str) and f for f in own) for own in flags)
        require(valid and len(flags) == len(new.cases), "it does not give each case a list of phrases")
        for row, own in enumerate(flags):
            one = slice(row, row + 1)
            alone = replace(
                new, cases=new.cases[one], examples=new.examples[one], embeddings=new.embeddings[one]
            )
            require(fitted.flags(alone) == [own], "a case's flags depend on the other cases")
