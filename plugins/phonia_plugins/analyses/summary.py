"""The report's first lines."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from phonia import Analysis, Diagnoses, Metric, Numbers, Predictions, Run, Section, Task, cell_text, some
from phonia_plugins.analyses.baselines import baselines
from phonia_plugins.analyses.bootstrap import Rows, estimates
from phonia_plugins.analyses.confounding.comparison import FEWEST_FOR_VERDICT, comparison
from phonia_plugins.analyses.confounding.fields import TRAITS, traits, traits_read
from phonia_plugins.analyses.confounding.verdicts import against_baselines, beyond_traits, stated
from phonia_plugins.analyses.model_card import as_markdown
from phonia_plugins.analyses.naming import counted, listed
from phonia_plugins.analyses.population import left_out
from phonia_plugins.analyses.score_intervals import as_values, groups_of
from phonia_plugins.analyses.scores import protocol, repeats
from phonia_plugins.heads.ratings import EVERY_FORM, Ratings
from phonia_plugins.metrics.diagnoses import MacroF1
from phonia_plugins.metrics.numbers import Mae

FEW_SUBJECTS = 20
MANY_LEFT_OUT = 0.05
POOLING_LOSS = 0.01
TELLING_AUC = 0.7
"""From here on, recording conditions give enough of the class away to say so."""

_HEADLINES: dict[type[Task], tuple[str, Metric]] = {
    Numbers: ("mean absolute error", Mae()),
    Ratings: ("mean absolute error", Mae()),
    Diagnoses: ("macro F1", MacroF1()),
}
"""For the other forms of task: a score's words, and its metric."""


class Summary(Analysis):
    """A few plain sentences: what was tested on whom, how well it did, and what should worry the reader."""

    name = "summary"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section | None:
        paragraphs, figures = _written(run)
        sentences = [each for paragraph in paragraphs for each in paragraph]
        return Section("Summary", [" ".join(each) for each in paragraphs], {"sentences": sentences} | figures)

    def card(self, run: Run) -> str | None:
        if not len(run.scored):
            return None
        return "\n\n".join(["## Summary", *(as_markdown(" ".join(each)) for each in _written(run)[0])])


@lru_cache(maxsize=1)
def _written(run: Run) -> tuple[list[list[str]], dict[str, object]]:
    """The paragraphs, and their figures. They name no case or subject, since the model's card is shared."""
    (result, *verdicts), figures = (_of_classes if type(run.task) is Task else _of_other_forms)(run)
    worries = list(_worries(run))
    paragraphs = [[_aim(run), protocol(run), *result], *verdicts, worries]
    return [each for each in paragraphs if each], figures | {"worries": worries}


def _aim(run: Run) -> str:
    names = run.task.classes
    quoted = listed([f"'{name}'" for name in names]) if len(names) <= 5 else ""
    if isinstance(run.task, Numbers):
        return f"The model predicts {quoted or counted(len(names), 'number')}."
    if isinstance(run.task, Diagnoses):
        return f"The model says which of {quoted or f'{len(names)} diagnoses'} a case has, if any."
    return f"The model chooses between {quoted or f'{len(names)} classes'}."


def _of_classes(run: Run) -> tuple[list[list[str]], dict[str, object]]:
    found = comparison(run)
    uar, auc = found.model["uar"], found.model["auc"]
    result = f"Its UAR (the classes' mean recall) is {stated(uar)}"
    result += "." if auc.value is None else f", and its AUC is {auc.text()}."
    both_known = len(traits(run).columns) == len(TRAITS)
    figures = as_values(found.model) | {
        "beats": {key: each.beaten for key, each in found.baselines.items()},
        "beyond_age_and_sex": found.matched.beyond if found.matched and both_known else None,
    }
    return [[result], against_baselines(found), beyond_traits(run)], figures


