from collections import Counter

import pytest

import phonia
from phonia_plugins.checks.misspellings import misspelt


@pytest.mark.parametrize("slip", ["Dysphnia", "dysphonias", "Disphonia", "Dyshponia", "ysphonia", "Dysphoni"])
def test_a_slip_is_found_only_while_it_is_rare(slip):
    assert misspelt({"Normal": 30, "Dysphonia": 30, slip: 2}) == {slip: "Dysphonia"}
    assert not misspelt({"Dysphonia": 30, slip: 5})
    assert not misspelt({"Dysphonia": 5, slip: 2})


@pytest.mark.parametrize(
    "pair",
    [
        "grade 1/grade 2",
        "grade1/grade2",
        "stage II/stage III",
        "hyperkinetic/hypokinetic",
        "normal/abnormal",
        "symptomatic/asymptomatic",
        "abductor dystonia/adductor dystonia",
        "ADSD/ABSD",
        "covid+/covid-",
    ],
)
def test_labels_that_mean_different_things_raise_no_alarm(pair):
    one, other = pair.split("/")
    assert misspelt({one: 40, other: 1}) == misspelt({one: 1, other: 40}) == {}


@pytest.mark.parametrize("name", ["sprsound", "svd-sentences", "svd-egg", "voiced", "coswara", "icbhi"])
def test_nor_do_the_real_corpora(corpora, name):
    cases = phonia.read_corpus(corpora / name)
    for target in {target for case in cases for target in case.labels}:
        values = [(case.subject, case.labels.get(target, ())) for case in cases]
        held = {(who, label) for who, v in values for label in (v if isinstance(v, tuple) else [v])}
        assert not misspelt(Counter(label for _, label in held))
