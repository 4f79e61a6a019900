"""`calibrated` against `argmax`, on simulated scores and on the runs that few_subjects.py left in a folder.

python tests/benchmarks/calibration.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from phonia import Predictions, Task
from phonia_plugins.decisions.argmax import Argmax
from phonia_plugins.decisions.calibrated import Calibrated
from phonia_plugins.metrics.brier import Brier
from phonia_plugins.metrics.overall import Auc, Uar

TASK = Task(("healthy", "ill"), "healthy")
FOLDS = 5


def stratified(rng, count, prevalence):
    return (np.arange(count) < int(count * prevalence + rng.random())).astype(np.int64)


def simulated(rng, held_out, slope=None, bias=0.5):
    """Five folds' held-out and test scores. Each network has its own overconfidence and bias."""
    prevalence, distance = rng.choice([0.15, 0.3, 0.5]), rng.uniform(0.8, 2.5)
    for _ in range(FOLDS):
        scale, shift = slope or rng.lognormal(0.3, 0.6), rng.normal(0, bias)
        parts = [stratified(rng, count, prevalence) for count in (held_out, 100)]
        odds = [scale * (distance * rng.normal(distance * (each - 0.5)) + shift) for each in parts]
        yield [(np.c_[0 * x, x], labels) for x, labels in zip(odds, parts, strict=True)]


def real(rng, held_out, tables):
    """Five folds, each scored by one of a method's runs. Its held-out cases are drawn from the other four."""
    runs = tables[rng.integers(len(tables))]
    labels = runs[0][1]
    order = np.lexsort([rng.random(len(labels)), labels])
    for fold in range(FOLDS):
        scores = runs[fold % len(runs)][0]
        test, rest = order[fold::FOLDS], np.delete(order, np.s_[fold::FOLDS])
        rest = rest[np.lexsort([rng.random(len(rest)), labels[rest]])]
        held = rest[((np.arange(held_out) + rng.random()) * len(rest) / held_out).astype(int)]
        yield [(scores[rows], labels[rows]) for rows in (held, test)]


def pooled(decision, folds):
    """UAR, AUC and the Brier score of all the folds' test cases together."""
    parts = []
    for held_out, (scores, labels) in folds:
        probabilities, chosen = decision.given(decision.fit(*held_out, TASK)).decide(scores)
        parts.append(Predictions(TASK, labels, chosen, probabilities))
    every = parts[0].joined(*parts[1:])
    return Uar().score(every), Auc().score(every), Brier().score(every)


def compare(draw, cohorts):
    """The mean scores of `argmax`, and of `calibrated`."""
    drawn = [list(draw(np.random.default_rng(seed))) for seed in range(cohorts)]
    return [np.mean([pooled(each, folds) for folds in drawn], 0) for each in (Argmax(), Calibrated())]


def sensitivities(ill, target, fits):
    """On new cases, the sensitivity and specificity of fits to so many ill cases and as many healthy."""
    rng, decision, found = np.random.default_rng(0), Calibrated(sensitivity=target), []
    for _ in range(fits):
        parts = [np.repeat([0, 1], count) for count in (ill, 2000)]
        held_out, new = (np.c_[0 * each, 2 * rng.normal(2 * each - 1)] for each in parts)
        right = decision.given(decision.fit(held_out, parts[0], TASK)).decide(new)[1] == parts[1]
        found.append(right.reshape(2, -1).mean(1)[::-1])
    return np.array(found)


def read(path):
    table = pd.read_csv(path).dropna(subset=["label", "predicted"])
    columns = table.filter(regex="^p_")
    return np.log(columns.to_numpy().clip(1e-12)), ("p_" + table["label"] == columns.columns[1]).to_numpy(int)


if __name__ == "__main__":
    methods = {}
    for path in sorted(Path(sys.argv[1]).glob("*/predictions.csv")) if sys.argv[1:] else ():
        methods.setdefault(path.parent.name.rstrip("0123456789"), []).append(read(path))
    tables = list(methods.values())
    sources = (
        {"real": lambda rng, n: real(rng, n, tables)}
        if tables
        else {
            "simulated": simulated,
            "exact": lambda rng, n: simulated(rng, n, slope=1, bias=0),
            "faint": lambda rng, n: simulated(rng, n, slope=0.1),
        }
    )
    print("scores, held-out cases; UAR, AUC and Brier of argmax; of calibrated")
    for name, source in sources.items():
        for count in (4, 10, 30, 100):
            means = compare(lambda rng, source=source, count=count: source(rng, count), 100)
            print(name, count, *np.round(means, 3))
    for count in () if tables else (2, 5, 10, 20, 100):
        found = sensitivities(count, 0.9, 500)
        print(f"{count} ill: 0.9 met in {np.mean(found[:, 0] >= 0.9):.0%}; means", found.mean(0).round(2))
