import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonia import Signal
from phonia.batches.segments import cut, piece
from phonia_plugins.segmenters.cuts import FixedCuts, RandomCuts


def pieces(segmenter, frames, rate=10):
    signals = {"a": {"x": Signal(np.arange(frames)[None], rate)}, "b": {"x": Signal(np.ones(2))}}
    return [piece(signals["a"]["x"], spans["a"])[0].tolist() for spans in cut(signals, segmenter)]


def test_fixed_segments_end_with_the_recording_or_repeat_it():
    assert pieces(FixedCuts(seconds=0.3), 7) == [[0, 1, 2], [3, 4, 5], [4, 5, 6]]
    assert pieces(FixedCuts(seconds=0.3), 2) == [[0, 1]]
    assert pieces(FixedCuts(seconds=0.4, repeat_to=0.8), 5) == [[0, 1, 2, 3], [4, 0, 1, 2]]


@given(frames=st.integers(1, 400), length=st.integers(2, 15), overlap=st.sampled_from([0, 0.5]))
def test_fixed_segments_are_alike_and_cover_every_frame(frames, length, overlap):
    found = pieces(FixedCuts(seconds=length / 10, overlap=overlap), frames)
    assert {len(piece) for piece in found} == {min(length, frames)}
    assert {frame for piece in found for frame in piece} >= set(range(frames - 1))


def test_random_segments_are_the_thesis_five_of_two_thirds():
    cuts = RandomCuts().cuts(3)
    assert len(set(cuts)) == 5
    assert all(0 <= start <= 1 and end - start == pytest.approx(2) for start, end in cuts)
