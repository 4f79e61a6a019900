"""The work behind the endpoints, in two threads: one has the network, and one makes explanations."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from phonia import Case, Recording
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.serving import drawing
from phonia_plugins.serving.answers import Json, answer_of
from phonia_plugins.serving.explanations import Explanation
from phonia_plugins.serving.form import Form
from phonia_plugins.serving.uploads import Submission

if TYPE_CHECKING:
    from phonia import Model


class Answerer:
    """Cases take turns at the network. Memory is then bounded, and none meets another's precision flags."""

    def __init__(self, model: Model, form: Form) -> None:
        self._model, self._form = model, form
        self._network, self._explainer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    async def predict(self, sent: Submission) -> Json:
        """The answer."""
        return await asyncio.wrap_future(self._network.submit(self._predict, sent))

    async def explain(self, sent: Submission) -> Json:
        """The answer, and its explanation."""
        return await asyncio.wrap_future(self._explainer.submit(self._explain, sent))

    def warm(self) -> None:
        """Predict a synthetic voice, so that the first request does not wait for imports and weights."""
        import soundfile

        from phonia_plugins.synthetic import Voice, synthesise

        rate, sounds = 44_100, [each for each in self._form.files if isinstance(each.modality, Audio)]
        with TemporaryDirectory() as folder:
            path = Path(folder, "voice.wav")
            soundfile.write(path, synthesise(Voice(), 3, rate, np.random.default_rng(0)).audio, rate)
            recordings = tuple(Recording(path, each.recording, each.modality.sensor) for each in sounds)
            self._network.submit(self._model.predict_case, Case("", "", recordings=recordings)).result()

    def close(self) -> None:
        """Finish the work in hand, which removes its files."""
        self._explainer.shutdown(cancel_futures=True)
        self._network.shutdown(cancel_futures=True)
        drawing.dismiss()

    def _predict(self, sent: Submission) -> Json:
        with sent.as_case() as case:
            return answer_of(self._model, self._model.predict_case(case))

    def _explain(self, sent: Submission) -> Json:
        model, explanation = self._model, Explanation()
        with sent.as_case() as case:
            predicted = self._network.submit(model.predict_case, case).result()
            answer = answer_of(model, predicted)
            if (told := answer["predicted"]) is not None:
                for each in self._network.submit(
                    explanation.ask, model, predicted.examples[0], told
                ).result():
                    explanation.draw(each, told)
                explanation.show(model, case)
        return answer | asdict(explanation)
