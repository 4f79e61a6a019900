"""Pictures as `data:` addresses. They are drawn in another process, since matplotlib holds the GIL."""

import base64
import io
import signal
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any

from phonia import Picture, Signal
from phonia_plugins.analyses.explaining import maps
from phonia_plugins.measuring.pictures import DPI, WIDTH_INCHES, picture_of

IDLE_S = 60
"""The process ends after this long without work, and so cannot outlive a server that was killed."""
_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # a branch's name may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def drawn(make: Callable[..., Picture | None], *arguments: Any) -> dict[str, str]:
    """The `image` and `caption` of the picture that `make` gives."""
    process = _process()
    process.submit(int)  # loky would not notice a crash in a new process's first call
    return process.submit(_draw, make, *arguments).result()


def dismiss() -> None:
    """End the process, if there is one."""
    _process().shutdown()


def of_recording(signals: Mapping[str, Signal]) -> Picture | None:
    """As in the report of `phonia measure`."""
    return picture_of(signals, 0)


def of_map(found: maps.Map) -> Picture:
    """As wide as the recording's picture, and with its margins."""
    from matplotlib.figure import Figure

    figure = Figure((WIDTH_INCHES, 2.6), dpi=DPI)
    axes = figure.add_axes((0.085, 0.19, 0.84, 0.77))
    maps.paint(axes, found)
    axes.set(xlabel="Time (s)", ylabel="Row of the features")
    axes.yaxis.set_label_coords(-0.065, 0.5)
    return Picture(figure, maps.HOW_TO_READ)


def _process() -> Executor:
    """Replaced if it has died. Ctrl-C reaches it too, and is the server's to answer."""
    from loky import get_reusable_executor

    process: Executor = get_reusable_executor(
        1, timeout=IDLE_S, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    return process


def _draw(make: Callable[..., Picture | None], *arguments: Any) -> dict[str, str]:
    import matplotlib

    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        picture = make(*arguments)
        assert picture is not None
        picture.figure.savefig(image, format="webp", pil_kwargs={"quality": 90, "method": 1})
    address = f"data:image/webp;base64,{base64.b64encode(image.getvalue()).decode()}"
    return {"image": address, "caption": picture.caption}
