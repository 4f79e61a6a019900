"""Ways in which a new case can be unlike those that a model learnt from."""

from phonia import Component
from phonia_plugins.cautions.embedding import OutlyingEmbedding
from phonia_plugins.cautions.recordings import UnusualRecording
from phonia_plugins.cautions.records import UnusualRecord

COMPONENTS: list[type[Component]] = [UnusualRecording, UnusualRecord, OutlyingEmbedding]
