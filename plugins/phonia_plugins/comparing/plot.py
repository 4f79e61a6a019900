"""A comparison as a figure: for each metric, the scores and the paired differences."""

from __future__ import annotations

import io
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonia import InputError, write_whole, writing
from phonia_plugins.comparing.table import DIFFERENCE, SCORE

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".svg", ".png", ".pdf")
CREATOR = "phonia compare plot"
"""In the file's metadata, so that a later comparison knows what it may replace."""

_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # a run's name may hold dollar signs
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "ytick.left": False,
}


def require_drawable(path: Path) -> None:
    """Refuse, before the work starts, any file but an earlier plot."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--plot {path}: the file's name must end in one of {', '.join(SUFFIXES)}.")
    with writing(path):
        taken = path.exists() and CREATOR.encode() not in path.read_bytes()
    if taken:
        raise InputError(
            f"{path} is there already, and is not an earlier plot of this command. Choose another."
        )


def write_plot(table: pd.DataFrame, path: Path) -> None:
    """Draw what `compare` returns."""
    import matplotlib

    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        _figure(table).savefig(image, format=path.suffix[1:].lower(), dpi=150, metadata={"Creator": CREATOR})
    write_whole(path, image.getvalue())


def _figure(table: pd.DataFrame) -> Any:
    from matplotlib.figure import Figure

    names = [textwrap.fill(name, 40) for name in table["run"].unique()]
    lines = [name.splitlines() or [""] for name in names]
    places, count = range(len(names)), table["metric"].nunique()
    height = 0.6 + len(names) * (0.08 + 0.15 * max(map(len, lines)))
    width = 6 + 0.075 * max(len(line) for each in lines for line in each)
    figure = Figure((width, 0.3 + count * height), layout="constrained")
    panels = figure.subplots(count, 2, sharey=True, squeeze=False)
    for pair, (metric, rows) in zip(panels, table.groupby("metric", sort=False), strict=True):
        for axes, (value, low, high) in zip(pair, (SCORE, DIFFERENCE), strict=True):
            axes.hlines(places, rows[low], rows[high], color="#2166ac")
            axes.plot(rows[value], places, "o", color="#2166ac", markersize=5)
            axes.set_yticks(places, names)
            axes.set_ylim(len(names) - 0.5, -0.5)
            axes.locator_params("x", nbins=5)
            axes.grid(axis="y", color="#eeeeee")
            axes.set_axisbelow(True)
        pair[0].set_title(str(metric), loc="left", fontweight="bold", fontsize=10)
        pair[1].axvline(0, color="#888888", linewidth=1, linestyle=":")
    panels[-1, 0].set_xlabel("Score, with its 95% interval")
    panels[-1, 1].set_xlabel("Paired difference from the first run")
    return figure
