import numpy as np
import torch

from phonia import Event, Example, FeatureShape, Segmenter, Signal
from phonia.batches.items import Items


class Repeating(Segmenter):
    name = "repeating"

    def cuts(self, seconds):
        return [(0.0, 2.0), (1.5, 6.5)]


def test_events_lie_where_their_sound_does_also_where_a_recording_repeats():
    values = np.zeros((1, 20), np.float32)
    values[0, 12:17] = 1
    example, shape = Example({"lungs": {"mel": Signal(values, 10)}}), FeatureShape("frames", 1, 10)
    items = Items([example], {"lungs": shape}, Repeating(), torch.device("cpu"))
    for index in range(2):
        heard = items.batch(np.array([index])).inputs["lungs"]["mel"].values[0, 0].numpy()
        marked = np.zeros_like(heard)
        for event in items.within(index, [Event(1.2, 1.7, "wheeze")]):
            marked[round(10 * event.start) : round(10 * event.end)] = 1
        np.testing.assert_array_equal(marked, heard)
    assert marked.sum() == 12
