"""Encoders."""

from phonia import Component
from phonia_plugins.encoders.cnn import Cnn
from phonia_plugins.encoders.cnn_1d import Cnn1d
from phonia_plugins.encoders.fcn import Fcn
from phonia_plugins.encoders.mlp import Mlp
from phonia_plugins.encoders.plain import Plain
from phonia_plugins.encoders.recurrent import Recurrent
from phonia_plugins.encoders.resnet import ResNet
from phonia_plugins.encoders.statistics import StatisticsEncoder

COMPONENTS: list[type[Component]] = [Cnn, Cnn1d, Fcn, Mlp, Plain, Recurrent, ResNet, StatisticsEncoder]
