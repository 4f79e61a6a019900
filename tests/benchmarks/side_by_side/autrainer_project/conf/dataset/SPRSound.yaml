id: SPRSound
_target_: autrainer.datasets.BaseClassificationDataset
path: some
features_subdir: log_mel
index_column: audio
target_column: label
file_type: npy
file_handler: autrainer.datasets.utils.NumpyFileHandler
criterion: autrainer.criterions.BalancedCrossEntropyLoss
metrics: [autrainer.metrics.UAR]
tracking_metric: autrainer.metrics.UAR
transform: {type: grayscale, base: []}
