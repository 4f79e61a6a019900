"""One case's sources: each is hashed once, and decoded at most once."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from phonia.components.cases import Recording
from phonia.components.inputs import Modality, RecordingModality, Source
from phonia.components.signals import Signal
from phonia.features.cache import Cache, Entry
from phonia.features.conditions import conditions
from phonia.features.declared import as_declared
from phonia.features.fingerprints import fingerprint
from phonia.features.keys import FileKeys, code_key, digest
from phonia.memory import keep_freed_memory

TRACE_VERSION = 4
"""Raise it when `conditions` or `fingerprint` start to give other values."""


@dataclass(frozen=True, slots=True)
class Trace:
    """What a recording can be recognised by, and how it was made."""

    recording: Recording
    file: str
    """A hash of the file's bytes."""
    samples: str
    """A hash of the decoded samples, which a lossless copy in another format shares."""
    facts: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Its `conditions`, and its modality's own facts."""
    fingerprint: bytes = field(default=b"", repr=False)
    """What a lossy copy comes close to."""


class Reader:
    """Loads sources. All methods raise `Unusable`."""

    def __init__(self, cache: Cache, files: FileKeys) -> None:
        self._cache, self._files = cache, files
        self._loaded: dict[str, Signal] = {}
        self._found: dict[tuple[type[Modality], Recording], list[Path]] = {}

    def key(self, modality: Modality, source: Source) -> str:
        """The cache key of a source as the modality loads it."""
        if not isinstance(source, Recording):
            return digest(code_key(type(modality)), dict(source))
        files = [self._files.of(path) for path in self._paths(modality, source)]
        return digest(code_key(type(modality)), files, source.start, source.end, source.channel)

    def load(self, modality: Modality, source: Source) -> Signal:
        """The signal as it is stored."""
        key = self.key(modality, source)
        if key not in self._loaded:
            keep_freed_memory()
            signal = as_declared(modality.load(source), modality)
            for path in self._paths(modality, source) if isinstance(source, Recording) else ():
                self._files.require_unchanged(path)
            self._loaded[key] = signal
        return self._loaded[key]

    def trace(self, modality: Modality, recording: Recording) -> Trace:
        """The recording's hashes, facts and fingerprint."""
        key = digest("trace", TRACE_VERSION, self.key(modality, recording))
        if (entry := self._cache.get(key)) is None:
            entry = _learn(modality, self.load(modality, recording))
            self._cache.put(key, *entry)
        # Headers alone may be equal.
        files = [self._files.of(path) for path in self._paths(modality, recording)]
        file, (printed, about) = digest(files) if files[1:] else files[0], entry
        return Trace(recording, file, about["samples"], about["facts"], printed.tobytes())

    def _paths(self, modality: Modality, recording: Recording) -> list[Path]:
        """Remembered, since finding a file's companions may mean parsing it."""
        if (key := (type(modality), recording)) not in self._found:
            found = modality.companions(recording.path) if isinstance(modality, RecordingModality) else ()
            self._found[key] = list(dict.fromkeys((recording.path, *recording.companions, *found)))
        return self._found[key]


def _learn(modality: Modality, signal: Signal) -> Entry:
    facts, printed = modality.facts(signal) if isinstance(modality, RecordingModality) else {}, b""
    if signal.rate and signal.values.size:
        facts = conditions(signal.values[0], signal.rate) | facts
        printed = fingerprint(signal.values[0], signal.rate)
    about = {
        "samples": hashlib.sha256(np.ascontiguousarray(signal.values).data).hexdigest(),
        "facts": {name: float(value) for name, value in facts.items() if math.isfinite(value)},
    }
    return np.frombuffer(printed, np.uint8), about
