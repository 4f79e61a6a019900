"""A slope, offsets and the classes' shares, which turn a head's scores into calibrated log odds."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from phonia_plugins.decisions.powers import log_shares
from phonia_plugins.decisions.softmax import LOG_SLOPE_SPREAD

Floats = NDArray[np.float64]

_OFFSET_SPREAD = 0.2
"""In units of the scores' size, so that noise in the offsets cannot drown faint scores."""
_MOST_ADDED = 6.0
"""Cases, to each class's count."""


def fit_scaling(scores: Floats, truth: NDArray[np.bool_]) -> tuple[float, Floats, Floats]:
    """The likeliest terms of `slope * (scores + offsets) + log shares`, for tempered scores.

    The priors are centred on the head's own answer. The slope is positive, so no ranking is reversed.
    """
    margins = np.diff(np.sort(scores, axis=1)[:, -2:])
    size = float(np.clip(np.sqrt(np.square(margins).sum() / max(len(scores), 1)), 1e-3, 1.5))
    shares = _steady_shares(truth.sum(0), size)
    spreads = np.array([LOG_SLOPE_SPREAD, *[_OFFSET_SPREAD * size] * len(shares)])

    def cost(standard: Floats) -> tuple[float, Floats]:
        values = standard * spreads
        slope, moved = np.exp(values[0]), scores + values[1:]
        logs = log_softmax(slope * moved + shares, axis=1)
        errors = slope * (np.exp(logs) - truth)
        gradient = np.r_[(errors * moved).sum(), errors.sum(0)] * spreads
        return standard @ standard / 2 - logs[truth].sum(), gradient + standard

    bounds = [(-10, 10)] + [(None, None)] * len(shares)
    values = spreads * minimize(cost, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(np.exp(values[0])), values[1:], shares


def _steady_shares(counts: NDArray[np.int64], size: float) -> Floats:
    """Splits keep the shares only up to rounding, which would shift the folds against each other.

    So an odd case is no sign of imbalance, and the fainter the scores, the nearer the shares stay to even.
    """
    evened = counts - np.clip(counts - counts.mean(), -0.5, 0.5)
    return log_shares(evened + min(1 / size**2, _MOST_ADDED))
