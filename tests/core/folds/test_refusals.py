import pytest

import phonia
from cohorts import tiny, write_rows
from phonia import InputError


def test_a_fold_that_would_never_see_a_class_is_refused(rows, tmp_path):
    table = write_rows(tmp_path / "t.csv", rows[:8])
    with pytest.raises(InputError, match="Fold 1 leaves no subject of the class"):
        phonia.run(tiny(evaluation={"folds": 2}), table, out=tmp_path / "run")


def test_earlier_folds_do_not_train_on_a_test_split_unless_told(rows, tmp_path):
    for number, row in enumerate(rows):
        row |= {"subject": f"{number // 2:03}", "split": "test" if number < 4 else ""}
    table = write_rows(tmp_path / "t.csv", rows)
    folds = write_rows(tmp_path / "folds.csv", [{"subject": n, "fold": n % 3} for n in range(18)])
    with pytest.raises(InputError, match="would train on the test split"):
        phonia.validate(tiny(evaluation={"folds": folds}), table)
    assert phonia.validate(tiny(evaluation={"folds": folds, "test": "none"}), table)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.trainable=[voice.cnov1]", "Did you mean 'voice.conv1'"),
        ("training.trainable=[fusion]", "fusion has no weights to train"),
        ("dataset.shet=1", "Did you mean 'sheet'"),
    ],
)
def test_validate_finds_what_a_run_would(tones, override, message):
    with pytest.raises(InputError, match=message):
        phonia.validate(tiny(), tones, overrides=[override])


@pytest.mark.parametrize(
    ("column", "advice"),
    [("label", "dataset.columns.label=HEADER"), ("audio", "column `audio`.*dataset.pattern")],
)
def test_a_lacking_column_comes_with_advice(rows, tmp_path, column, advice):
    table = write_rows(tmp_path / "t.csv", [{k: v for k, v in row.items() if k != column} for row in rows])
    with pytest.raises(InputError, match=advice):
        phonia.validate(tiny(), table)


def test_a_class_that_only_the_test_split_has_is_explained(rows, tmp_path):
    table = write_rows(tmp_path / "t.csv", rows)
    with pytest.raises(InputError, match="'ill' has 0 subjects, and training, without the test split"):
        phonia.validate(tiny(evaluation={"test": {"label": "ill"}}), table)


@pytest.mark.parametrize("placeholder", ["?", "--", "Unknown"])
def test_a_placeholder_is_no_subject(rows, tmp_path, placeholder):
    rows[1]["subject"] = placeholder
    with pytest.raises(InputError, match=r"row 3: subject .* names nobody"):
        phonia.validate(tiny(), write_rows(tmp_path / "t.csv", rows))
