"""What `phonia check` and every run look for in the data."""

from phonia import Component
from phonia_plugins.checks.arrays import Widths
from phonia_plugins.checks.duplicates import Duplicates
from phonia_plugins.checks.files import Missing, Unreadable
from phonia_plugins.checks.quality import Clipped, Short
from phonia_plugins.checks.records import Classes, Conflicts, DayNumbers, Spellings
from phonia_plugins.checks.sensors import Channels, DeadEgg, SwappedEgg
from phonia_plugins.checks.shortcuts import Shortcuts

COMPONENTS: list[type[Component]] = [
    Classes,
    Shortcuts,
    Duplicates,
    Conflicts,
    Spellings,
    DayNumbers,
    Missing,
    Unreadable,
    Widths,
    Channels,
    SwappedEgg,
    DeadEgg,
    Clipped,
    Short,
]
