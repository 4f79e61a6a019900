"""Each fold's winner, from scores on cases inside its training part. No test score is read here."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from phonia import InputError, Metric, some
from phonia_plugins.sweeping.folder import METRICS, is_finished
from phonia_plugins.sweeping.trials import Trial


class IncomparableError(Exception):
    """Why no variant can be chosen, as the end of a sentence."""


@dataclass(frozen=True, eq=False)
class Choice:
    """The winners among the finished variants."""

    finished: Sequence[Trial]
    metrics: Sequence[Metric]
    """The aim, and then those that break a tie."""
    winners: Mapping[str, Trial]
    """By job. The last one's model is the one that a run saves."""
    held_out: Mapping[str, float | None]
    """By job, the winner's score on the aim."""
    learnt_from: Sequence[str]

    @property
    def last_job(self) -> str:
        """`final`, or `test` for a named split."""
        return list(self.winners)[-1]

    @property
    def best(self) -> Trial:
        """The variant whose model is kept."""
        return self.winners[self.last_job]


def ranking_metrics(trials: Sequence[Trial], aim: str | None) -> list[Metric]:
    """The metrics that every variant has, with the aim first. Raises `InputError` if that is not one."""
    shared = [each for each in trials[0].spec.metrics if all(each in t.spec.metrics for t in trials)]
    if aim is not None and aim not in (names := [metric.name for metric in shared]):
        raise InputError(
            f"--aim {aim} is not among the `metrics` that every variant has: {some(names, 20) or 'none'}."
        )
    return sorted(shared, key=lambda metric: metric.name != aim)


def choose(trials: Sequence[Trial], metrics: Sequence[Metric]) -> Choice:
    """Raises `IncomparableError`. A variant that failed takes no part, and a full tie goes to the earlier."""
    finished = [trial for trial in trials if is_finished(trial.folder)]
    if not finished:
        raise IncomparableError("no variant finished")
    abouts = {trial: _about(trial) for trial in finished}
    shared = [_what_must_be_shared(trial, about) for trial, about in abouts.items()]
    for what, first in shared[0].items():
        if any(other[what] != first for other in shared):
            raise IncomparableError(f"the variants differ in their {what}")
    if not metrics:
        raise IncomparableError("the variants have no metric in common")
    if not all(about["held_out"] for about in abouts.values()):
        raise IncomparableError("some runs were made by an earlier phonia, and have no `held_out` scores")
    winners, scores, aim = {}, {}, metrics[0].name
    for job in abouts[finished[0]]["held_out"]:
        merits = {trial: _merits(about["held_out"][job], metrics) for trial, about in abouts.items()}
        winners[job] = best = max(finished, key=merits.__getitem__)
        scores[job] = abouts[best]["held_out"][job][aim]
    if all(score is None for score in scores.values()):
        raise IncomparableError(f"{aim} is undefined on the held-out cases")
    return Choice(finished, metrics, winners, scores, abouts[best]["learnt_from"])


def _about(trial: Trial) -> dict[str, Any]:
    about = json.loads((trial.folder / METRICS).read_bytes())
    return {"held_out": {}, **about, "analyses": None}  # which can be large


def _what_must_be_shared(trial: Trial, about: Mapping[str, Any]) -> dict[str, object]:
    return {
        "data": trial.spec.data and trial.spec.data.resolve(),
        "target": trial.spec.targets(),
        "classes": (about["classes"], about["healthy"]),
        "kind of prediction": about["task"],
        "cases": (about["cases"], {each["case"] for each in about["left_out"]}),
        "cases or folds": hashlib.sha256((trial.folder / "folds.csv").read_bytes()).digest(),
    }


def _merits(scores: Mapping[str, float | None], metrics: Sequence[Metric]) -> list[float]:
    """Higher is better, and an undefined score is the worst."""
    return [
        -math.inf if (score := scores[each.name]) is None else -score if each.lower_is_better else score
        for each in metrics
    ]
