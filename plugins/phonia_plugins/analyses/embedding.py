"""A map of what an autoencoder made of the test cases."""

from collections import Counter

import numpy as np

from phonia import Analysis, Picture, Run, Section
from phonia_plugins.analyses.reconstruction import autoencoder_stage

FEWEST_CASES, MOST_CASES = 5, 300
MARKERS = "os^Dv"
MOST_CLASSES = 10


class EmbeddingMap(Analysis):
    """A t-SNE of one fold's test cases after an autoencoder, and after the last stage (Yao et al.)."""

    name = "embedding"

    def section(self, run: Run) -> Section | None:
        first = autoencoder_stage(run)
        if first is None or len(run.task.classes) > MOST_CLASSES:
            return None
        from matplotlib.figure import Figure
        from sklearn.manifold import TSNE

        stages = [first] if first is run.stages[-1] else [first, run.stages[-1]]
        fold, count = Counter(np.asarray(first.cases.folds).tolist()).most_common(1)[0]
        figure = Figure((1.5 + 3.5 * len(stages), 3.6))
        panels = figure.subplots(1, len(stages), squeeze=False)[0]
        for axes, stage in zip(panels, stages, strict=True):
            rows = np.random.default_rng(0).permutation(np.flatnonzero(stage.cases.folds == fold))[
                :MOST_CASES
            ]
            if len(np.unique(stage.embeddings[rows], axis=0)) < FEWEST_CASES:
                return None
            tsne = TSNE(perplexity=min(30, len(rows) / 3), max_iter=500, init="random", random_state=0)
            points, labels = tsne.fit_transform(stage.embeddings[rows]), stage.cases.labels[rows]
            for index, name in enumerate(run.task.classes):
                marker = MARKERS[index % len(MARKERS)]
                axes.scatter(
                    *points[labels == index].T, 22, f"C{index}", marker=marker, label=name, alpha=0.8
                )
            axes.set(xticks=[], yticks=[])
            axes.set_title(stage.name, fontsize=10)
        figure.legend(panels[0].collections, run.task.classes, loc="outside right upper")
        where = f" of fold {fold}, since each fold has a space of its own" if fold.isdecimal() else ""
        caption = (
            f"A t-SNE of {min(count, MOST_CASES)} test cases{where}. A point is a case."
            " Near points are alike; the sizes of clusters and the distances between them mean little."
        )
        return Section("Embedding", [Picture(figure, caption)])
