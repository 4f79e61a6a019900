import pytest

import phonia.testing
from phonia_accelerometer import phonia_components, synthetic_neck_study

CHECKS = phonia.testing.checks(*phonia_components(), data=synthetic_neck_study)


@pytest.mark.parametrize("check", CHECKS, ids=str)
def test_conforms(check):
    check()
