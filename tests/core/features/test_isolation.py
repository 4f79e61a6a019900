import os
import re

import numpy as np

from cohorts import write_tone
from phonia import (
    Case,
    FeatureExtractor,
    FeatureShape,
    Pipeline,
    Recording,
    Signal,
    Unusable,
    compute_features,
)
from phonia.execution.local import cores


def test_a_call_that_hangs_crashes_or_refuses_costs_only_its_own_case(tmp_path):
    class Moody(FeatureExtractor):
        name = "moody"

        def output_shape(self, source):
            return FeatureShape("vector", 1)

        def time_limit(self, source):
            # Short only for the call that hangs, since a busy machine starts a worker slowly.
            return 1 if source.values.size < 0.15 * source.rate else 60

        def extract(self, source):
            tenths = round(10 * source.values.size / source.rate)
            if tenths == 1:
                re.match(r"(a+)+$", "a" * 99 + "b")  # never lets go of the GIL
            if tenths == 2:
                os._exit(3)
            if tenths == 3:
                raise Unusable("odd")
            return Signal(np.array([os.getpid()], np.float32), names=("pid",), notes={"pid": "a number"})

    files = [write_tone(tmp_path / f"{n}.wav", 400, n / 10, n) for n in range(1, 12)]
    cases = [Case(file.stem, "s", recordings=(Recording(file),)) for file in files]
    for _ in ("computed", "cached"):
        found = compute_features(cases, {"a": Pipeline(input="audio", features=Moody())})
        assert [each.reason for each in found[:3]] == ["moody took over 1 s", "moody crashed", "odd"]
        signals = [each.signals["a"]["moody"] for each in found[3:]]
        assert all(signal.notes == {"pid": "a number"} for signal in signals)
        workers = {int(signal.values[0]) for signal in signals}
        assert os.getpid() not in workers
        assert len(workers) <= cores() + 1
