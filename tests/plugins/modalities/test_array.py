import io
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonia
from cohorts import probabilities, tiny, write_rows
from phonia import Case, InputError, Recording, Unusable
from phonia.testing import checks
from phonia_plugins.modalities.array import Array

STEPS = np.arange(1, 13).reshape(4, 3)
ALONE = {"notes": {"input": "array", "encoder": "plain"}}


def saved(values, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(values), **options)
    return file.getvalue()


def declaring(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue() + bytes(12)


@pytest.fixture
def read(tmp_path):
    def read(content, start=None, end=None, **options):
        (tmp_path / "a.npy").write_bytes(content)
        return Array(**options).prepare(Array.load(Recording(tmp_path / "a.npy", start=start, end=end)))

    return read


@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f8", "g", "i1", ">i8", "<u2"])
@pytest.mark.parametrize("order", "CF")
def test_any_real_type_and_order_gives_the_same_frames(read, dtype, order):
    signal = read(saved(STEPS.astype(dtype, order=order)), sequence=True, width=3)
    assert signal.values.dtype == np.float32
    assert signal.values.tolist() == STEPS.T.tolist()


@pytest.mark.parametrize("shape", [(3,), (1, 3), (3, 1), (1, 3, 1, 1)])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_vector_may_have_axes_of_one(read, shape, version):
    assert read(saved(np.reshape([1, 2, 3], shape), version=version), width=3).values.tolist() == [1, 2, 3]


def test_a_batch_of_one_sequence_and_a_lone_step(read):
    assert read(saved(np.asfortranarray(STEPS[None])), sequence=True).values.tolist() == STEPS.T.tolist()
    assert read(saved([1, 2, 3]), sequence=True).values.shape == (3, 1)


def test_a_stretch_cuts_only_a_sequence_with_a_rate(read):
    assert read(saved(STEPS), 0.5, 1.5, sequence=True, rate=2).values.tolist() == STEPS[1:3].T.tolist()
    assert read(saved(STEPS), 0.5, 1.5, sequence=True).values.shape == (3, 4)
    with pytest.raises(Unusable, match="ends at 2 s"):
        read(saved(STEPS), 1, 4, sequence=True, rate=2)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (saved([1, 2]), "width of 2, not 3"),
        (saved(STEPS), "sequence of 4 steps"),
        (saved(np.ones((2, 2, 3))), r"shape \(2, 2, 3\)"),
        (saved([1, np.nan, 3]), "NaN"),
        (saved([1, -np.inf, 3]), "infinite"),
        (saved([1, -1e300, 3]), "beyond the limit"),
        (saved([0, 1e-300, -0.0]), "all zeros"),
        (saved(np.ones((0, 3))), "empty"),
        (b"", "empty"),
        (saved([{}, 2, 3]), "never unpickled"),
        (pickle.dumps([1, 2, 3]), "not a .npy file"),
        (saved([1j, 2, 3]), "complex128 values"),
        (saved(["a", "b", "c"]), "not real numbers"),
        (saved([1, 2, 3])[:-1], "truncated"),
        (saved([1, 2, 3])[:30], "damaged header"),
        (saved([1, 2, 3]) * 2, "more than the one array"),
        (declaring((10**15, 10**15)), "more than the limit"),
        (declaring((10**7,)), "truncated"),
        (declaring((-1, -3)), "damaged header"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "damaged header"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_gets_its_reason(read, content, reason):
    with pytest.raises(Unusable, match=reason):
        read(content, width=3)


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 150), st.binary(min_size=1, max_size=3))
def test_damage_anywhere_is_a_reason_or_finite_numbers(read, place, damage):
    whole = saved(STEPS.astype("f4"))
    try:
        signal = read(whole[:place] + damage + whole[place + len(damage) :], sequence=True)
    except Unusable:
        return
    assert np.isfinite(signal.values).all()


def settled(folder, shapes, **options):
    cases = []
    for number, shape in enumerate(shapes):
        np.save(path := folder / f"{number}.npy", np.ones(shape))
        cases.append(Case(path.stem, path.stem, recordings=(Recording(path, sensor="array"),)))
    return Array(**options).settle(cases)


def test_the_width_is_what_most_files_have(tmp_path):
    assert settled(tmp_path, [(9,), (5,), (1, 5), (5, 1), (0,)]).width == 5
    assert settled(tmp_path, [(2, 5), (7, 5), (5, 7)], sequence=True).width == 5


