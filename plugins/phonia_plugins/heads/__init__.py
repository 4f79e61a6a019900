"""Ways from an embedding to scores."""

from phonia import Component
from phonia_plugins.heads.autoencoder import Autoencoder
from phonia_plugins.heads.classifier import Classifier
from phonia_plugins.heads.detector import Detector
from phonia_plugins.heads.fitted import Forest, Logistic, Svm
from phonia_plugins.heads.multi_label import MultiLabel
from phonia_plugins.heads.ordinal import Ordinal
from phonia_plugins.heads.regressor import Regressor

COMPONENTS: list[type[Component]] = [
    Classifier,
    Detector,
    Autoencoder,
    Logistic,
    Svm,
    Forest,
    Regressor,
    Ordinal,
    MultiLabel,
]
