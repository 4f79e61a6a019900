"""The installed sensors, as a table's cells name their files."""

from phonia import Sensors
from phonia_plugins.modalities.audio import Audio

SOUND = Audio.sensor
_READ_WHEN_NAMED = (".egg",)  # no modality looks for these in a folder, where they would pass for a voice


def names_a_recording(cell: str, sensors: Sensors) -> bool:
    """Whether the cell ends as a recording's name does."""
    return cell.strip('"').lower().endswith(sensors.suffixes + _READ_WHEN_NAMED)
