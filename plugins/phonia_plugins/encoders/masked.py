"""Layers that ignore padding. Images are (items, channels, rows, time), and `signal` is (items, time)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def within(lengths: Tensor, time: int) -> Tensor:
    """(items, time), true where there is signal."""
    return torch.arange(time, device=lengths.device) < lengths[:, None]


def max_over_time(frames: Tensor, lengths: Tensor | None) -> Tensor:
    """(items, channels, time) to (items, channels)."""
    if lengths is not None:
        frames = frames.where(within(lengths, frames.shape[-1])[:, None], -torch.inf)
    return frames.max(-1).values


def mean_over_time(frames: Tensor, lengths: Tensor | None) -> Tensor:
    """(items, channels, time) to (items, channels)."""
    if lengths is None:
        return frames.mean(-1)
    return frames.where(within(lengths, frames.shape[-1])[:, None], 0).sum(-1) / lengths[:, None]


class MaskedGroupNorm(nn.GroupNorm):
    """Normalises each item by its own moments, without its padding, which must be finite.

    One group makes it layer normalisation, and a group for each channel instance normalisation.
    """

    def forward(self, image: Tensor, signal: Tensor | None = None) -> Tensor:
        items, channels, rows, time = image.shape
        signal = image.new_ones(items, time, dtype=torch.bool) if signal is None else signal
        mask, lengths = signal[:, None, None], signal.sum(1)
        exact = image.to(self.weight.dtype)

        def mean(values: Tensor) -> Tensor:
            sums = (values.sum(2, keepdim=True) * mask).sum(3).view(items, self.num_groups, -1)
            means = sums.mean(2, keepdim=True) / (rows * lengths[:, None, None])
            return means.expand_as(sums).reshape(items, channels, 1, 1)

        centred = exact - mean(exact)
        scale = self.weight[:, None, None] * (mean(centred.square()) + self.eps).rsqrt()
        return torch.addcmul(self.bias[:, None, None], centred, scale).to(image.dtype)


class MaskedBatchNorm(nn.BatchNorm2d):
    """Batch normalisation whose statistics and gradients leave out the padding.

    The padding must be finite, and so is the result's. Later layers must ignore it.
    """

    momentum: float

    def __init__(self, channels: int) -> None:
        super().__init__(channels)

    def forward(self, image: Tensor, signal: Tensor | None = None) -> Tensor:
        items, _, rows, time = image.shape
        # One value has no variance, so it is normalised as in prediction.
        if not self.training or items * rows * time == 1:
            return functional.batch_norm(
                image, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps
            )
        if signal is None:
            return super().forward(image)
        mask = signal[:, None, None].to(image.dtype)
        count = signal.sum() * rows
        image = image * mask  # on the way back, this also stops any gradient from reaching the padding
        with torch.no_grad():
            # Moments with the zeros counted in, from torch's own kernel, and then without them.
            mean, variance = torch.batch_norm_update_stats(image, self.running_mean, self.running_var, 0.0)
            dilution = items * rows * time / count.to(mean.dtype)
            variance = (dilution * (variance - mean.square() * (dilution - 1))).clamp(min=0)
            mean = mean * dilution
            self._track(mean, variance, count)
        normalised: Tensor = _Normalise.apply(  # type: ignore[no-untyped-call]
            image, self.weight, self.bias, mean, variance, count, self.eps
        )
        return normalised

    def _track(self, mean: Tensor, variance: Tensor, count: Tensor) -> None:
        share = (count > 1).to(mean.dtype) * self.momentum  # one value says nothing of the variance
        self.get_buffer("num_batches_tracked").add_(1)
        self.get_buffer("running_mean").lerp_(mean, share)
        self.get_buffer("running_var").lerp_(variance * count / (count - 1).clamp(min=1), share)


class _Normalise(torch.autograd.Function):
    """Normalise by the moments of `count` of the image's positions; the gradient allows for how they move."""

    @staticmethod
    def forward(
        ctx: Any,
        image: Tensor,
        weight: Tensor,
        bias: Tensor,
        mean: Tensor,
        variance: Tensor,
        count: Tensor,
        eps: float,
    ) -> Tensor:
        ctx.save_for_backward(image, weight, mean, (variance + eps).rsqrt(), count)
        ctx.eps = eps
        return functional.batch_norm(image, mean, variance, weight, bias, eps=eps)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        image, weight, mean, inverse_std, count = ctx.saved_tensors
        _, of_weight, of_bias = torch.ops.aten.native_batch_norm_backward(
            gradient, image, weight, None, None, mean, inverse_std, True, ctx.eps, [False, True, True]
        )
        # weight / std * (gradient - (of_bias + of_weight * (image - mean) / std) / count). The part from the
        # moments is a scale and a shift for each channel, which `batch_norm` applies in one pass.
        scale = weight * inverse_std
        slope, shift = -scale * of_weight * inverse_std / count, -scale * of_bias / count
        of_image = functional.batch_norm(
            image, mean, torch.ones_like(mean) - ctx.eps, slope, shift, eps=ctx.eps
        )
        of_image.addcmul_(gradient, scale.to(gradient.dtype)[:, None, None])
        return of_image, of_weight, of_bias, None, None, None, None
