"""How far two groups differ in one measure, counting each subject once."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from phonia_plugins.analyses.bootstrap import Estimate

FEWEST = 3
"""Subjects in each group, below which no interval is given."""


@dataclass(frozen=True)
class Effect:
    """The second group less the first."""

    counts: tuple[int, int]
    summaries: tuple[tuple[float, float], ...] = ()
    """The mean and standard deviation of each."""
    difference: Estimate | None = None
    d: Estimate | None = None
    """The difference over the root of the groups' mean variance: one scale, paired or not."""


def are_paired(first: Collection[str], second: Collection[str]) -> bool:
    """Whether most subjects of the smaller group are in the other too."""
    return 2 * len(set(first) & set(second)) > min(len(first), len(second))


def effect(first: Mapping[str, float], second: Mapping[str, float], *, paired: bool) -> Effect:
    """From each subject's value in each group.

    Paired, it counts only the subjects in both groups, and unpaired only the others. The difference has the
    paired or Welch's t interval. That of d joins it to the SD's chi-square interval, so both hold 0 or
    neither does.
    """
    from scipy.special import chdtri, stdtrit

    a, b = (
        np.array([group[subject] for subject in sorted(group) if (subject in other) == paired])
        for group, other in ((first, second), (second, first))
    )
    counts = len(a), len(b)
    if min(counts) < FEWEST:
        return Effect(counts)
    sizes, variances = np.array(counts), np.array([a.var(ddof=1), b.var(ddof=1)])
    unsteadiness = (variances**2 / (sizes - 1)).sum()
    if paired:
        error = (b - a).var(ddof=1) / len(a)
        unsteadiness += 2 * np.cov(a, b)[0, 1] ** 2 / (len(a) - 1)
    else:
        error = (variances / sizes).sum()
    if not error > 1e-20 * max(a.mean() ** 2, b.mean() ** 2):  # constant, but for rounding
        return Effect(counts)
    freedom = len(a) - 1 if paired else error**2 / ((variances / sizes) ** 2 / (sizes - 1)).sum()
    difference, reach = float(b.mean() - a.mean()), float(stdtrit(freedom, 0.975) * np.sqrt(error))
    sd, sd_freedom = float(np.sqrt(variances.mean())), variances.sum() ** 2 / unsteadiness  # Satterthwaite's
    low, high = sd * np.sqrt(sd_freedom / chdtri(sd_freedom, [0.025, 0.975]))
    ends = _lowest(difference, reach, sd, low, high), -_lowest(-difference, reach, sd, low, high)
    return Effect(
        counts,
        tuple((float(each.mean()), float(each.std(ddof=1))) for each in (a, b)),
        Estimate(difference, difference - reach, difference + reach),
        Estimate(difference / sd, *ends),
    )


def _lowest(difference: float, reach: float, sd: float, sd_low: float, sd_high: float) -> float:
    """The d at which the interval of `difference - d * sd` starts at 0, its two reaches added in squares."""
    is_positive = difference > reach
    constant, half = difference**2 - reach**2, difference * sd
    square = sd**2 - ((sd_high if is_positive else sd_low) - sd) ** 2
    root = np.sqrt(half**2 - constant * square)
    return float(constant / (half + root) if is_positive else (half - root) / square)
