import phonia
from cohorts import write_rows


def test_it_tells_tones_apart_by_their_measures(rows, tmp_path):
    table = write_rows(tmp_path / "t.csv", rows)
    run = phonia.run("voice-measures", table, out=tmp_path / "run", overrides=["analyses=[]"])
    assert run.metrics["cases"] == len(rows)
    assert run.metrics["scores"]["auc"] > 0.95
