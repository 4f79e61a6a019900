import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cohorts import tiny
from parts import Centre, Gains, Hiss
from phonia import InputError, load_spec
from phonia.spec.branches import Phase
from phonia.spec.text import to_yaml

VOICE = "branches.voice"


def test_a_spec_extends_another_beside_it_and_a_recipe(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs" / "table.csv").write_text("subject,label,audio\n")
    (tmp_path / "specs" / "base.yaml").write_text(
        "extends: sprsound-fcn\ndata: table.csv\nhead: {dropout: 0.1}"
    )
    (tmp_path / "mine.yaml").write_text("extends: specs/base.yaml\ntraining: {epochs: 7}")
    spec = load_spec(tmp_path / "mine.yaml", ["training.learning_rate=1e-2"])
    assert (spec.training.epochs, spec.training.patience, spec.training.learning_rate) == (7, 10, 0.01)
    assert (spec.head.hidden, spec.head.dropout, spec.decision.name) == ((128,), 0.1, "priors")
    assert (spec.data, spec.dataset.name) == (tmp_path / "specs" / "table.csv", "table")


def test_a_new_use_replaces_its_node_whatever_the_order():
    spec = load_spec(tiny(), [f"{VOICE}.features.0.coefficients=5", f"{VOICE}.features[0].use=mfcc"])
    (feature,) = spec.branches["voice"].features
    assert (feature.name, feature.coefficients, feature.bands) == ("mfcc", 5, 32)
    assert load_spec(tiny(), [f"{VOICE}.features.0.use=log-mel"]).branches["voice"].features[0].bands == 16


def test_null_deletes_a_node_or_restores_a_default():
    two = tiny()
    two["branches"]["other"] = two["branches"]["voice"]
    spec = load_spec(two, [f"{VOICE}=null", "training.epochs=null", "seed=null"])
    assert (list(spec.branches), spec.training.epochs, spec.seed) == (["other"], 100, 0)


def test_a_resolved_spec_reads_back_unchanged(tmp_path):
    spec = load_spec("sprsound-fcn", {"healthy": "007", "training.stages": [{"epochs": 2}, {}]})
    (tmp_path / "spec.yaml").write_text(to_yaml(spec.model_dump(mode="json")))
    assert load_spec(tmp_path / "spec.yaml") == spec
    assert [(s.epochs, s.learning_rate) for s in spec.training.rounds()] == [(2, 8e-4), (60, 8e-4)]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("trainig.epochs=3", "trainig: unknown key. Did you mean 'training'?"),
        ("training.epoch=3", "training.epoch: unknown key. Did you mean 'epochs'?"),
        ("training.epochs=0", "training.epochs: should be greater than 0."),
        ("training.batch_size=many", "training.batch_size: should be a valid integer"),
        ("training.learning_rate=.nan", "training.learning_rate: should be a finite number."),
        (f"{VOICE}.encoder.use=fnc", f"{VOICE}.encoder.use: no encoder is named 'fnc'. Did you mean 'fcn'?"),
        (f"{VOICE}.encoder.chanels=[1]", f"{VOICE}.encoder.chanels: unknown key. Did you mean 'channels'?"),
        (f"{VOICE}.encoder=null", f"{VOICE}.encoder: is missing."),
        (f"{VOICE}.input.rat=1", f"{VOICE}.input.rat: unknown key. Did you mean 'rate'?"),
        (f"{VOICE}.features.0.bands=-1", f"{VOICE}.features.0.bands: should be greater than or equal to 1."),
        (f"{VOICE}.features.0.high_hz=5000", f"{VOICE}.features.0: log-mel: `high_hz` (5000) is above"),
        (f"{VOICE}.features.0.of=audi", "`of` names 'audi', which is no earlier step. Did you mean 'audio'?"),
        (f"{VOICE}.features=[mfcc, mfcc]", f"{VOICE}.features.1: mfcc: another step is already named"),
        (f"{VOICE}.features=[mfcc, {{use: log-mel, hop_ms: 10}}]", "cannot be stacked: mfcc gives frames at"),
        (f"{VOICE}.features=[]", f"{VOICE}.encoder: fcn: needs frames as its input, but gets waveform."),
        (f"{VOICE}.features.3.bands=4", "'3' is not a place in a list of 1"),
        ("branches.vioce=null", "branches.vioce: is empty, and there is no such branch to delete."),
        ("head.use=os.system", "head.use: no head is named 'os.system'."),
        ("healthy=[no]", "healthy: should be text. Put it in quotes."),
        ("metrics=[uar, uar]", "metrics: 'uar' is listed twice."),
        ("evaluation.folds=1", "evaluation.folds: should be greater than or equal to 2"),
        ("epochs", "'epochs' is not an override."),
        ("head.hidden=[1,", "'head.hidden=[1,', line 2: not valid YAML"),
    ],
)
def test_a_fault_is_named_by_its_key(override, message):
    with pytest.raises(InputError) as error:
        load_spec(tiny(), [override])
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\n  head: x", "line 2: not valid YAML"),
        ("seed: 1\nseed: 2", "duplicate key"),
        ("- a\n- b", "is not a spec"),
        ("3", "is not a spec"),
        ("", "branches: is missing"),
        ("extends: spec.yaml", "extends itself"),
        ("extends: sprsound-fnc", "Did you mean 'sprsound-fcn'?"),
        ("extends: gone.yaml", "there is no spec file"),
        ("extends: demo\ndata: gone.csv", "The data is not there"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("seed: " + "[" * 2000 + "]" * 2000, "spec.yaml"),
        ("#" * 1_000_001, "larger than the limit"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_named(tmp_path, text, message):
    (tmp_path / "spec.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        load_spec(tmp_path / "spec.yaml")
    assert message in str(error.value)


def test_nothing_in_a_spec_is_evaluated(tmp_path):
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(tiny(target="${oc.env:PATH}")))
    assert load_spec(tmp_path / "spec.yaml").target == "${oc.env:PATH}"


KEYS = ["branches", "voice", "features", "input", "encoder", "use", "0", "head", "training", "stages", "data"]
VALUES = st.recursive(
    st.none() | st.integers(-2, 3) | st.sampled_from(["fcn", "mfcc", "", "x"]) | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*KEYS, 1]), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.lists(st.sampled_from([*KEYS, "dataset", "evaluation", "folds"]), min_size=1, max_size=4), VALUES)
