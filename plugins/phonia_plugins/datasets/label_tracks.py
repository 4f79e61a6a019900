"""Timed events from the label files that Audacity exports: start, end and label, between tabs."""

import math
from pathlib import Path

from phonia import Event, Row
from phonia_plugins.datasets.cells import stretch
from phonia_plugins.datasets.recording_columns import locate, written_path

MAX_FILE_MB = 10


def events_in(row: Row, folder: Path) -> tuple[Event, ...]:
    """The events of the row's label file, cut to the row's stretch and timed from its start."""
    if (written := written_path(row, "events")) is None:
        return ()
    first, last = stretch(row)
    first, last = first or 0, last or math.inf
    events = []
    for number, line in enumerate(_text(row, locate(written, folder)).splitlines(), 1):
        if not line.strip() or line.startswith("\\"):  # the frequencies of the label above
            continue
        parts = line.replace(",", ".").split(maxsplit=2)
        try:
            start, end = map(float, parts[:2])
        except ValueError:
            raise row.error(
                "events", f"has a line ({number}) that is not a start, an end and a label."
            ) from None
        if not 0 <= start < end < math.inf:
            raise row.error("events", f"has a label (line {number}) that does not span a stretch of time.")
        if start < last and end > first:
            label = " ".join(line.split()[2:])
            events.append(Event(max(start, first) - first, min(end, last) - first, label))
    return tuple(events)


def _text(row: Row, file: Path) -> str:
    try:
        if not file.is_file():
            raise row.error("events", "is not there.")
        if file.stat().st_size > MAX_FILE_MB * 1e6:
            raise row.error("events", f"is larger than the limit of {MAX_FILE_MB} MB.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise row.error("events", f"cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise row.error("events", "is not UTF-8 text. Save it as that, as Audacity does.") from None
