import math

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import phonia
from lung_sounds import write_lungs
from phonia import Encoded, EncodedShape, Event, Padded, Targets, Task
from phonia.predictions.events import joined
from phonia_plugins.analyses.events import paired
from phonia_plugins.heads.detector import Detector
from phonia_plugins.heads.detector_module import events_in

TASK, KINDS = Task(("ill", "normal"), "normal"), ("Crackle", "Wheeze")


def module():
    return Detector(events=KINDS).build(EncodedShape(4, 3), TASK)


def test_a_frame_is_shared_by_the_events_that_cover_it():
    events = [Event(0.05, 0.3, "wheeze"), Event(0.2, 0.3, "Crackle"), Event(0, 0.35, "Normal")]
    expected = [[0, 0, 0, 0.5], [0, 0, 0.5, 0], [0.5, 1, 0.5, 0], [0.5, 0, 0, 0.5]]
    assert module().shares(events, 4, 0.1) == pytest.approx(np.array(expected), abs=1e-6)


def test_a_case_without_events_teaches_the_frames_only_if_it_is_healthy():
    head = module()
    torch.nn.init.zeros_(head.frames.weight)
    torch.nn.init.zeros_(head.frames.bias)
    encoded = Encoded(torch.zeros(3, 4), Padded(torch.ones(3, 3, 5), torch.tensor([5, 2, 4])), 0.1)
    targets = Targets(torch.tensor([0, 1, 0]), [[], [], [Event(0, 0.2, "Wheeze")]])
    assert head.frame_loss(encoded, targets).tolist() == pytest.approx([0, math.log(4), math.log(4)])


def test_an_event_ends_where_its_probability_crosses_a_half_and_a_flicker_is_none():
    probabilities = np.array([[0.9, 0.9, 0.1, 0, 0.1, 0.1, 0, 0.9, 0], [0, 0, 0, 0.2, 0.7, 0.9, 0, 0, 0]])
    found = [(e.start, e.end, e.label, e.probability) for e in events_in(probabilities, KINDS, 0.1)]
    assert found == [pytest.approx((0, 0.2, "Crackle", 0.9)), pytest.approx((0.4, 0.6, "Wheeze", 0.9))]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_events_are_in_order_and_inside_the_frames(values):
    times = [t for e in events_in(np.array([values]), KINDS, 0.1) for t in (e.start, e.end)]
    bounded = [-1e-9, *times, 0.1 * len(values) + 1e-9]
    assert bounded == sorted(bounded)


def test_it_needs_frames_only_where_there_are_events():
    assert not Detector().settle([]).finds
    assert Detector(events=["Wheeze"]).settle(KINDS).finds == ("Wheeze",)
    with pytest.raises(ValueError, match="needs the frames"):
        Detector().settle(KINDS).build(EncodedShape(4), TASK)


def test_pieces_of_an_event_are_joined():
    pieces = [Event(1, 2, "a", 0.6), Event(0, 1, "a", 0.8), Event(1.5, 3, "b"), Event(2.5, 3, "a")]
    assert joined(pieces) == [Event(0, 2, "a", 0.8), Event(1.5, 3, "b"), Event(2.5, 3, "a")]


@pytest.mark.parametrize(
    ("marked", "found", "right"),
    [
        ([(0, 1)], [(0.5, 1)], 1),
        ([(0, 1)], [(0.51, 1)], 0),
        ([(0, 1)], [(0, 2.1)], 0),
        ([(0, 1)], [(0, 0.5), (0.5, 1)], 1),
        ([(0, 1), (0, 2)], [(0, 1.5), (0, 0.6)], 2),
        ([(0, 1)], [(2, 3)], 0),
        ([], [(0, 1)], 0),
    ],
)
def test_events_pair_by_their_overlap(marked, found, right):
    assert paired(*([Event(*span, "") for span in spans] for spans in (marked, found))) == right


@pytest.fixture(scope="module")
def lungs(tmp_path_factory):
    return write_lungs(tmp_path_factory.mktemp("lungs"), 18)


LUNGS = "branches.lungs"
CUTTING = f"{LUNGS}.augment=[random-segment]"


@pytest.mark.parametrize(
    ("override", "step"),
    [
        (f"{LUNGS}.features=[trim-silence, {{use: log-mel, of: trim-silence}}]", "trim-silence"),
        (f"{LUNGS}.features=[steady-middle, {{use: log-mel, of: steady-middle}}]", "steady-middle"),
        (CUTTING, "random-segment"),
        ("training.stages=[{augment: [random-segment]}]", "random-segment"),
    ],
)
def test_a_step_that_moves_time_is_refused_but_its_spec_still_loads(lungs, override, step):
    with pytest.raises(phonia.InputError, match=f"detector learns when events occur, but {step} moves"):
        phonia.validate("lungs", lungs, overrides=[override])
    assert phonia.load_spec("lungs", [override, "head.events=[Wheeze]"]).head.finds


@pytest.mark.parametrize(
    "overrides",
    [
        [CUTTING, "head.events=[]"],
        [CUTTING, "head=classifier"],
        [
            f"{LUNGS}.encoder=fcn",
            "training.stages=[{head: classifier, augment: [random-segment]}, {epochs: 1}]",
        ],
        [
            "branches.more={input: audio, encoder: plain, features:"
            " [trim-silence, {use: log-mel, of: trim-silence}, {use: statistics, of: log-mel}]}"
        ],
    ],
)
def test_time_may_move_where_no_event_is_learnt_from_the_frames(lungs, overrides):
    phonia.validate("lungs", lungs, overrides=overrides)


@pytest.mark.parametrize("events", ["null", "[Wheeze]"])
def test_time_may_move_in_data_without_events(lungs, events):
    pd.read_csv(lungs).drop(columns="events").to_csv(plain := lungs.with_name("plain.csv"), index=False)
    phonia.validate("lungs", plain, overrides=[CUTTING, f"head.events={events}"])
