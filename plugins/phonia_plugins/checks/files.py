"""Recordings that cannot be used at all."""

from phonia import DataCheck, Finding, Problem, Survey

MISSING, SILENT = "missing file", "silent"


class Missing(DataCheck):
    """Files that are named but not there, and cases that name none."""

    name = "missing"

    def problems(self, survey: Survey) -> list[Problem]:
        absent = [
            Finding(r.case, r.recording, f"not in {r.recording.path.parent}")
            for r in survey.readings
            if r.fault == MISSING
        ]
        bare = [Finding(case) for case in survey.cases if not case.recordings and not case.fault]
        none_has = not any(case.recordings for case in survey.cases)
        return [
            Problem(
                "Missing files. A run that needs one refuses to start. Mend the path, blank its cell in the"
                " table, or leave the case out with `where`.",
                absent,
            ),
            Problem("Cases without a recording.", bare if survey.readings else [], harmless=True),
            Problem(
                "No case has a recording. A table names its files, with their endings, in an `audio` column,"
                " or finds them with `dataset.pattern`.",
                bare[:1] if none_has else [],
                harmless=True,  # a model may learn from the record alone
            ),
        ]


class Unreadable(DataCheck):
    """Recordings that are silent, empty or cannot be decoded, and cases that their corpus has wrong."""

    name = "unreadable"

    def problems(self, survey: Survey) -> list[Problem]:
        silent = [r for r in survey.readings if r.fault == SILENT and r.recording.sensor != "egg"]
        broken = [r for r in survey.readings if r.fault not in ("", MISSING, SILENT)]
        return [
            Problem(
                "Silent recordings. A run leaves them out.", [Finding(r.case, r.recording) for r in silent]
            ),
            Problem(
                "Recordings that cannot be read. A run leaves them out.",
                [Finding(r.case, r.recording, r.fault) for r in broken],
            ),
            Problem(
                "Cases that are known to be faulty. A run leaves them out.",
                [Finding(case, detail=case.fault) for case in survey.cases if case.fault],
            ),
        ]
