"""One recording's panels, over one time axis."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phonia import Picture, Pipeline, Signal
from phonia_plugins.measuring.comparison import COLOURS
from phonia_plugins.measuring.plan import Plan, pipeline
from phonia_plugins.measuring.wording import title_of

WIDTH_INCHES, GAP_INCHES, DPI = 9.3, 0.25, 130
COLUMNS = 1000
"""About one a pixel, however long the recording."""
WINDOW_S, TOP_HZ, RANGE_DB = 0.03, 5000, 70
Signals = Mapping[str, Signal]


def pipelines_for(plan: Plan) -> dict[str, Pipeline]:
    """What the panels show, by their names."""
    sound = {"sound": pipeline("audio"), "f0": pipeline("audio", {"use": "f0-contour", **plan.pitch})}
    contact = {
        "wavegram": pipeline("egg", {"use": "wavegram"}),
        "degg": pipeline("egg", {"use": "wavegram", "derivative": True}),
        "quotients": pipeline("egg", {"use": "contact-quotients"}),
    }
    return sound | contact if "egg" in plan.pipelines else sound


def picture_of(signals: Signals, start: float) -> Picture | None:
    """A panel for each signal that could be had. `start` is their time in the file."""
    if not (panels := [panel for panel in _PANELS if panel[0] in signals]):
        return None
    heights = [height for _, _, height, _ in panels]
    total = sum(heights) + GAP_INCHES * len(panels) + 0.45
    figure = Figure((WIDTH_INCHES, total), dpi=DPI, layout="none")  # type: ignore[arg-type]
    figure.set_rasterized(True)
    margins = {"left": 0.085, "right": 0.925, "top": 1 - 0.15 / total, "bottom": 0.5 / total}
    slots = figure.add_gridspec(
        len(panels), 1, height_ratios=heights, hspace=GAP_INCHES / np.mean(heights), **margins
    )
    longest = signals[panels[0][0]]
    for index, (name, draw, _, _) in enumerate(panels):
        axes = figure.add_subplot(slots[index])
        draw(axes, signals[name], signals, start)
        axes.set_xlim(start, start + longest.values.shape[1] / _rate(longest))
        axes.yaxis.set_label_coords(-0.065, 0.5)
        if index < len(panels) - 1:
            axes.tick_params(labelbottom=False)
    axes.set_xlabel("Time (s)")
    return Picture(figure, " ".join(caption for *_, caption in panels))


def _waveform(axes: Axes, sound: Signal, _: Signals, start: float) -> None:
    samples = sound.values[0]
    edges = np.arange(0, len(samples), max(len(samples) // (2 * COLUMNS), 1))
    extremes = np.column_stack([np.minimum.reduceat(samples, edges), np.maximum.reduceat(samples, edges)])
    axes.plot(start + np.repeat(edges, 2) / _rate(sound), extremes.ravel(), color="#1c2430", lw=0.4)
    axes.set_ylabel("Amplitude")
    axes.locator_params("y", nbins=4)


def _spectrogram(axes: Axes, sound: Signal, signals: Signals, start: float) -> None:
    rate, samples = _rate(sound), sound.values[0]
    size = max(round(WINDOW_S * rate), 4)
    centres = ((np.arange(COLUMNS) + 0.5) * len(samples) / COLUMNS).astype(int)
    padded = np.pad(samples - samples.mean(), (size // 2, size))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size)[centres] * np.hanning(size).astype("f4")
    points = 1 << (size * 3 // 2).bit_length()
    spectra = np.fft.rfft(frames, points)[:, : int(TOP_HZ * points / rate) + 2]
    levels, step = 20 * np.log10(np.abs(spectra.T) + 1e-12), rate / points / 1000
    extent = (start, start + len(samples) / rate, -step / 2, (len(levels) - 0.5) * step)
    _image(axes, (levels - levels.max()) / RANGE_DB + 1, extent, "gray_r")
    axes.set(ylabel="Frequency (kHz)", ylim=(0, min(TOP_HZ, rate / 2) / 1000))
    if (contour := signals.get("f0")) and contour.values.any():
        times, f0 = _defined(contour, start)
        right = axes.twinx()
        right.plot(times, f0[0], color="white", lw=3.6)
        right.plot(times, f0[0], color=COLOURS[1], lw=1.8, marker=".", ms=1.5)
        right.set_ylim(0, 1.3 * np.nanmax(f0))
        right.set_ylabel("F0 (Hz)", color=COLOURS[1])
        right.tick_params(colors=COLOURS[1])
        right.spines["right"].set(visible=True, color=COLOURS[1])


def _wavegram(label: str, colours: str) -> Callable[[Axes, Signal, Signals, float], None]:
    def draw(axes: Axes, wavegram: Signal, _: Signals, start: float) -> None:
        hop, values = 1 / _rate(wavegram), wavegram.values
        extent = (start - hop / 2, start + (values.shape[1] - 0.5) * hop, 0, 100)
        shown = values[:, :: max(values.shape[1] // COLUMNS, 1)]
        _image(axes, np.where(shown.any(0), shown, np.nan), extent, colours)
        axes.set(ylabel=f"{label} cycle (%)", yticks=[0, 50, 100])

    return draw


def _quotients(axes: Axes, quotients: Signal, _: Signals, start: float) -> None:
    times, values = _defined(quotients, start)
    for name, row, colour in zip(quotients.names, values, COLOURS, strict=False):
        label = title_of(name).removeprefix("CQ ")
        axes.plot(times, row, color=colour, lw=1, label=f"{label}%" if label.isdecimal() else label)
    axes.set(ylabel="Contact quotient", ylim=(0, 1), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.grid(axis="y", color="#e6e9ee")
    axes.legend(
        ncols=len(values), loc="lower right", bbox_to_anchor=(1, 1), fontsize=8, borderaxespad=0, borderpad=0
    )


def _image(axes: Axes, values: np.ndarray, extent: tuple[float, float, float, float], colours: str) -> None:
    axes.imshow(
        values,
        colours,
        vmin=0,
        vmax=1,
        aspect="auto",
        origin="lower",
        extent=extent,
        interpolation="bilinear",
        interpolation_stage="data",
    )


def _defined(frames: Signal, start: float) -> tuple[np.ndarray, np.ndarray]:
    """The frames' times, and their values with a gap where 0 stands for none."""
    times = start + np.arange(frames.values.shape[1]) / _rate(frames)
    return times, np.where(frames.values > 0, frames.values, np.nan)


def _rate(signal: Signal) -> float:
    assert signal.rate is not None
    return signal.rate


_PANELS = (
    ("sound", _waveform, 1.0, "Waveform."),
    (
        "sound",
        _spectrogram,
        2.3,
        f"Spectrogram ({WINDOW_S * 1000:g} ms Hann window, {RANGE_DB} dB), with F0 where it is voiced.",
    ),
    (
        "wavegram",
        _wavegram("EGG", "gray_r"),
        1.3,
        "EGG wavegram: each cycle runs upwards, with its closure at 10%; dark is contact.",
    ),
    ("degg", _wavegram("dEGG", "RdBu_r"), 1.3, "dEGG wavegram: red is closing, and blue opening."),
    (
        "quotients",
        _quotients,
        1.5,
        "Contact quotient by three criterion levels, the dEGG and the hybrid method.",
    ),
)
"""Each one's signal, how it is drawn, its height in inches and its caption."""
