"""Kinds of input."""

from phonia import Component
from phonia_plugins.modalities.array import Array
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.modalities.egg import Egg
from phonia_plugins.modalities.record import Record

COMPONENTS: list[type[Component]] = [Audio, Egg, Record, Array]
