"""Ways from scores to a class."""

from phonia import Component
from phonia_plugins.decisions.argmax import Argmax
from phonia_plugins.decisions.as_scored import AsScored
from phonia_plugins.decisions.calibrated import Calibrated
from phonia_plugins.decisions.priors import Priors
from phonia_plugins.decisions.screening import Screening
from phonia_plugins.decisions.thresholds import Thresholds

COMPONENTS: list[type[Component]] = [Calibrated, Argmax, Priors, Screening, AsScored, Thresholds]
