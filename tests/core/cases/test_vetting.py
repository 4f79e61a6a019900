from pathlib import Path

import numpy as np
import pytest

from phonia import Case, InputError, Recording
from phonia.cases.vetting import vetted


def test_what_can_mean_only_one_thing_is_mended():
    labels = {"grade": 2.0, "code": np.int64(7), "several": ["a", 1], "blank": np.nan, "unknown": None}
    given = Case(1, np.int64(2), labels, [Recording("a.hea", companions=["a.dat"])], {"age": np.int64(52)})
    (case,) = vetted(iter([given]), "mine")
    recording = Recording(Path("a.hea"), companions=(Path("a.dat"),))
    assert case == Case(
        "1", "2", {"grade": "2", "code": "7", "several": ("a", "1")}, (recording,), {"age": 52}
    )
    assert type(case.record["age"]) is float


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (None, "a list of Case, not None"),
        ([{"id": "a"}], "a list of Case, not {'id': 'a'}"),
        ([Case("a", None)], "`subject` must be text, not None"),
        ([Case("a", np.nan)], "`subject` must be text, not nan"),
        ([Case("a", "a", "polyp")], "`labels` must be a mapping"),
        ([Case("a", "a", record={"drugs": ["x"]})], "the record's 'drugs' must be text or a number"),
        ([Case("a", "a", recordings=("a.wav",))], "a tuple of Recording, not 'a.wav'"),
    ],
)
def test_the_rest_is_refused(cases, message):
    with pytest.raises(InputError, match=f"The dataset 'mine' is at fault: .*{message}"):
        vetted(cases, "mine")
