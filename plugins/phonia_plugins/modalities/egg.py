"""The electroglottogram: the contact of the vocal folds, from two electrodes on the neck."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field

from phonia import Case, Recording, Signal, Unusable
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.modalities.contact import is_inverted, without_drift

LEAST_OVER_DRIFT = 1e-4
"""Of the recording's range. Less is rounding error, which normalising would turn into a signal."""


class Egg(Audio):
    """An electroglottogram (EGG), as a waveform of shape (1, samples).

    Drift below 25 Hz is removed without phase distortion, and more contact is up.

    Where one file holds the microphone on the left and the EGG on the right, give the audio input
    `channel: 1` and this one `channel: 2`. It then reads the audio's file, if the case has no EGG of its own.
    """

    name = "egg"
    sensor = "egg"
    version = 3
    exportable = False

    polarity: Literal["auto", "normal", "inverted"] = Field(
        "auto",
        description="`normal` if more contact is up in the files, `inverted` if it is down. "
        "`auto` takes each recording's steeper edges for the closures.",
    )

    def settle(self, cases: Sequence[Case]) -> Self:
        return super().settle([self._with_shared_files(case) for case in cases])

    def select(self, case: Case) -> Recording | None:
        return super().select(self._with_shared_files(case))

    def prepare(self, signal: Signal) -> Signal:
        assert signal.rate is not None
        recorded = signal.values[0]
        contact = without_drift(recorded, signal.rate)
        if np.abs(contact).mean() <= LEAST_OVER_DRIFT * np.ptp(recorded):
            raise Unusable("only drift in the EGG")
        if self.polarity == "inverted" or (self.polarity == "auto" and is_inverted(contact, signal.rate)):
            contact = -contact
        return super().prepare(replace(signal, values=contact[np.newaxis]))

    def _with_shared_files(self, case: Case) -> Case:
        if self.channel is None:
            return case
        shared = [
            replace(each, sensor=self.sensor) for each in case.recordings if each.sensor == Audio.sensor
        ]
        return replace(case, recordings=(*case.recordings, *shared))
