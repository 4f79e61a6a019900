"""The torch module behind the pretrained features."""

from functools import lru_cache
from itertools import pairwise
from threading import Lock

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from phonia import InputError, Padded
from phonia_plugins.pretrained.architectures import RATE
from phonia_plugins.pretrained.checkpoint import Checkpoint

WINDOW = 30 * RATE
"""Whisper has no positions beyond this, and attention's cost grows with its square."""
SHORTEST = 400
"""Samples in one frame."""

_loading = Lock()


class HiddenStates(nn.Module):
    """From waveforms to some layers' frames, stacked. It holds nothing above the highest of them."""

    def __init__(self, checkpoint: Checkpoint, layers: tuple[int, ...]) -> None:
        super().__init__()
        self.layers, self.hop = layers, checkpoint.architecture.outline.hop
        self.width = checkpoint.architecture.outline.width * len(layers)
        depth = max(layers)
        # Copied, so that the file is neither held open nor read again.
        weights = {ours: values.to(torch.float32, copy=True) for _, ours, values in checkpoint.tensors(depth)}
        try:
            with torch.device("meta"):  # first weights would only be thrown away
                for name, module in checkpoint.architecture.modules(depth).items():
                    self.add_module(name, module)
            self.load_state_dict(weights, assign=True)
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"'{checkpoint.model}' lacks weights that fit its config.json up to layer {depth}."
                " A saved phonia model keeps only the layers that it uses."
            ) from error

    def freeze(self) -> "HiddenStates":
        """Turn the weights into constants, which no stage can train and no `state_dict` holds."""
        for module in self.modules():
            for name, values in [
                *module.named_parameters(recurse=False),
                *module.named_buffers(recurse=False),
            ]:
                delattr(module, name)
                module.register_buffer(name, values.detach(), persistent=False)
        return self

    def forward(self, batch: Padded) -> Padded:
        if batch.lengths is None:
            return Padded(self._in_windows(batch.values[:, 0]).mT)
        # One at a time: the scaling, the convolutions and attention would each need a mask of their own.
        items = [self._in_windows(item)[0] for item in batch.items()]
        lengths = batch.lengths.new_tensor([len(item) for item in items])
        return Padded(pad_sequence(items, batch_first=True).mT, lengths)

    def _in_windows(self, samples: Tensor) -> Tensor:
        """Windows of about one length, so that the last is no scrap without context."""
        samples = functional.pad(samples, (0, max(SHORTEST - samples.shape[1], 0)))
        length = samples.shape[1]
        count = (length + WINDOW - 1) // WINDOW
        hops = (length * torch.arange(count + 1) + count * self.hop - 1) // (count * self.hop)
        edges = (hops * self.hop).clamp(max=length)
        if torch.compiler.is_exporting():
            return self._in_graph_loop(samples, edges)
        return torch.cat([self._states(samples[:, a:b]) for a, b in pairwise(edges.tolist())], 1)

    def _in_graph_loop(self, samples: Tensor, edges: Tensor) -> Tensor:
        """The same loop as an operator, since a traced one would always take as many turns."""

        def turn(number: Tensor, done: Tensor, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            start, end = edges.index_select(0, torch.stack([number, number + 1])).unbind()
            length = (end - start).item()
            torch._check(length >= SHORTEST)  # type: ignore[no-untyped-call]
            states = self._states(samples.index_select(1, start + torch.arange(length)))
            places = done + torch.arange(states.shape[1])
            return number + 1, done + states.shape[1], frames.index_copy(1, places, states)

        room = samples.new_zeros(1, samples.shape[1] // self.hop + 1, self.width)
        first = (torch.tensor(0), torch.tensor(0), room)
        _, done, frames = torch.while_loop(  # type: ignore[no-untyped-call]
            lambda number, *_: number < edges.shape[0] - 1, turn, first
        )
        return torch.narrow(frames, 1, 0, done.item())

    def _states(self, values: Tensor) -> Tensor:
        wanted = {}
        for number, module in enumerate(self.children()):
            values = module(values)
            # A closing `norm` belongs to the last layer, as in transformers.
            if (layer := min(number, max(self.layers))) in self.layers:
                wanted[layer] = values
        return torch.cat([wanted[layer] for layer in self.layers], 2)


def embed(
    checkpoint: Checkpoint, layers: tuple[int, ...], samples: NDArray[np.float32], device: str, bf16: bool
) -> NDArray[np.float32]:
    """One recording's frames. It is always alone, so that bf16 rounds it in the same way each time."""
    with _loading:
        module = _frozen(checkpoint, layers, device, bf16)
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        frames: Padded = module(Padded(torch.tensor(samples[None], device=device)))
    return frames.values[0].cpu().numpy()


@lru_cache(maxsize=8)
def _frozen(checkpoint: Checkpoint, layers: tuple[int, ...], device: str, bf16: bool) -> nn.Module:
    network = HiddenStates(checkpoint, layers).freeze().to(device)
    for module in network.modules():
        if bf16 and isinstance(module, nn.Linear | nn.Conv1d):
            module.bfloat16()  # or autocast would convert the weights at each call
    return network
