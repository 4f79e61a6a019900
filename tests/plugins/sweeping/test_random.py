import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonia
from cohorts import tiny
from phonia import InputError
from phonia_plugins.sweeping.ranges import range_of
from phonia_plugins.sweeping.variants import variants_of

GRID = {
    "training.learning_rate": "log(1e-6, 1e-2)",
    "head.dropout": "uniform(0.1, 0.5)",
    "training.epochs": "int(1, 3)",
    "head.hidden": [[], [8]],
}


def drawn(grid, count, seed=0):
    return variants_of(phonia.load_spec(tiny(seed=seed)), None, grid, count)


def test_more_draws_keep_the_earlier_ones_and_the_seed_decides_them():
    assert drawn(GRID, 20)[:5] == drawn(GRID, 5) == drawn([f"{k}={v}" for k, v in GRID.items()], 5)
    assert not set(drawn(GRID, 5)) & set(drawn(GRID, 5, seed=1))


def test_each_range_is_covered_evenly_with_values_that_a_spec_reads():
    specs = [phonia.load_spec(tiny(), variant.changes) for variant in drawn(GRID, 200)]
    rates = np.log10([spec.training.learning_rate for spec in specs])
    dropouts = [spec.head.dropout for spec in specs]
    assert np.quantile(rates, [0, 0.5, 1]) == pytest.approx([-6, -4, -2], abs=0.4)
    assert np.quantile(dropouts, [0, 0.5, 1]) == pytest.approx([0.1, 0.3, 0.5], abs=0.04)
    assert abs(np.corrcoef(rates, dropouts)[0, 1]) < 0.2
    assert {spec.training.epochs for spec in specs} == {1, 2, 3}


def test_draws_are_distinct_in_a_small_grid_and_quick_in_a_huge_one():
    small = {"seed": range(50), "training.epochs": range(10)}
    assert sorted(v.name for v in drawn(small, 500)) == sorted(v.name for v in drawn(small, None))
    assert len(drawn({f"key{n}": range(10) for n in range(30)}, 3)) == 3


@given(
    st.sampled_from(["log", "uniform"]),
    st.lists(st.floats(1e-30, 1e30), min_size=2, max_size=2, unique=True).map(sorted),
    st.floats(0, 1, exclude_max=True),
)
def test_rounding_never_leaves_the_range(kind, ends, share):
    assert ends[0] <= float(range_of("key", f"{kind}({ends[0]}, {ends[1]})")(share)) <= ends[1]


@pytest.mark.parametrize(
    ("values", "count", "message"),
    [
        ("log(0, 1)", 2, "two numbers above 0"),
        ("uniform(2, 1)", 2, "the smaller first"),
        ("uniform(0, inf)", 2, "two numbers"),
        ("uniform(1)", 2, "two numbers"),
        ("int(1, 2.5)", 2, "two whole numbers"),
        ("normal(0, 1)", 2, "or a range"),
        ("int(1, 3)", None, "needs --random"),
        ("int(1, 3)", 4, "only 3 different variants"),
        ("int(1, 3)", 0, "from 1 to 500"),
    ],
)
def test_a_bad_search_is_refused(values, count, message):
    with pytest.raises(InputError, match=message):
        drawn([f"seed={values}"], count)
