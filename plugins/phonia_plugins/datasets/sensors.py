"""The installed sensors, as a table's cells name their files."""

import phonia

SOUND = "audio"
_READ_WHEN_NAMED = (".egg",)  # no modality looks for these in a folder, where they would pass for a voice


class Sensors(phonia.Sensors):
    """Also knows the endings that count only where a table names the file."""

    def names_a_recording(self, cell: str) -> bool:
        """Whether the cell ends as a recording's name does."""
        return cell.strip('"').lower().endswith(self.suffixes + _READ_WHEN_NAMED)