def _of_other_forms(run: Run) -> tuple[list[list[str]], dict[str, object]]:
    words, metric = _HEADLINES[type(run.task)]
    sign = -1 if metric.lower_is_better else 1
    scored, guesses = run.scored, baselines(run)
    best = max(guesses, key=lambda name: sign * (metric.score(guesses[name]) or 0))
    both = [
        Predictions(run.task, each.labels, each.predicted, each.probabilities)
        for each in (scored, guesses[best])
    ]

    def scores(rows: Rows) -> dict[str, float | None]:
        own, guessed = (metric.score(each[rows]) for each in both)
        lead = None if own is None or guessed is None else sign * (own - guessed)
        return {metric.name: own, "baseline": guessed, "lead": lead}

    groups = groups_of(run, scored)
    found = estimates(scores, groups)
    several = isinstance(run.task, Numbers) and len(run.task.classes) > 1
    averaged = ", averaged over the targets," if several else ""
    judged = len(set(groups)) >= FEWEST_FOR_VERDICT
    beaten, behind = judged and (found["lead"].low or 0) > 0, judged and (found["lead"].high or 0) < 0
    verdict = "beats" if beaten else "does worse than" if behind else "does not clearly beat"
    paragraphs = [
        [f"Its {words}{averaged} is {stated(found[metric.name])}."],
        [
            f"The model {verdict} giving every case one answer"
            f" ({best.lower()}: {cell_text(found['baseline'].value)}).",
            "For this form of task, age, sex and recording conditions are not tested as explanations.",
        ],
    ]
    return paragraphs, as_values(found) | {"beats": {best.lower(): beaten}}


def _weak_spots(run: Run) -> Iterator[str]:
    """Of a run that predicts one class of several."""
    if conditions := comparison(run).baselines.get("conditions"):
        auc = conditions.scores["auc"]
        if (auc.low or 0) > 0.5 and (auc.value or 0) >= TELLING_AUC:
            yield (
                f"The recording conditions ({listed(conditions.reads)}) give much of the class away,"
                f" with an AUC of {auc.value:.3f}, and the model may be using them."
            )
    counts = run.scored.confusion()
    chance = counts.sum(1) / len(counts)
    if missed := [
        f"{counts[c, c]:,} of {counts[c].sum():,} for '{name}'"
        for c, name in enumerate(run.task.classes)
        if counts[c, c] < chance[c]
    ]:
        over = f", over the {times} repeats" if (times := repeats(run)) > 1 else ""
        yield f"It finds fewer cases of some classes than guessing would{over} ({some(missed)})."
    folds = np.asarray(run.scored.folds)
    if len(run.training) > 1 and all(len(set(run.scored.labels[folds == fold])) < 2 for fold in run.training):
        field = run.spec["evaluation"].get("leave_out")
        if field and field != "subject":
            yield f"Each {field} has one class only, so the model may know the {field} and not the disorder."
    by_fold = [fold.get("auc") for fold in run.metrics["folds"].values()]
    if all(by_fold) and (run.metrics["scores"]["auc"] or 1) < min(by_fold) - POOLING_LOSS:
        yield "The AUC of all cases is under every fold's, since the folds' probabilities have unlike scales."


def _worries(run: Run) -> Iterator[str]:
    if type(run.task) is Task:
        yield from _weak_spots(run)
    if read := traits_read(run):
        yield f"The model itself reads {listed(read)}, so its scores are not those of the sound alone."

    subjects = run.cases["subject"].to_numpy()[run.scored.cases]
    members = run.task.membership(run.scored.labels).T
    sizes = {name: len(set(subjects[rows])) for name, rows in zip(run.task.classes, members, strict=True)}
    if untested := [f"'{name}'" for name, size in sizes.items() if not size]:
        yield f"No case was tested for {some(untested)}, which the scores therefore do not cover."
    if few := [f"{size} for '{name}'" for name, size in sizes.items() if 0 < size < FEW_SUBJECTS]:
        yield f"Few subjects were tested ({some(few)}), so the scores and their intervals are rough."

    unused = len(left_out(run))
    if unused >= MANY_LEFT_OUT * (unused + run.metrics["cases"]):
        yield f"{counted(unused, 'other case')} could not be used, and the scores do not cover them."
    if checks := list(dict.fromkeys(each["check"] for each in run.metrics["problems"])):
        problems = counted(len(run.metrics["problems"]), "problem")
        yield f"The checks of the data found {problems} ({', '.join(checks)}), which the report's notes list."
