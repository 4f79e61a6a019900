"""Where in a recording the evidence for a class lies, on a grid too coarse to hold speech."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonia import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from phonia import Inspection

MOST_ROWS, MOST_COLUMNS, SHORTEST_COLUMN = 16, 64, 0.2
DETAILED_ROWS, DETAILED_COLUMNS = 256, 1000
_ACROSS, _WIDTH, _HEIGHT, _TITLE_LETTERS = 3, 3.0, 1.75, 44
HOW_TO_READ = (
    "Grey is what the encoder reads, lighter where larger, with its first row (a spectrum's lowest"
    " frequency) at the bottom. Orange is what raises the odds of the predicted class, scaled to each map's"
    " own peak."
)


class Map(NamedTuple):
    """One branch of one case."""

    branch: str
    seconds: float
    rows: int
    """Of the features, before they were made coarse."""
    cells: NDArray[np.float32]
    """(2, rows, columns): the features, and the evidence, each from 0 to 1."""


def maps_of(case: Inspection, label: int, *, detailed: bool = False) -> list[Map]:
    """Gradient times the features' distance from their median, averaged in cells.

    A `detailed` map keeps the features' own resolution, and so is only for whoever has the recording.
    """
    maps = []
    for branch, (frames, slopes) in case.gradients(label).items():
        assert frames.rate is not None
        parts = [frames.values[rows] for rows in case.parts(branch).values()]
        centred = [np.nan_to_num(part - np.nanmedian(part)) for part in parts]
        shown = np.concatenate([part / (part.std() or 1) for part in centred])
        rows, seconds = len(shown), shown.shape[1] / frames.rate
        columns = int(np.clip(shown.shape[1] // np.ceil(SHORTEST_COLUMN * frames.rate), 1, MOST_COLUMNS))
        evidence = _coarse(np.concatenate(centred) * slopes.values, MOST_ROWS, columns)
        if detailed:
            from scipy.ndimage import zoom

            shown = _coarse(shown, DETAILED_ROWS, DETAILED_COLUMNS)
            shown = shown.clip(*np.percentile(shown, [1, 100]))
            growth = np.divide(shown.shape, evidence.shape)
            evidence = zoom(evidence, growth, order=1, mode="nearest", grid_mode=True)
        else:
            shown = _coarse(shown, MOST_ROWS, columns)
        scaled = [each / (each.max() or 1) for each in (shown - shown.min(), evidence.clip(min=0))]
        maps.append(Map(branch, seconds, rows, np.array(scaled, np.float32)))
    return maps


def picture(titled: Sequence[tuple[str, Map]], caption: str) -> Picture:
    """A panel for each map."""
    from matplotlib.figure import Figure

    pairs = len({each.branch for _, each in titled}) in (2, 4)  # so that a row holds one case
    across = min(len(titled), 2 if pairs else _ACROSS)
    down = -(-len(titled) // across)
    # Placed by hand, since an automatic layout draws everything twice.
    figure = Figure((_WIDTH * across, _HEIGHT * down))
    figure.set_layout_engine("none")
    for number, (title, each) in enumerate(titled):
        row, column = divmod(number, across)
        place = (column + 0.13) / across, (down - row - 0.85) / down, 0.82 / across, 0.62 / down
        _draw(figure.add_axes(place), title, each)
    return Picture(figure, caption)


def paint(axes: Axes, each: Map) -> None:
    """The evidence over the features, by seconds and rows."""
    shown, evidence = each.cells[..., None]
    colours = (0.1 + 0.75 * shown) * (1 - evidence) + evidence * np.array([1, 0.42, 0])
    extent = (0, each.seconds, 0, each.rows)
    axes.imshow(colours.clip(0, 1), origin="lower", aspect="auto", extent=extent, interpolation="none")


def _draw(axes: Axes, title: str, each: Map) -> None:
    paint(axes, each)
    times = [0, each.seconds / 2, each.seconds]
    axes.set_xticks(times, [f"{time:.1f} s" if time else "0" for time in times])
    axes.set_yticks([0.5, each.rows - 0.5], ["1", str(each.rows)])
    axes.tick_params(labelsize=8, length=2, pad=1)
    axes.text(-0.09, 0.5, _short(each.branch, 16), transform=axes.transAxes, rotation=90, va="center", size=8)
    lines = "\n".join(_short(line, _TITLE_LETTERS) for line in title.split("\n")[:2])
    axes.text(0, 1.04, lines, transform=axes.transAxes, va="bottom", size=8)


def _short(text: str, letters: int) -> str:
    """Cut in the middle, since names differ at either end."""
    return text if len(text) <= letters else f"{text[: letters // 2 - 1]}…{text[-(letters // 2) :]}"


def _coarse(values: NDArray[np.float32], rows: int, columns: int) -> NDArray[np.float32]:
    for axis, count in enumerate(map(min, values.shape, (rows, columns))):
        edges = np.arange(count + 1) * values.shape[axis] // count
        values = np.add.reduceat(values, edges[:-1], axis) / np.expand_dims(np.diff(edges), 1 - axis)
    return values
