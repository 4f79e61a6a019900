import phonia
from cohorts import write_rows


def test_a_date_that_lost_its_format_is_reported(tmp_path):
    rows = [
        {"subject": "a", "label": "x", "Visit date": "45123", "dob": "1980-02-03", "update": "45123"},
        {"subject": "b", "label": "y", "Visit date": "45124.5", "dob": "29254", "update": "45124"},
        {"subject": "c", "label": "y", "Visit date": "2023", "dob": "", "update": "45125"},
    ]
    problem = dict(phonia.check(write_rows(tmp_path / "t.csv", rows)).problems)["day-numbers"]
    assert [finding.detail for finding in problem.findings] == [
        "visit date 45123 is 2023-07-16",
        "visit date 45124.5 is 2023-07-17",
        "dob 29254 is 1980-02-03",
    ]
