"""What several decisions do to scores, (cases, classes), whether those are an array or a tensor."""

from typing import Any

from phonia import array_namespace

DOUBT = 0.002
"""This much probability is spread over all the classes, so that none is 0 or 1."""
LOG_SLOPE_SPREAD = 0.4
"""Of the normal prior on the logarithm of a fitted slope, which keeps it near 1."""
_KNEE = 3.0
"""Log probabilities below minus this are drawn in. A unanimous vote or a huge error is not that certain."""


def softmax(scores: Any) -> Any:
    """Probabilities."""
    return array_namespace(scores).exp(scores - log_sum(scores))


def doubting(scores: Any) -> Any:
    """Probabilities with `DOUBT`."""
    return (1 - DOUBT) * softmax(scores) + DOUBT / scores.shape[1]


def log_sum(scores: Any) -> Any:
    """The logarithm of the sum of each row's exponentials, (cases, 1)."""
    xp = array_namespace(scores)
    top = xp.max(scores, axis=1, keepdims=True)
    return top + xp.log(xp.sum(xp.exp(scores - top), axis=1, keepdims=True))


def tempered(scores: Any) -> Any:
    """Log probabilities in the same order, with a short tail."""
    return _KNEE * array_namespace(scores).asinh((scores - log_sum(scores)) / _KNEE)


def like(scores: Any, values: Any) -> Any:
    """Numbers from a decision's state, in a form that can be added to the scores."""
    return array_namespace(scores).asarray(values, dtype=scores.dtype)
