"""The torch modules that every spectral feature shares."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from phonia import Padded
from phonia_plugins.features.framing import Framing

POWER_FLOOR = 1e-10
GPU_BLOCK = 2**26
WINDOWS = {"hamming": torch.hamming_window, "hann": torch.hann_window}


class Power(nn.Module):
    """From frames, (items, frames, span), to the two squares that add up to each bin's power.

    The result is (items, frames, bins, 2). Mel bands add the two for less than it would cost here.
    """

    span: int
    cpu_block: int
    """Samples that a CPU transforms at once, to stay in its cache. A GPU's block only bounds memory."""


class FftPower(Power):
    """The lowest `bins` of a windowed FFT."""

    window: Tensor
    cpu_block = 2**19

    def __init__(self, framing: Framing, bins: int) -> None:
        super().__init__()
        self.span, self.bins = framing.fft, bins
        taper = WINDOWS[framing.taper](framing.window, dtype=torch.float64).float()
        spare = framing.fft - framing.window
        self.register_buffer("window", nn.functional.pad(taper, (spare // 2, spare - spare // 2)), False)

    def forward(self, frames: Tensor) -> Tensor:
        return torch.view_as_real(torch.fft.rfft(frames * self.window)).square_()[..., : self.bins, :]


class Bins(nn.Module):
    """From a `Power`'s squares to a row for each bin, (items, bins, frames)."""

    def forward(self, squares: Tensor) -> Tensor:
        return (squares[..., 0] + squares[..., 1]).mT


class Spectrum(nn.Module):
    """From waveforms, (items, 1, samples), to dB, (items, rows, frames). By default a row is a bin."""

    def __init__(self, power: Power, hop: int, rows: nn.Module | None = None) -> None:
        super().__init__()
        self.power, self.hop, self.rows = power, hop, rows or Bins()

    def forward(self, batch: Padded) -> Padded:
        samples = batch.values[:, 0].float()
        if batch.lengths is not None:
            samples = self._silent_after(samples, batch.lengths)
        with torch.autocast(samples.device.type, enabled=False):
            blocks = [
                self.rows(self.power(frames)) for frames in self._blocks(samples, batch.values.shape[-1])
            ]
        lengths = None if batch.lengths is None else 1 + batch.lengths // self.hop
        return Padded(torch.cat(blocks, 2).clamp_(min=POWER_FLOOR).log10().mul_(10), lengths)

    def _silent_after(self, samples: Tensor, lengths: Tensor) -> Tensor:
        """With zeros as far past each item as its own frames reach. A full mask would cost far more."""
        reach = self.power.span - self.power.span // 2
        places = lengths[:, None] + torch.arange(reach, device=samples.device)
        return torch.cat([samples, samples.new_zeros(len(samples), reach)], 1).scatter_(1, places, 0)

    def _blocks(self, samples: Tensor, length: int) -> Iterator[Tensor]:
        """The frames of `length` samples, a few at a time."""
        span, count = self.power.span, 1 + length // self.hop
        if torch.compiler.is_exporting():  # a graph has no loop over blocks
            yield nn.functional.pad(samples, (span // 2, span - span // 2)).unfold(1, span, self.hop)
            return
        block = max(1, (self.power.cpu_block if samples.is_cpu else GPU_BLOCK) // (len(samples) * span))
        for first in range(0, count, block):
            yield self._frames(samples, first, min(first + block, count))

    def _frames(self, samples: Tensor, first: int, end: int) -> Tensor:
        """(items, end - first, span). Only a block at either end is padded, so the waveform is not copied."""
        span = self.power.span
        start = first * self.hop - span // 2
        stop = start + (end - first - 1) * self.hop + span
        stretch = samples[:, max(start, 0) : stop]
        beyond = (max(-start, 0), max(stop - samples.shape[1], 0))
        if any(beyond):
            stretch = nn.functional.pad(stretch, beyond)
        return stretch.unfold(1, span, self.hop)


def nonzero_columns(matrix: Tensor) -> slice:
    """From the first column that is not all zeros to the last."""
    used = matrix.any(0).nonzero()
    return slice(int(used[0]), int(used[-1]) + 1)


def fourier_power(framing: Framing, bins: int, trainable: bool) -> Power:
    """The FFT, which is faster, unless the kernels are to learn."""
    if not trainable:
        return FftPower(framing, bins)
    from phonia_plugins.features.kernel_modules import fourier_kernels

    return fourier_kernels(framing, bins)
