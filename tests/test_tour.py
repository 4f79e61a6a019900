"""The notebook runs from top to bottom, and is stored without its outputs."""

from pathlib import Path

import nbclient
import nbformat

TOUR = Path(__file__).parents[1] / "examples" / "tour.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_it_is_stored_without_outputs():
    assert not any(cell.outputs for cell in code_cells(nbformat.read(TOUR, as_version=4)))


def test_it_plots_gains_by_its_feature_and_predicts(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(TOUR, as_version=4)
    checks = """
assert second.metrics["scores"]["uar"] > first.metrics["scores"]["uar"] + 0.05
assert model.predict(new)["predicted"].tolist() == pd.read_csv(new)["label"].tolist()
"""
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
