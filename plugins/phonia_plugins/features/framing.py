"""How spectral features cut a waveform into frames. Equal options give frames that line up."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from phonia import FeatureShape, TorchFeature

LONGEST_FFT = 2**16
LONGEST_TRAINABLE_FFT = 2**12
"""Its kernels have 17 million weights."""

Window = Literal["hamming", "hann"]
Trainable = Annotated[bool, Field(description="Whether the kernels learn with the network.")]


class Framing(NamedTuple):
    """The options at one sample rate. Sizes are in samples."""

    rate: float
    hop: int
    window: int
    taper: Window
    fft: int


class FramedFeature(TorchFeature):
    """A feature in dB, with a frame centred on each multiple of a hop."""

    unit = "dB"

    hop_ms: float = Field(15, ge=1, le=10_000, description="Milliseconds from one frame to the next.")

    def rate_and_hop(self, source: FeatureShape) -> tuple[float, int]:
        """The source's rate, and the hop in its samples. Raises `ValueError` where they cannot work."""
        source.require("waveform")
        if source.channels != 1:
            raise ValueError(f"needs a waveform of one channel, but gets {source.channels}")
        if (rate := source.rate) is None:
            raise ValueError("needs one sample rate for all recordings. Set the input's `rate`")
        if (hop := round(self.hop_ms * rate / 1000)) < 1:
            raise ValueError(f"`hop_ms` must span a sample at {rate:g} Hz")
        return rate, hop

    def frames_of(self, rows: int, source: FeatureShape) -> FeatureShape:
        """The shape of a result with so many rows."""
        rate, hop = self.rate_and_hop(source)
        return FeatureShape("frames", rows, rate / hop)


class FourierFeature(FramedFeature):
    """The options of a short-time Fourier transform."""

    window_ms: float = Field(40, gt=0, description="Length of a frame, in milliseconds.")
    window: Window = Field("hamming", description="Shape of the (periodic) window.")
    fft: int | None = Field(
        None, ge=2, description="Points of the DFT; by default the first power of two that holds the window."
    )

    def framing(self, source: FeatureShape) -> Framing:
        """Apply the options to a source. Raises `ValueError` where they cannot work."""
        rate, hop = self.rate_and_hop(source)
        longest = LONGEST_TRAINABLE_FFT if self.nature == "trainable" else LONGEST_FFT
        if max(self.window_ms * rate / 1000, self.fft or 0) > longest:
            raise ValueError(f"`window_ms` and `fft` may span at most {longest} samples")
        if (window := round(self.window_ms * rate / 1000)) < 2:
            raise ValueError(f"`window_ms` must span two samples at {rate:g} Hz")
        fft = self.fft or 1 << (window - 1).bit_length()
        if window > fft:
            raise ValueError(f"the window has {window} samples at {rate:g} Hz, more than `fft` ({fft})")
        return Framing(rate, hop, window, self.window, fft)


def require_frames(source: FeatureShape) -> None:
    """For a feature of another feature, which gets the input if `of` is forgotten."""
    if source.form != "frames":
        raise ValueError(f"needs frames, but gets {source.form}. Name a feature in `of`, as in `of: log-mel`")


def top_hz(high_hz: float | None, rate: float, low_hz: float = 0) -> float:
    """The option `high_hz` at a sample rate. Raises `ValueError` where it cannot work."""
    top = high_hz or rate / 2
    if top > rate / 2:
        raise ValueError(f"`high_hz` ({top:g}) is above half the sample rate ({rate / 2:g} Hz)")
    if low_hz >= top:
        raise ValueError(f"`low_hz` ({low_hz:g}) must be below the top edge ({top:g} Hz)")
    return top
