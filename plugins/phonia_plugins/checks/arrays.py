"""Embeddings that one model cannot read together."""

from collections import Counter, defaultdict

from phonia import DataCheck, Finding, Problem, Reading, Survey
from phonia_plugins.modalities.array import Array, are_sequences


class Widths(DataCheck):
    """Arrays of another width than most of their name, and sequences among vectors."""

    name = "widths"

    def problems(self, survey: Survey) -> list[Problem]:
        by_name: dict[str, dict[Reading, tuple[int, int]]] = defaultdict(dict)
        for reading in survey.readings:
            if reading.recording.sensor == Array.sensor and "width" in reading.facts:
                shape = int(reading.facts["steps"]), int(reading.facts["width"])
                by_name[reading.recording.name][reading] = shape
        found = []
        for shapes in by_name.values():
            describe = _as_sequence if are_sequences(list(shapes.values())) else _as_vector
            forms = {reading: describe(*shape) for reading, shape in shapes.items()}
            ((usual, _),) = Counter(forms.values()).most_common(1)
            found += [
                Finding(reading.case, reading.recording, f"{form}, where most have {usual}")
                for reading, form in forms.items()
                if form != usual
            ]
        return [Problem("Arrays of an unusual shape. A run reads only one width.", found)]


def _as_sequence(steps: int, width: int) -> str:
    return f"a width of {width:,}"


def _as_vector(steps: int, width: int) -> str:
    return f"{steps:,} steps" if min(steps, width) > 1 else f"a width of {steps * width:,}"
