"""How well an autoencoder rebuilds each class."""

import textwrap

import numpy as np
from numpy.typing import NDArray

from phonia import Analysis, Grid, Picture, Run, Section, Tested
from phonia_plugins.heads.autoencoder import Autoencoder, score_slopes
from phonia_plugins.metrics.ranking import auc

MOST_CLASSES = 20
_LOG_ERRORS = np.linspace(-5, 5, 4001)


class ReconstructionError(Analysis):
    """An autoencoder's error on the test cases, by class, and its AUC as a detector (Yao et al.)."""

    name = "reconstruction"

    def section(self, run: Run) -> Section | None:
        stage = autoencoder_stage(run)
        if stage is None or run.task.healthy is None:
            return None
        errors, labels = relative_errors(run, stage), stage.cases.labels
        by_class = {run.task.classes[index]: errors[labels == index] for index in np.unique(labels)}
        healthy = by_class.get(run.task.healthy, errors[:0])

        def row(name: str, own: NDArray[np.float64]) -> list[str | int | float | None]:
            both = np.r_[healthy, own]
            ill = np.arange(len(both)) >= len(healthy)
            area = None if own is healthy else auc(ill, both)
            return [name, len(own), float(np.median(own)), float(np.mean(own > 1)), area]

        rows = [row(name, own) for name, own in by_class.items()]
        if len(disorders := [own for own in by_class.values() if own is not healthy]) > 1:
            rows.append(row("Any disorder", np.concatenate(disorders)))
        blocks: list[str | Grid | Picture] = [
            "A case's error is the mean squared error of its segments, as a multiple of its fold's limit. The"
            " limit is set on held-out cases of training, with about five in six of their segments under"
            " it. Another microphone or room, or a longer pause, also changes the error.",
            Grid(
                ["Class", "Cases", "Median error", "Over the limit", f"AUC against {run.task.healthy}"], rows
            ),
        ]
        if len(by_class) <= MOST_CLASSES:
            blocks.append(_boxes(by_class))
        return Section("Reconstruction error", blocks)


def autoencoder_stage(run: Run) -> Tested | None:
    """The last that was tested, if any."""
    return next((s for s in reversed(run.stages) if s.head == Autoencoder.name and len(s.cases)), None)


def relative_errors(run: Run, stage: Tested) -> NDArray[np.float64]:
    """Each of the stage's cases' error over the limit, read back from its items' scores."""
    slopes, items = np.array(score_slopes(run.task)), stage.items
    assert items.scores is not None
    assert items.cases is not None
    # Even a lone item's scores have been pooled, and a vote bends them. So known errors go the same way.
    known = np.array([run.task.pool(each * slopes[None], run.spec["pooling"]) for each in _LOG_ERRORS])
    contrast = np.eye(len(slopes))[slopes.argmax()] - np.eye(len(slopes))[slopes.argmin()]
    errors = np.exp(np.interp(items.scores @ contrast, known @ contrast, _LOG_ERRORS))
    owners = np.unique(items.cases, return_inverse=True)[1]
    means = np.bincount(owners, errors) / np.bincount(owners)
    return np.asarray(means[np.searchsorted(np.unique(items.cases), np.asarray(stage.cases.cases))])


def _boxes(by_class: dict[str, NDArray[np.float64]]) -> Picture:
    from matplotlib.figure import Figure

    figure = Figure((min(3 + 0.7 * len(by_class), 12), 3.2))
    axes = figure.subplots()
    names = [textwrap.fill(name, 22, max_lines=2, placeholder="…") for name in by_class]
    axes.boxplot(list(by_class.values()), widths=0.6, medianprops={"color": "#d6604d"})
    axes.set_xticks(range(1, len(names) + 1), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.axhline(1, color="grey", linestyle="--", linewidth=1)
    axes.set_ylabel("Error / limit")
    return Picture(figure, "The test cases' medians and quartiles. The dashed line is the limit.")
