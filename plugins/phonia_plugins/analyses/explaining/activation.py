"""Maps of a run's surest hits and errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import phonia
from phonia import Analysis, Findings, Probe, Run, Section
from phonia_plugins.analyses.explaining.budget import SECOND, Costs, affordable
from phonia_plugins.analyses.explaining.maps import HOW_TO_READ, Map, maps_of, picture
from phonia_plugins.analyses.explaining.mistakes import confidence

HITS, ERRORS, MOST_PANELS = 2, 3, 12
MOST_ASKED = 40
"""Cases, in all folds together."""
_BUDGET, _PASSES = 1.2 * SECOND, 3


class _Case(NamedTuple):
    place: int
    label: int
    predicted: int
    sure: float


class ActivationMaps(Analysis):
    """Where the evidence lies in the surest hits of each class and the surest errors."""

    name = "activation-maps"

    def probe(self, fold: Probe) -> Findings:
        framed = {name for name, shape in fold.model.network.shapes.items() if shape.form == "frames"}
        told, costs = fold.predictions, Costs(fold.model)
        assert told.cases is not None
        rows = {
            _Case(int(told.cases[row]), int(told.labels[row]), int(told.predicted[row]), float(sure)): example
            for row, (example, sure) in enumerate(zip(fold.examples, confidence(told), strict=True))
            if framed & example.signals.keys()
        }
        chosen = _chosen(list(rows))[: max(round(MOST_ASKED * fold.share), 3)]
        count = affordable((_PASSES * costs.of(rows[case]) for case in chosen), _BUDGET * fold.share, 1)
        found = [
            (case, each)
            for case in chosen[:count]
            for each in maps_of(phonia.Inspection(fold.model, [rows[case]]), case.predicted)
        ]
        if not found:
            return {}
        return {
            "cases": np.array([case for case, _ in found]),
            "branches": np.array([each.branch for _, each in found]),
            "sizes": np.array([(each.seconds, each.rows) for _, each in found]),
        } | {f"cells {number}": each.cells for number, (_, each) in enumerate(found)}

    def section(self, run: Run) -> Section | None:
        maps: dict[_Case, dict[str, Map]] = {}
        for fold in run.probes.get(self.name, {}).values():
            for number, (place, label, predicted, sure) in enumerate(fold["cases"].tolist()):
                branch, (seconds, rows) = str(fold["branches"][number]), fold["sizes"][number]
                case = _Case(int(place), int(label), int(predicted), sure)
                maps.setdefault(case, {})[branch] = Map(branch, seconds, int(rows), fold[f"cells {number}"])
        if not (chosen := _chosen(list(maps))):
            return None
        chosen = chosen[: affordable((len(maps[case]) for case in chosen), MOST_PANELS, 1)]
        names, titled = run.task.classes, []
        for case in sorted(chosen, key=lambda case: (case.label != case.predicted, case.label)):
            told = "right" if case.label == case.predicted else f"truly {names[case.label]}"
            title = f"{run.cases['case'].iloc[case.place]}\n{names[case.predicted]} {case.sure:.2f}, {told}"
            titled += [(title, each) for each in maps[case].values()]
        caption = (
            f"Confident hits and errors among the test cases, each by the model of its fold. {HOW_TO_READ}"
            " Evidence in silence, or always at the very start or end, suggests a shortcut."
        )
        return Section("Where the model looks", [picture(titled[:MOST_PANELS], caption)])


def _chosen(cases: Sequence[_Case]) -> list[_Case]:
    """The surest error and each class's surest hit, then the next, so that a cut spares each kind."""
    seen: Counter[int] = Counter()
    ranked: dict[int, tuple[int, bool, _Case]] = {}
    for case in sorted(cases, key=lambda case: -case.sure):
        hit = case.label == case.predicted
        kind = case.label if hit else -1
        if case.place not in ranked and seen[kind] < (HITS if hit else ERRORS):
            ranked[case.place] = (seen[kind], hit, case)
            seen[kind] += 1
    return [case for *_, case in sorted(ranked.values())]
