"""Run the features on the takes, and collect their numbers and reasons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from phonia import Case, Example, Pipeline, compute_features
from phonia_plugins.features.voice.measures import FAMILIES
from phonia_plugins.measuring.plan import Plan, as_recorded, names_in, pipeline, plan_for
from phonia_plugins.measuring.takes import Take
from phonia_plugins.modalities.decoding import CHOOSE_A_CHANNEL

WAVEFORMS_AT_ONCE = 256
_OF_THE_WHOLE = (*FAMILIES["phonation"], *FAMILIES["snr"])


@dataclass
class Readings:
    """One take's measures."""

    values: dict[str, float] = field(default_factory=dict)
    lacking: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The measures that each reason accounts for."""
    faults: list[str] = field(default_factory=list)
    """Why a whole recording has none."""

    @property
    def reason(self) -> str:
        """Why measures are empty."""
        return "; ".join(
            [*self.faults, *(f"{why} ({', '.join(each)})" for why, each in self.lacking.items())]
        )

    def forget(self, names: Sequence[str]) -> None:
        """Empty these measures, with no reason."""
        self.values |= dict.fromkeys(names, float("nan"))
        kept = {why: [name for name in each if name not in names] for why, each in self.lacking.items()}
        self.lacking = defaultdict(list, {why: each for why, each in kept.items() if each})

    def add(self, example: Example, branch: str, names: Sequence[str], prefix: str = "") -> None:
        """Take the named measures from one pipeline's result."""
        if branch not in example.signals:
            self.faults.append(prefix + _worded(example.faults.get(branch) or example.reason))
            return
        (signal,) = example.signals[branch].values()
        # Through text, so that float32's 120.1 does not become 120.099998.
        values = dict(zip(signal.names, map(float, map(str, signal.values)), strict=True))
        for name in names:
            self.values[name] = values[name]
            if values[name] != values[name]:
                self.lacking[signal.notes.get(name, "undefined")].append(name)


def _worded(reason: str) -> str:
    """The inputs' advice is for a spec."""
    return reason.replace(CHOOSE_A_CHANNEL, "set --audio-channel or --egg-channel (1 is the left)")


def read(takes: Sequence[Take], plan: Plan) -> list[Readings]:
    """Each take's duration and measures."""
    examples = compute_features([take.case() for take in takes], plan.pipelines, traces=True)
    return [readings_of(take, example, plan) for take, example in zip(takes, examples, strict=True)]


def readings_of(take: Take, example: Example, plan: Plan) -> Readings:
    """From what the plan's pipelines made of the take."""
    found = Readings()
    if example.traces:
        found.values["duration_s"] = round(example.traces[0].facts["duration_s"], 6)
    if take.fault:
        found.faults.append(take.fault)
        return found
    for sensor, names in plan.columns.items():
        if sensor in take.recordings:
            found.add(example, sensor, names, "EGG: " if sensor == "egg" else "")
        else:
            found.faults.append("no EGG" if sensor == "egg" else "no audio")
    return found


def add_avqi(
    readings: Sequence[Readings], takes: Sequence[Take], whole: Sequence[Take], speech: str, vowel: str
) -> Sequence[str]:
    """Give each vowel's row its case's AVQI, from the `whole` recordings. Returns the columns."""
    inputs = [as_recorded("audio", recording=role, alias=role) for role in ("speech", "vowel")]
    avqi = Pipeline.model_validate({"input": inputs, "features": {"use": "avqi"}})
    usable = {
        (t.visit, t.name): t.recordings["audio"] for t in whole if "audio" in t.recordings and not t.fault
    }
    rows = [index for index, take in enumerate(takes) if take.name == vowel]
    cases = []
    for visit in (takes[row].visit for row in rows):
        roles = {"speech": speech, "vowel": vowel}
        pair = tuple(
            replace(usable[visit, n], name=role) for role, n in roles.items() if (visit, n) in usable
        )
        lacking = " or ".join(name for name in roles.values() if (visit, name) not in usable)
        cases.append(Case("", "", recordings=pair, fault=lacking and f"no {lacking}"))
    for row, example in zip(rows, compute_features(cases, {"avqi": avqi}), strict=True):
        readings[row].add(example, "avqi", names_in(avqi), "AVQI: ")
    return names_in(avqi)


def read_middles(takes: Sequence[Take], plan: Plan) -> tuple[list[Take], list[Readings]]:
    """The steady middles and their readings. What a cut would falsify is read from the whole takes."""
    cut = list(_middles(takes, plan))
    readings = read(cut, plan)
    if names := [name for name in plan.columns.get("audio", ()) if name in _OF_THE_WHOLE]:
        rows = [row for row, found in enumerate(readings) if names[0] in found.values]
        uncut = plan_for(names, plan.pitch, {"audio"}).pipelines
        for row, example in zip(rows, compute_features([takes[r].case() for r in rows], uncut), strict=True):
            readings[row].forget(names)
            readings[row].add(example, "audio", names)
    return cut, readings


def _middles(takes: Sequence[Take], plan: Plan) -> Iterator[Take]:
    """Each take cut to its vowel's steady middle. The sound decides it for the EGG too."""
    steady = {"middle": pipeline("audio", {"use": "steady-middle", **plan.pitch})}
    for first in range(0, len(takes), WAVEFORMS_AT_ONCE):
        some = takes[first : first + WAVEFORMS_AT_ONCE]
        sounds = [
            take if take.fault else replace(take, recordings={"audio": replace(take.first, sensor="audio")})
            for take in some
        ]
        for take, example in zip(some, compute_features([t.case() for t in sounds], steady), strict=True):
            if example.signals:
                notes = example.signals["middle"]["steady-middle"].notes
                yield take.between(float(notes["start_s"]), float(notes["end_s"]))
            else:
                yield replace(take, fault=_worded(example.reason))
