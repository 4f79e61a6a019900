"""What each branch, field and measure adds on the test cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import phonia
from phonia import Analysis, Example, Findings, Grid, Probe, Run, Section
from phonia_plugins.analyses.explaining.budget import SECOND, Costs, affordable
from phonia_plugins.analyses.explaining.inputs import inputs_of, weights_of

if TYPE_CHECKING:
    from phonia import Inspection

MOST_CASES, FEWEST_IN_FOLD, MOST_LISTED, SHUFFLES = 1000, 4, 25, 2
_BUDGET = SECOND
_BRANCHES = (
    "Each branch is taken away from test cases that have it and another. The drop is the fall in the"
    " probability of the true class, with each class counting equally. A model that was never trained"
    " without a branch can lose more than one that was trained without it from the start."
)
_INPUTS = (
    "Each input is shuffled among test cases of a fold. The drop is the fall in the probability of the true"
    " class, with each class counting equally; inputs that go together can hide each other's worth. The"
    " weight is the root mean square of the input's weights in the first dense layer, and compares only"
    " within a branch."
)


class Importance(Analysis):
    """Each branch's contribution, and each field's or measure's weight and permutation importance."""

    name = "importance"

    def probe(self, fold: Probe) -> Findings:
        shapes = fold.model.network.shapes
        if len(shapes) == 1 and all(shape.form != "vector" for shape in shapes.values()):
            return {}
        rng = np.random.default_rng(0)
        rows = _sample(fold, rng)
        examples, labels = [fold.examples[row] for row in rows], fold.predictions.labels[rows]
        cases = phonia.Inspection(fold.model, examples)
        of_truth = np.arange(len(rows)), labels
        whole = cases.probabilities()[of_truth]
        found = [
            (
                branch,
                "",
                np.nan,
                np.where(cases.has(branch), whole - cases.probabilities(without=branch)[of_truth], np.nan),
            )
            for branch in shapes
            if len(shapes) > 1
        ]
        inputs = inputs_of(cases, examples)
        for branch in dict.fromkeys(each.branch for each in inputs):
            vectors, weights, has = cases.vectors(branch), weights_of(cases, branch), cases.has(branch)
            shuffles = [vectors[_donors(has, rng)] for _ in range(SHUFFLES)]
            for each in (each for each in inputs if each.branch == branch and has.sum() > 1):
                left = [
                    cases.probabilities(given=each.replaced(vectors, other))[of_truth] for other in shuffles
                ]
                drops = np.where(has, whole - np.mean(left, 0), np.nan)
                found.append((branch, each.name, np.sqrt(weights[each.columns].mean()), drops))
        columns = zip(("branches", "inputs", "weights", "drops"), zip(*found, strict=True), strict=True)
        return {name: np.array(values) for name, values in columns} | {"labels": labels} if found else {}

    def section(self, run: Run) -> Section | None:
        gathered: dict[tuple[str, str], list[tuple[float, NDArray[Any], NDArray[Any]]]] = {}
        for fold in run.probes.get(self.name, {}).values():
            for number, drops in enumerate(fold["drops"]):
                if (known := np.isfinite(drops)).any():
                    key = str(fold["branches"][number]), str(fold["inputs"][number])
                    gathered.setdefault(key, []).append(
                        (fold["weights"][number], drops[known], fold["labels"][known])
                    )
        rows: list[dict[str, Any]] = sorted(
            (
                {"branch": branch, "input": name} | _summary(parts)
                for (branch, name), parts in gathered.items()
            ),
            key=lambda row: -row["drop"],
        )
        branches = [
            {key: row[key] for key in ("branch", "cases", "drop", "folds")}
            for row in rows
            if not row["input"]
        ]
        inputs = [row for row in rows if row["input"]]
        blocks: list[str | Grid] = []
        if branches:
            listed = [[row["branch"], row["cases"], row["drop"], _span(row["folds"])] for row in branches]
            blocks += [_BRANCHES, Grid(["Branch", "Cases sampled", "Drop", "In the folds"], listed)]
        if inputs:
            rest = f" These are the first {MOST_LISTED} of {len(inputs)}; metrics.json has all."
            header = ["Input", "Branch", "Cases sampled", "Weight", "Drop", "In the folds"]
            listed = [
                [row["input"], row["branch"], row["cases"], row["weight"], row["drop"], _span(row["folds"])]
                for row in inputs[:MOST_LISTED]
            ]
            blocks += [_INPUTS + rest * (len(inputs) > MOST_LISTED), Grid(header, listed)]
        return (
            Section("What the model relies on", blocks, {"branches": branches, "inputs": inputs})
            if blocks
            else None
        )


def _sample(fold: Probe, rng: np.random.Generator) -> NDArray[np.int64]:
    """As many rows as the budget allows, from each class in turn."""
    labels, order = fold.predictions.labels, rng.permutation(len(fold.examples))
    turns = np.empty(len(order), np.int64)
    for label in np.unique(labels):
        turns[labels[order] == label] = np.arange((labels == label).sum())
    order = order[np.argsort(turns, kind="stable")][: max(round(MOST_CASES * fold.share), FEWEST_IN_FOLD)]
    first = [fold.examples[row] for row in order[:FEWEST_IN_FOLD]]
    variants, costs = _variants(phonia.Inspection(fold.model, first), first), Costs(fold.model)
    each = (costs.of(fold.examples[row], variants) for row in order)
    return order[: affordable(each, _BUDGET * fold.share, FEWEST_IN_FOLD)]


def _variants(cases: Inspection, examples: Sequence[Example]) -> int:
    return len(cases.shapes) + SHUFFLES * len(inputs_of(cases, examples))


def _donors(has: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.int64]:
    """For each case that has a branch, another that has it."""
    donors, ring = np.arange(len(has)), rng.permutation(np.flatnonzero(has))
    donors[ring] = np.roll(ring, 1)
    return donors


def _summary(folds: Sequence[tuple[float, NDArray[Any], NDArray[Any]]]) -> dict[str, Any]:
    weights, drops, labels = zip(*folds, strict=True)
    weight, each = float(np.mean(weights)), list(map(_balanced, drops, labels))
    return {
        "cases": sum(map(len, drops)),
        "weight": weight if np.isfinite(weight) else None,
        "drop": _balanced(np.concatenate(drops), np.concatenate(labels)),
        "folds": [min(each), max(each)],
    }


def _balanced(drops: NDArray[Any], labels: NDArray[Any]) -> float:
    return float(np.mean([drops[labels == label].mean() for label in np.unique(labels)]))


def _span(ends: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:z.3f}" for end in ends))