@pytest.mark.parametrize(
    ("shapes", "sequence", "message"),
    [
        ([(2, 5), (7, 5)], False, "Set `sequence: true`"),
        ([(5, 2), (5, 7), (5, 9)], True, "no usual width"),
        ([(20_000,)], False, "over the limit of 16,384"),
        ([(0,)], False, r"no array can be read\. .*0\.npy: empty"),
    ],
)
def test_data_without_a_width_is_refused(tmp_path, shapes, sequence, message):
    with pytest.raises(InputError, match=message):
        settled(tmp_path, shapes, sequence=sequence)


SEQUENCES = checks(Array(sequence=True, rate=25), data=lambda folder: np.save(folder / "a.npy", STEPS))


@pytest.mark.parametrize("check", SEQUENCES, ids=str)
def test_a_sequence_conforms(check):
    check()


def with_arrays(rows, folder, steps=lambda number: ()):
    """Synthetic embeddings whose first value, on a small scale beside a large offset, gives the class."""
    (folder / "npy").mkdir()
    for number, row in enumerate(rows):
        values = np.random.default_rng(number).normal(size=(*steps(number), 6))
        values[..., 0] = 500 + 0.01 * (values[..., 0] + 10 * (row["label"] == "ill"))
        row["array"] = f"npy/{number}.npy"
        np.save(folder / row["array"], values)
    return rows


def test_vectors_alone_from_check_to_predict(rows, tmp_path):
    rows = [{k: v for k, v in row.items() if k != "audio"} for row in with_arrays(rows, tmp_path)]
    np.save(tmp_path / "npy/4.npy", np.ones(7))
    np.save(tmp_path / "npy/6.npy", np.full(6, np.nan))
    np.save(tmp_path / "npy/8.npy", np.load(tmp_path / "npy/0.npy").astype(">f4")[None])
    table = write_rows(tmp_path / "t.csv", rows)
    found = {name: [f.case.id for f in each.findings] for name, each in phonia.check(table).problems}
    assert found == {"duplicates": ["0", "8"], "unreadable": ["6"], "widths": ["4"]}

    run = phonia.run({"branches": ALONE, "head": "logistic"}, table, out=tmp_path / "run")
    made = pd.read_csv(run.folder / "predictions.csv", dtype={"case": str}).set_index("case")
    assert made["reason"].dropna().to_dict() == {
        "4": "has a width of 7, not 6",
        "6": "holds NaN or infinite values",
    }
    assert (made["predicted"] == made["label"]).sum() == len(rows) - 2
    assert made.loc["0", "fold"] == made.loc["8", "fold"]
    assert run.spec["branches"]["notes"]["input"][0]["width"] == 6
    assert "could not" not in " ".join(run.metrics["notes"])

    model = phonia.load(run.folder / "model")
    by_table = model.predict(table).set_index("case")
    for inputs in (tmp_path / "npy", [tmp_path / "npy/2.npy", tmp_path / "npy/4.npy"]):
        loose = model.predict(inputs).set_index("case")
        np.testing.assert_allclose(probabilities(loose), probabilities(by_table.loc[loose.index]), atol=1e-5)
        assert loose.loc["4", "reason"] == "has a width of 7, not 6"


def test_sequences_beside_audio_and_absent_for_some(rows, tmp_path):
    rows = with_arrays(rows, tmp_path, lambda number: (1 + number % 9,))
    shutil.copy(tmp_path / "npy/1.npy", tmp_path / "npy/9.npy")
    rows[2]["array"] = rows[3]["audio"] = ""
    table = write_rows(tmp_path / "t.csv", rows)
    assert [name for name, _ in phonia.check(table).problems] == ["duplicates"]
    spec = tiny()
    spec["branches"]["video"] = {"input": {"use": "array", "sequence": True}, "encoder": "cnn-1d"}
    run = phonia.run(spec, table, out=tmp_path / "run", overrides=["training.epochs=1"])
    made = pd.read_csv(run.folder / "predictions.csv")
    assert made["predicted"].notna().all()
    assert made["fold"][1] == made["fold"][9]
    assert phonia.load(run.folder / "model").predict(table)["predicted"].notna().all()