def test_any_override_gives_a_spec_or_a_message(path, value):
    try:
        spec = load_spec(tiny(), {".".join(path): value})
    except InputError:
        return
    assert load_spec(spec) == spec


def test_a_step_is_computed_as_often_as_what_it_depends_on(install):
    install(Centre, Gains, Hiss)

    def phases(features, augment="[]"):
        spec = load_spec(tiny(), [f"{VOICE}.features={features}", f"{VOICE}.augment={augment}"])
        return [node.phase for node in spec.branches["voice"].chain().nodes[1:]]

    chain = "[mfcc, {use: less-mean, of: mfcc}, {use: deltas, of: less-mean}, {use: gains, of: deltas}]"
    assert phases(chain) == [Phase.ONCE, Phase.PER_FOLD, Phase.PER_FOLD, Phase.PER_BATCH]
    assert phases("[mfcc]", "[spec-augment]") == [Phase.ONCE]
    assert phases("[mfcc]", "[hiss]") == [Phase.PER_BATCH]
    with pytest.raises(InputError, match="less-mean: cannot run on batches"):
        phases(chain, "[hiss]")


def test_a_components_file_options_are_relative_to_the_spec_and_its_names_stay_names(tmp_path):
    (tmp_path / "local").mkdir()
    for written, expected in (("local", str(tmp_path / "local")), ("owner/name", "owner/name")):
        encoder = f"branches: {{lungs: {{encoder: {{weights: {written}}}}}}}"
        (tmp_path / "spec.yaml").write_text(f"extends: lungs\n{encoder}\n")
        assert load_spec(tmp_path / "spec.yaml").branches["lungs"].encoder.weights == expected
