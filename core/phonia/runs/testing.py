"""Test one model on cases that it has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phonia.components.evidence import Probe
from phonia.components.results import Findings, Predictions, Tested
from phonia.evidence.guarding import guarded
from phonia.folds.splitting import Indices
from phonia.predictions.model import Model
from phonia.predictions.pooling import pooled
from phonia.runs.preparing import Material


@dataclass(frozen=True, eq=False)
class Trial:
    """One model's results on one fold."""

    table: pd.DataFrame
    """`fold, predicted, p_<class>…, reason`, indexed by the cases' places in the cohort."""
    tested: Tested
    extras: pd.DataFrame
    events: pd.DataFrame
    """As in `Run.events`."""


def put_to_test(
    model: Model, material: Material, indices: Indices, fold: str, stage: int, name: str
) -> Trial:
    """Items are pooled to cases, and to subjects, before the model's decision."""
    cohort = material.cohort
    answers = model.answer([material.examples[index] for index in indices])
    found, cases = answers.items, indices[answers.owners]
    numbers: dict[tuple[str, bytes], int] = {}
    subjects = [
        numbers.setdefault((cohort.cases[i].subject, cohort.labels[i].tobytes()), len(numbers)) for i in cases
    ]

    def predictions(owners: Indices) -> Predictions:
        scores, firsts = model.pool(found.scores, owners), cases[np.unique(owners, return_index=True)[1]]
        probabilities, predicted = model.decide(scores)
        folds = np.full(len(firsts), fold)
        return Predictions(
            cohort.task, cohort.labels[firsts], predicted, probabilities, scores, firsts, folds
        )

    items, by_case, by_subject = map(
        predictions, (np.arange(len(cases)), cases, np.array(subjects, np.int64))
    )
    tested = Tested(
        stage, name, model.spec.head.name, items, by_case, by_subject, pooled(found.embeddings, cases)
    )
    extras = pd.DataFrame({name: pooled(values, cases) for name, values in found.extras.items()})
    if found.extras:
        extras = extras.assign(fold=fold, stage=stage, case=[cohort.cases[i].id for i in np.unique(cases)])
    table = model.table(answers).set_axis(indices.tolist()).assign(fold=fold)
    return Trial(table, tested, extras, answers.events([cohort.cases[i] for i in indices]).assign(fold=fold))


def probe(model: Model, material: Material, trial: Trial) -> dict[str, Findings]:
    """What each analysis asks of a fold's model."""
    scored = trial.tested.cases
    assert scored.cases is not None
    tests = int(material.cohort.known.sum()) * material.cohort.spec.evaluation.repeats
    share = 1.0 if set(trial.table["fold"]) <= {"test"} else len(scored) / tests
    fold = Probe(model, [material.examples[index] for index in scored.cases], scored, share)
    nothing: Findings = {}
    asked = {
        each.name: guarded(each, each.probe, fold, nothing)
        for each in material.cohort.spec.analyses
        if len(scored)
    }
    return {name: findings for name, findings in asked.items() if findings}
