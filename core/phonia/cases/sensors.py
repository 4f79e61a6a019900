"""Which installed sensor made a file, by what the file is called and how its name ends."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from phonia.cases.names import short_names
from phonia.components.cases import Case, Recording
from phonia.components.inputs import RecordingModality
from phonia.components.registry import registry
from phonia.errors import InputError

SOUND = "audio"
"""The sensor of a file that says nothing else, and the name of a case's only recording."""


class Sensors:
    """The sensors of the installed modalities, and the endings of their files."""

    def __init__(self) -> None:
        self._endings: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for modality in registry().all(RecordingModality):
            self._endings[modality.sensor] += modality.suffixes
        own = (entry.component for entry in registry().entries if entry.package == "phonia")
        self._built_in = {each.sensor for each in own if issubclass(each, RecordingModality)}
        self.suffixes = self.endings(self._endings)
        others = sorted(self._endings.keys() - {SOUND}, key=len, reverse=True)
        self._title = re.compile(rf"(?:(.+?)[_ -])?({'|'.join(map(re.escape, others))})")

    def endings(self, sensors: Iterable[str]) -> tuple[str, ...]:
        """Those of some sensors' files."""
        return tuple(sorted({suffix for sensor in sensors for suffix in self._endings.get(sensor, ())}))

    def name_and_sensor(self, title: str, file: str) -> tuple[str, str]:
        """Of a file under a column's title or a task: `vowel_egg` is the EGG of `vowel`.

        The title names the sensor unless the file's ending is only another's, as in a `mic_array` of WAVs.
        Otherwise an ending is sound if it can be, and else a plugin's before phonia's own.
        """
        readers = [sensor for sensor, endings in self._endings.items() if file.lower().endswith(endings)]
        if (named := self._title.fullmatch(title)) and named[2] in (readers or [named[2]]):
            return named[1] or SOUND, named[2]
        if not readers or SOUND in readers:
            return title, SOUND
        readers = [each for each in readers if each not in self._built_in] or readers
        if len(readers) > 1:
            raise InputError(
                f"{file} could come from {' or '.join(readers)}. Name it in a table's column `{readers[0]}`"
                f" or `NAME_{readers[0]}`."
            )
        return title, readers[0]

    def of(self, file: Path) -> str:
        """The sensor of a file that is found in a folder."""
        return self.name_and_sensor(SOUND, file.name)[1]

    def together(self, files: Iterable[Path]) -> list[dict[str, Path]]:
        """The files by sensor, sound first. `p01.wav` and `p01.npy` are together; `p01.mp3` is another."""
        takes: dict[tuple[Path, int], dict[str, Path]] = defaultdict(dict)
        for file in files:
            sensor, stem, number = self.of(file), file.with_suffix(""), 0
            while sensor in takes[stem, number]:
                number += 1
            takes[stem, number][sensor] = file
        return [dict(sorted(take.items(), key=lambda each: each[0] != SOUND)) for take in takes.values()]

    @staticmethod
    def as_cases(takes: Iterable[Mapping[str, Path]]) -> list[Case]:
        """A case for each set of files from `together`, named after its first."""
        recorded = [tuple(Recording(file, sensor=sensor) for sensor, file in take.items()) for take in takes]
        names = short_names({each[0].path for each in recorded})
        return [Case(names[each[0].path], names[each[0].path], recordings=each) for each in recorded]
