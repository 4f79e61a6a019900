"""The index's opening: each measure's distribution by group, and the sizes of the differences."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from phonia import Grid, Picture, Section, some
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.measuring.effects import FEWEST, Effect, are_paired, effect
from phonia_plugins.measuring.groups import Grouping, subject_means
from phonia_plugins.measuring.readings import Readings
from phonia_plugins.measuring.wording import figures, title_of

Groups = Mapping[str, Mapping[str, float]]
"""One measure, by group and subject."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d", "#555555")
_MOST_VECTOR_POINTS = 60
_LONGEST_LABEL = 22


def comparisons(grouping: Grouping, readings: Sequence[Readings], names: Sequence[str]) -> Iterator[Section]:
    """For each kind of recording, the distributions, and then each group against the first."""
    for kind, rows in grouping.kinds.items():
        rows = {group: subjects for group, subjects in rows.items() if subjects}
        every = {name: {g: subject_means(each, readings, name) for g, each in rows.items()} for name in names}
        if not (measures := {name: groups for name, groups in every.items() if any(groups.values())}):
            continue
        first, *others = rows
        paired = [group for group in others if are_paired(rows[first], rows[group])]
        counts = "; ".join(f"{group}, {len(subjects):,}" for group, subjects in rows.items())
        omitted = f" Smaller groups are not shown: {some(grouping.left_out)}." if grouping.left_out else ""
        caption = (
            "A point is a subject's mean over their rows in that group. Boxes give the median and quartiles."
            + (" Lines join one subject's points." if paired else "")
        )
        figure = _distributions(measures, [COLOURS[grouping.groups.index(g)] for g in rows], bool(paired))
        prefix = f"{kind}: " if kind else ""
        yield Section(
            f"{prefix}Measures by {grouping.column}",
            [f"Subjects: {counts}.{omitted}", Picture(figure, caption)],
        )
        for group in others:
            shared = len(rows[first].keys() & rows[group].keys())
            blocks = _differences(measures, first, group, shared, group in paired)
            yield Section(f"{prefix}{group} against {first}", list(blocks))


def _differences(
    measures: Mapping[str, Groups], first: str, second: str, shared: int, paired: bool
) -> Iterator[str | Grid | Picture]:
    effects = {name: effect(each[first], each[second], paired=paired) for name, each in measures.items()}
    design = (
        f"Paired, within the {shared:,} subjects who are in both groups; others are not counted."
        if paired
        else "Unpaired, with Welch's intervals."
        + (f" Subjects in both groups ({shared:,}) are not counted." * bool(shared))
    )
    if not (sized := {name: each.d for name, each in effects.items() if each.d}):
        yield f"{design} An interval needs {FEWEST} subjects in each group, and values that vary."
        return
    yield (
        f"{design} A difference is {second} less {first}. Cohen's d is that over the root of the two groups'"
        " mean variance. The 95% intervals count subjects, and are not adjusted for the number of measures."
    )
    yield Picture(_forest(sized, first, second), "Filled points have an interval that does not hold 0.")
    header = ["Measure", "Pairs" if paired else "Subjects", f"{first}: mean (SD)", f"{second}: mean (SD)"]
    rows = [_row(name, each, paired) for name, each in effects.items()]
    yield Grid([*header, "Difference [95% CI]", "d [95% CI]"], rows)


def _row(name: str, found: Effect, paired: bool) -> list[str]:
    counts = f"{found.counts[0]:,}" if paired else "{:,};\N{NO-BREAK SPACE}{:,}".format(*found.counts)
    cells = ["\N{EN DASH}"] * 4
    if found.difference and found.d:
        scale = max(sd for _, sd in found.summaries)
        cells = [f"{figures(mean, scale)} ({figures(sd, scale)})" for mean, sd in found.summaries]
        cells += [_interval(found.difference, scale), _interval(found.d, 1)]
    return [title_of(name), counts, *(cell.replace(" ", "\N{NO-BREAK SPACE}") for cell in cells)]


