"""A comparison in plain sentences."""

from collections import defaultdict
from collections.abc import Sequence

from phonia import Run
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.confounding.comparison import Baseline, Comparison, comparison
from phonia_plugins.analyses.confounding.fields import ADULT, TRAITS, traits, why_missing
from phonia_plugins.analyses.confounding.matching import FEWEST_PAIRS, FEWEST_SUBJECTS
from phonia_plugins.analyses.confounding.pairs import YEARS
from phonia_plugins.analyses.naming import counted, listed

NOTABLE_SHARE = 0.1
"""Of the cases. A limit that touches fewer is not worth a place in the first lines."""


def sentence(clause: str) -> str:
    """With a capital and a full stop."""
    return f"{clause[0].upper()}{clause[1:]}."


def stated(estimate: Estimate) -> str:
    """A value with its interval, for a sentence."""
    ends = "" if estimate.low is None else f" (95% interval {estimate.interval()})"
    return Estimate(estimate.value).text() + ends


def against_baselines(found: Comparison) -> list[str]:
    """Which baselines the model beats, and how each of the others did."""
    if not found.judged:
        return ["Too few subjects of different classes were tested to compare the model with its baselines."]
    by_verdict = defaultdict(list)
    for each in sorted(found.baselines.values(), key=lambda each: not each.beaten):
        scores = ", ".join(f"{name.upper()} {score.value:.3f}" for name, score in each.scores.items())
        by_verdict[_verdict(each)].append(f"{each.title} alone ({scores})" if each.reads else each.title)
    clauses = [
        verdict.format(", nor ".join(names) if " not " in verdict else listed(names))
        for verdict, names in by_verdict.items()
    ]
    return [f"{'It' if n else 'Over all cases, the model'} {clause}." for n, clause in enumerate(clauses)]


def _verdict(baseline: Baseline) -> str:
    if baseline.beaten:
        return "beats {}"
    behind = [name.upper() for name, lead in baseline.lead.items() if (lead.high or 0) < 0]
    if baseline.ahead:
        rest = f", but does worse in {behind[0]}" if behind else " only"
        return f"is clearly ahead of {{}} in {baseline.ahead[0].upper()}{rest}"
    if len(behind) == 1:
        return f"does worse in {behind[0]} than {{}}"
    return "does worse than {}" if behind else "does not clearly beat {}"


def beyond_traits(run: Run) -> list[str]:
    """Whether the result goes beyond age and sex, and what limits that test."""
    matched, known = comparison(run).matched, traits(run)
    missing = listed([why_missing(run, trait) for trait in TRAITS if trait not in known])
    if matched is None:
        return [f"Whether age and sex explain the result cannot be tested: {missing}."]
    what, alike = listed(known.columns), likeness(list(known.columns))
    if matched.beyond is None:
        said = [
            f"Whether the result goes beyond {what} cannot be tested: too few cases are {alike}"
            f" ({counted(matched.pairs, 'pair')} with {counted(matched.subjects, 'subject')} on the smaller"
            f" side, where the test needs {FEWEST_PAIRS} and {FEWEST_SUBJECTS})."
        ]
    else:
        verdict = "goes beyond" if matched.beyond else "is not shown to go beyond"
        said = [
            f"The result {verdict} {what}: in {matched.pairs:,} pairs of cases {alike}, the model's AUC is"
            f" {matched.model.value:.3f} against {matched.baseline.value:.3f} for {what} alone,"
            f" a difference of {stated(matched.difference)}."
        ]
        if "age" in known and not matched.beyond and (matched.difference.low or 0) > 0:
            said.append(
                "Once the small age gaps within the pairs are weighted away, its AUC is"
                f" {stated(matched.weighted)}, which could be chance."
            )
    if missing:
        said.append(sentence(f"the pairs are matched on {what} only, since {missing}"))
    cases = run.metrics["cases"]
    if matched.unknown >= NOTABLE_SHARE * cases:
        lacking = " or ".join(known.columns)
        said.append(
            f"That test omits {matched.unknown:,} of the {cases:,} cases, whose {lacking} is unknown."
        )
    if matched.beyond is not None and "age" in known:
        share = (known["age"].to_numpy()[run.scored.cases] < ADULT).mean()
        if share >= NOTABLE_SHARE:
            said.append(f"{share:.0%} of the cases are children, for whom {YEARS} years is a loose match.")
    return said


def likeness(known: Sequence[str]) -> str:
    """What the two cases of a pair share."""
    alike = {"sex": "of the same sex", "age": f"within {YEARS} years of age"}
    return listed([words for trait, words in alike.items() if trait in known])
