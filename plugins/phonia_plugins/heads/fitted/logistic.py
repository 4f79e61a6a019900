"""Fit logistic regressions along a path of penalties."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from phonia import Embedded
from phonia_plugins.heads.fitted.search import Buffers, Floats, Rows, Sample, Solver

_MOST_SPANNED = 3000  # rows: beyond it, finding the span costs more than it saves


class LogisticSolver(Solver[float]):
    """With an L2 penalty the weights lie in the span of the rows, so wide data is fitted in that span."""

    patience = 2

    def __init__(self, training: Embedded, c: Sequence[float]) -> None:
        super().__init__(training, sorted(set(c)))
        self.values = values = training.values
        self.span: tuple[Rows, Floats] | None = None
        """The rows that span the others, and their triangle of coordinates."""
        if len(values) < min(values.shape[1], _MOST_SPANNED) and values.any():
            exact = values.astype(np.float64)
            products = exact @ exact.T
            # Any root of the products will do, and a pivoted Cholesky factor is the cheapest.
            factor, pivots, rank, _ = dpstrf(products, tol=1e-10 * products.diagonal().max(), lower=True)
            factor = np.tril(factor[:, :rank])
            self.values = factor[np.argsort(pivots)].astype(np.float32, order="C")
            self.span = pivots[:rank] - 1, factor[:rank]
        self.models: dict[Sample, LogisticRegression] = {}

    def scores(self, setting: float, sample: Sample, rows: Rows) -> Floats:
        weights, bias = self._fit(setting, sample)
        return np.asarray(self.values[rows] @ weights + bias, np.float64)

    def buffers(self, setting: float, sample: Sample, slope: float) -> Buffers:
        weights, bias = np.zeros((self.values.shape[1], self.classes)), np.zeros(self.classes)
        weights[:, sample.classes], bias[sample.classes] = self._fit(setting, sample)
        if self.span is not None:
            rows, triangle = self.span
            weights = self.training.values[rows].T @ solve_triangular(triangle, weights, "T", lower=True)
        return {"weights": weights, "bias": bias}

    def _fit(self, c: float, sample: Sample) -> tuple[Floats, Floats]:
        """Each sample's fit starts from its last."""
        model = self.models.setdefault(sample, LogisticRegression(warm_start=True, max_iter=500))
        model.C = c
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(self.values[sample.rows], sample.labels, sample.weights)
        if len(sample.classes) == 2:  # scikit-learn gives only the second class's log odds
            return model.coef_.T * np.array([0, 1], np.float32), model.intercept_ * [0, 1]
        return model.coef_.T, model.intercept_