def _interval(estimate: Estimate, scale: float) -> str:
    return "{} [{}, {}]".format(*(figures(value, scale) for value in estimate if value is not None))


def _distributions(measures: Mapping[str, Groups], colours: Sequence[str], joined: bool) -> Figure:
    labels = [_short(group) for group in next(iter(measures.values()))]
    across = min(len(measures), 4 if len(labels) <= 3 else 3)
    down = -(-len(measures) // across)
    slanted = max(map(len, labels)) * len(labels) > 24
    panel, below = 1.55, 0.35 + (0.04 * max(map(len, labels)) if slanted else 0)
    width, height = 9.3 * across / max(across, 3), down * (panel + below + 0.3)
    # A layout engine takes seconds over 60 panels.
    figure = Figure((width, height), dpi=150, layout="none")  # type: ignore[arg-type]
    grid = {"left": 0.6 / width, "right": 0.99, "top": 1 - 0.3 / height, "bottom": below / height}
    slots = figure.add_gridspec(down, across, wspace=0.32, hspace=(below + 0.3) / panel, **grid)
    for index, (name, groups) in enumerate(measures.items()):
        axes = figure.add_subplot(slots[divmod(index, across)])
        _panel(axes, groups, colours, joined)
        axes.set_title(title_of(name), fontsize=9)
        axes.set_xticks(
            range(len(labels)), labels, rotation=35 * slanted, ha="right" if slanted else "center"
        )
        axes.tick_params(labelsize=8)
    return figure


def _panel(axes: Axes, groups: Groups, colours: Sequence[str], joined: bool) -> None:
    subjects = sorted({subject for group in groups.values() for subject in group})
    spread = 0.08 if joined else 0.2
    shifts = dict(
        zip(subjects, np.random.default_rng(0).uniform(-spread, spread, len(subjects)), strict=True)
    )
    many = len(subjects) > _MOST_VECTOR_POINTS
    if joined:
        lines = [[(x + shifts[s], g[s]) for x, g in enumerate(groups.values()) if s in g] for s in subjects]
        axes.add_collection(LineCollection(lines, colors="#8b95a3", lw=0.6, alpha=0.55, rasterized=many))
    for x, (group, colour) in enumerate(zip(groups.values(), colours, strict=True)):
        if values := list(group.values()):
            places = [x + shifts[subject] for subject in group]
            axes.scatter(
                places, values, 6 if many else 14, colour, alpha=0.6, lw=0, zorder=2, rasterized=many
            )
            low, median, high = np.percentile(values, [25, 50, 75])
            axes.plot(x + 0.28 * np.array([-1, 1, 1, -1, -1]), [low, low, high, high, low], "k", lw=0.7)
            axes.plot([x - 0.28, x + 0.28], [median, median], "k", lw=1.8, solid_capstyle="butt")
    axes.set_xlim(-0.55, len(groups) - 0.45)
    axes.locator_params("y", nbins=4)
    axes.ticklabel_format(axis="y", useOffset=False)


def _forest(sizes: Mapping[str, Estimate], first: str, second: str) -> Figure:
    figure = Figure((7.5, 0.8 + 0.19 * len(sizes)))
    axes = figure.add_subplot()
    value, low, high = np.array(list(sizes.values())).T
    places = np.arange(len(sizes))
    axes.axvline(0, color="#8b95a3", lw=0.8)
    axes.hlines(places, low, high, color=COLOURS[0], lw=1.2)
    faces = [COLOURS[0] if clear else "white" for clear in (low > 0) | (high < 0)]
    axes.scatter(value, places, 22, facecolors=faces, edgecolors=COLOURS[0], zorder=3)
    axes.set_yticks(places, map(title_of, sizes), fontsize=8)
    axes.set(ylim=(len(sizes) - 0.4, -0.6), xlabel=f"Cohen's d with its 95% interval: {second} less {first}")
    axes.grid(axis="y", color="#eef0f3")
    axes.set_axisbelow(True)
    return figure


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}\N{HORIZONTAL ELLIPSIS}"
