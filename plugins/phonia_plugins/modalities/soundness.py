"""When samples must not be given a diagnosis. An exported model holds the same rules."""

from typing import Any

from phonia import array_namespace

SILENT_DEVIATION = 1.5 / 2**15  # dither of two 16-bit steps either way stays under it: -87 dBFS
_LARGEST_SAMPLE = 2.0**32  # some programs write integers into a float file unscaled


def damage(samples: Any) -> dict[str, Any]:
    """Reasons, each with whether it holds."""
    xp = array_namespace(samples)
    return {
        "samples that are not finite": ~xp.all(xp.isfinite(samples)),
        "corrupt": xp.maximum(xp.max(samples), -xp.min(samples)) > _LARGEST_SAMPLE,
    }


def is_silent(samples: Any, step: float = 0) -> Any:
    """`step` is the format's smallest, if it is coarser than 16 bits."""
    xp = array_namespace(samples)
    deviation = xp.std(samples - samples[..., :1])  # without an offset, float32 is exact enough
    return (xp.max(samples) - xp.min(samples) <= 2 * step) | (deviation <= SILENT_DEVIATION)
